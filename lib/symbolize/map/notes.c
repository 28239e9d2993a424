// Takes notes of any kind from the addresses of instructions to the records of statements.
#include <stdlib.h>

#include "count.h"
#include "support/parameter.h"

static SPROF_PARAMETER(rare_ratio, "notes.rare-ratio", 50, 1, 1e9,
                       "A branch's note is kept if more than one in so many executions have it");

static bool allows(const struct sprof_address_note *seen, enum sprof_statement_class on,
                   const char *callee) {
  return sprof_note_kind_allows(sprof_note_kind(seen->note.kind), on, callee);
}

static void add_notes_at(const struct sprof_address_counts *counted, uint64_t address,
                         enum sprof_statement_class on, const char *callee,
                         struct sprof_instance *instance, struct sprof_key key) {
  struct sprof_address_notes notes = sprof_address_counts_notes(counted, address, address + 1);
  sprof_foreach (seen, &notes)
    if (allows(seen, on, callee))
      sprof_record_add_note(sprof_instance_record(instance, key), seen->note);
}

static bool has_notes_at(const struct sprof_address_counts *counted, uint64_t address,
                         enum sprof_statement_class on) {
  struct sprof_address_notes notes = sprof_address_counts_notes(counted, address, address + 1);
  sprof_foreach (seen, &notes)
    if (allows(seen, on, NULL))
      return true;
  return false;
}

// Only a value that most calls have is kept, since one that varies may be the program's data.
static void add_to_parameter(const struct sprof_address_counts *counted, uint64_t entry,
                             uint32_t slot, struct sprof_note executions,
                             struct sprof_instance *instance, struct sprof_key key) {
  struct sprof_address_notes notes = sprof_address_counts_notes(counted, entry, entry + 1);
  struct sprof_note usual = {SPROF_NOTE_ARGUMENT, 0, 0};
  double all = 0;
  sprof_foreach (seen, &notes) {
    uint64_t value = seen->note.value % SPROF_REGISTER_VALUES;
    if (seen->note.kind != SPROF_NOTE_REGISTER || seen->note.value / SPROF_REGISTER_VALUES != slot)
      continue;
    all += (double)seen->note.count;
    if (value <= SPROF_MAX_ARGUMENT && seen->note.count > usual.count)
      usual = (struct sprof_note){SPROF_NOTE_ARGUMENT, value, seen->note.count};
  }
  struct sprof_record *record = sprof_instance_record(instance, key);
  sprof_record_add_note(record, executions);
  if (2 * (double)usual.count <= all)
    return;
  usual.count = (uint64_t)((double)usual.count / all * (double)executions.count);
  sprof_record_add_note(record, usual);
}

// A statement may run more or less often than its block, so its executions are noted too; but not
// those of the many loads that have nothing else.
static void add_to_statements(const struct sprof_blockmap_code *code,
                              const struct sprof_address_counts *counted,
                              struct sprof_instance *const *instances) {
  sprof_foreach (statement, &code->statements) {
    struct sprof_instance *instance = instances[statement->context];
    uint64_t address = code->addresses.items[statement->label];
    struct sprof_note executions = {SPROF_NOTE_EXECUTIONS, 0,
                                    sprof_address_count(counted, address)};
    if (!instance || !executions.count ||
        (statement->on == SPROF_STATEMENT_LOAD && !has_notes_at(counted, address, statement->on)))
      continue;
    struct sprof_key key =
        sprof_statement_key(instance->symbol, statement->line, statement->column, statement->on);
    if (statement->on == SPROF_STATEMENT_PARAMETER) {
      add_to_parameter(counted, address, statement->line, executions, instance, key);
      continue;
    }
    sprof_record_add_note(sprof_instance_record(instance, key), executions);
    add_notes_at(counted, address, statement->on, NULL, instance, key);
  }
}

struct start {
  uint64_t address;
  const struct sprof_blockmap_copy *copy;
};

static int by_start(const void *left, const void *right) {
  const struct start *a = left, *b = right;
  return a->address != b->address ? SPROF_ORDER(a->address, b->address)
                                  : SPROF_ORDER(a->copy, b->copy);
}

// Fragments may lie in any order, with other functions between them.
static uint64_t end_of_fragment(const struct sprof_blockmap_code *code, uint32_t label) {
  uint32_t end = 0;
  for (const uint32_t *labels = code->fragments.items; end <= label; labels++)
    end += *labels;
  return code->addresses.items[end - 1];
}

// Adds to nodes[N] the notes of node N's branch. That is the first branch with notes in each
// machine block where N is the last node to begin.
static void sum_by_node(const struct sprof_blockmap_code *code,
                        const struct sprof_address_counts *counted, struct sprof_record *nodes) {
  const uint64_t *addresses = code->addresses.items;
  SPROF_AUTO SPROF_VECTOR(struct start) starts = {0};
  sprof_foreach (copy, &code->copies)
    if (copy->kind == SPROF_COPY_BLOCK)
      sprof_push(&starts, {addresses[copy->label], copy});
  sprof_sort(&starts, by_start);
  for (size_t i = 0; i < starts.count; i++) {
    const struct start *start = &starts.items[i];
    uint64_t end = end_of_fragment(code, start->copy->label);
    if (i + 1 < starts.count && start[1].address < end)
      end = start[1].address;
    struct sprof_address_notes notes = sprof_address_counts_notes(counted, start->address, end);
    sprof_foreach (seen, &notes) {
      if (seen->address >= end || !allows(seen, SPROF_STATEMENT_BRANCH, NULL))
        continue;
      sprof_record_add_note(&nodes[start->copy->node], seen->note);
      end = seen->address + 1;
    }
  }
}

// The notes go to the arms, since inlining a call leaves a block's own marker far from its branch.
static void add_to_branches(const struct sprof_blockmap_code *code,
                            const struct sprof_address_counts *counted,
                            struct sprof_instance *const *instances) {
  const struct sprof_flow *flow = &code->view.flow;
  SPROF_AUTO struct sprof_record *nodes = SPROF_NEW(struct sprof_record, flow->blocks.count);
  sum_by_node(code, counted, nodes);
  SPROF_AUTO struct sprof_arms arms = {0};
  sprof_view_arms(&code->view, &arms);
  sprof_foreach (arm, &arms) {
    struct sprof_record *record =
        sprof_block_record(instances[arm->probe->context], arm->probe->block);
    uint64_t rare = flow->blocks.items[arm->way->from].count / (uint64_t)rare_ratio;
    sprof_foreach (note, &nodes[arm->way->from].notes)
      if (record->count && note->count > rare)
        sprof_record_add_note(record, *note);
  }
  for (size_t i = 0; i < flow->blocks.count; i++)
    free(nodes[i].notes.items);
}

void sprof_map_add_notes(const struct sprof_blockmap_code *code,
                         const struct sprof_address_counts *counted,
                         struct sprof_instance *const *instances) {
  sprof_foreach (call, &code->view.calls)
    if (call->site.count)
      add_notes_at(counted, code->addresses.items[call->place], SPROF_STATEMENT_CALL,
                   call->site.calls[0]->callee, instances[call->context], call->site.calls[0]->key);
  add_to_branches(code, counted, instances);
  add_to_statements(code, counted, instances);
}
