// Finds the notes of the current function's statements, of any kind, for the steps.
#include "load.h"

#include <gimple-pretty-print.h>

statement_notes::statement_notes(function *fn, uint32_t kind) : kind(kind) {
  unsigned classes = kind ? sprof_note_kind(kind)->classes : ~0U;
  bound_view copy(fn, classes & SPROF_ON(CALL));
  if (classes & SPROF_ON(CALL))
    add_calls(copy);
  if (classes & SPROF_ON(BRANCH))
    add_branches(fn, copy);
  if (classes & SPROF_ON_KEYED)
    add_keyed(fn, copy, classes);
}

statement_notes::~statement_notes() {
  for (auto item : lists)
    free(item.second.items);
}

static int by_value(const void *left, const void *right) {
  auto *a = static_cast<const note_share *>(left), *b = static_cast<const note_share *>(right);
  int order = sprof_note_compare(&a->note, &b->note);
  return order ? order : SPROF_ORDER(b->share, a->share);
}

static int by_share(const void *left, const void *right) {
  auto *a = static_cast<const note_share *>(left), *b = static_cast<const note_share *>(right);
  int order = SPROF_ORDER(b->share, a->share);
  order = order ? order : SPROF_ORDER(b->note.count, a->note.count);
  return order ? order : by_value(a, b);
}

// Both arms of a branch may have a note. The greater share stands.
static void rank(note_shares *list) {
  sprof_sort(list, by_value);
  size_t kept = 0;
  sprof_foreach (item, list)
    if (!kept || sprof_note_compare(&list->items[kept - 1].note, &item->note))
      list->items[kept++] = *item;
  list->count = kept;
  sprof_sort(list, by_share);
}

// The record stands for `runs` executions, which are `part` of all the statement's.
void statement_notes::add(gimple *statement, const sprof_record *record, uint64_t runs,
                          double part) {
  note_shares *list = nullptr;
  sprof_foreach (note, &record->notes) {
    if (!note->count || (kind ? note->kind != kind : note->kind == SPROF_NOTE_EXECUTIONS))
      continue;
    bool existed;
    list = &lists.get_or_insert(statement, &existed);
    if (!existed)
      statements.safe_push(statement);
    push(list, note_share{*note, (double)note->count / (double)runs * part});
  }
  if (list)
    rank(list);
}

static const sprof_record *find_record(const bound_view &copy, uint32_t context, sprof_key key) {
  const sprof_instance *instance = copy.bindings[context].instance;
  return instance ? sprof_instance_find(instance, key) : nullptr;
}

void statement_notes::add_calls(const bound_view &copy) {
  SPROF_AUTO uint64_t *made = sprof_site_counts(&copy.view, copy.bindings);
  sprof_foreach (call, &copy.view.calls)
    if (const sprof_record *record =
            call->site.count ? find_record(copy, call->context, call->site.calls[0]->key) : nullptr)
      add(copy.calls[call->place], record, made[call - copy.view.calls.items], 1);
}

void statement_notes::add_branches(function *fn, const bound_view &copy) {
  SPROF_AUTO sprof_arms arms{};
  sprof_view_arms(&copy.view, &arms);
  sprof_foreach (arm, &arms) {
    const sprof_instance *instance = copy.bindings[arm->probe->context].instance;
    const sprof_record *record =
        instance ? sprof_block_record(instance, arm->probe->block) : nullptr;
    gimple *branch = last_statement(BASIC_BLOCK_FOR_FN(fn, arm->way->from));
    if (branch && record && record->count)
      add(branch, record, record->count, arm->way->prior);
  }
}

static uint64_t executions_of(const sprof_record *record) {
  sprof_foreach (note, &record->notes)
    if (note->kind == SPROF_NOTE_EXECUTIONS)
      return note->count;
  return 0;
}

void statement_notes::add_keyed(function *fn, bound_view &copy, unsigned classes) {
  basic_block block;
  FOR_EACH_BB_FN (block, fn) {
    for (auto at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at)) {
      unsigned own = classes_of(gsi_stmt(at)) & classes;
      source_position where;
      if (!own || !copy.locate(gimple_location(gsi_stmt(at)), &where))
        continue;
      const sprof_symbol *body = copy.view.contexts.items[where.context].symbol;
      for (; body && own; own &= own - 1) {
        auto on = (sprof_statement_class)ctz_hwi(own);
        const sprof_record *record = find_record(
            copy, where.context, sprof_statement_key(body, where.line, where.column, on));
        if (uint64_t runs = record ? executions_of(record) : 0)
          add(gsi_stmt(at), record, runs, 1);
      }
    }
  }
}

note_shares statement_notes::of(gimple *statement) {
  const note_shares *list = lists.get(statement);
  return list ? *list : note_shares{};
}

note_share usual_argument(const bound_view &copy, tree parameter) {
  uint32_t column = parameter_column(parameter);
  const sprof_record *record =
      find_record(copy, 0, sprof_statement_key(nullptr, 0, column, SPROF_STATEMENT_PARAMETER));
  uint64_t runs = record ? executions_of(record) : 0;
  note_share usual{};
  if (!runs)
    return usual;
  // Where the recorded build had inlined the function, its calls were not observed.
  runs = MAX(runs, copy.bindings[0].instance->head);
  sprof_foreach (note, &record->notes)
    if (note->kind == SPROF_NOTE_ARGUMENT && note->count > usual.note.count)
      usual = {*note, (double)note->count / (double)runs};
  return usual;
}

void dump_notes(function *fn) {
  statement_notes notes(fn, 0);
  for (gimple *statement : notes.statements) {
    note_shares list = notes.of(statement);
    sprof_foreach (item, &list) {
      fprintf(dump_file, "note %u (%s) on line %d: %" PRIu64 " in %.0f%% of ", item->note.kind,
              sprof_note_kind(item->note.kind)->name, gimple_lineno(statement), item->note.value,
              100 * item->share);
      print_gimple_stmt(dump_file, statement, 0, TDF_SLIM);
    }
  }
}
