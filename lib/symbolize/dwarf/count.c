// Builds the instances of the functions that ran from the counts of their positions.
#include <stdlib.h>

#include "positions.h"

struct counter {
  struct sprof_dwarf *dwarf;
  const struct sprof_address_counts *counted;
  struct sprof_profile *sums; // its symbols are from the pool of the real profile
  bool has_markers;
  struct scope_tree tree;
  struct sprof_cfg cfg;
  struct sprof_table *positions;
  struct sprof_instance **instances; // by scope
};

// A split function's instances hold only its beginning, so they join its other part as calls.
static bool stands_alone(const struct counter *counter, size_t scope) {
  return !scope || counter->tree.scopes.items[scope].source->is_split;
}

static void make_instances(struct counter *counter) {
  const struct dwarf_scope *scopes = counter->tree.scopes.items;
  counter->instances = SPROF_NEW(struct sprof_instance *, counter->tree.scopes.count);
  for (size_t i = 0; i < counter->tree.scopes.count; i++)
    counter->instances[i] =
        stands_alone(counter, i)
            ? sprof_profile_function(counter->sums, scopes[i].source->symbol)->root
            : sprof_instance_child(counter->instances[scopes[i].parent], scopes[i].site,
                                   scopes[i].source->symbol);
}

static void add_entries(struct counter *counter, uint32_t number, uint64_t count) {
  const struct dwarf_scope *scope = &counter->tree.scopes.items[number];
  counter->instances[number]->head = sprof_add(counter->instances[number]->head, count);
  if (!number || !stands_alone(counter, number))
    return;
  struct sprof_record *call = sprof_instance_record(counter->instances[scope->parent], scope->site);
  if (count)
    sprof_record_add_target(
        call, sprof_pool_target(counter->dwarf->input.profile->pool, scope->source->symbol), count);
}

static int by_place(const void *left, const void *right) {
  const struct position *const *a = left, *const *b = right;
  return sprof_key_compare((*a)->key, (*b)->key);
}

// GCC marks the entry of an inline instance with the position of the function's name.
static bool marks_entry(const struct counter *counter, const struct position *position) {
  bool is_statement = position->key.discriminator &&
                      counter->tree.producer.discriminators != SPROF_OF_MACHINE_BLOCKS;
  return position->scope && position->pieces[BY_MARKERS] && !position->key.line && !is_statement &&
         position->key.column == counter->tree.scopes.items[position->scope].source->column;
}

// By scope, whether it has a position other than that of its name: a macro's function has none.
// The caller frees it.
static bool *find_spread(const struct counter *counter) {
  bool *is_spread = SPROF_NEW(bool, counter->tree.scopes.count);
  sprof_foreach (mark, &counter->tree.marks)
    is_spread[mark->scope] |=
        mark->is_marker && !mark->is_void &&
        (mark->line || mark->column != counter->tree.scopes.items[mark->scope].source->column);
  return is_spread;
}

static void add_levels(struct sprof_record *record, const struct position *position) {
  for (uint32_t level = 0; position->levels > 1 && level < MAX_LEVELS; level++)
    if (position->levels >> level & 1)
      sprof_record_add_note(record,
                            (struct sprof_note){SPROF_NOTE_LOOP, level, position->runs[level]});
  size_t count = position->siblings.count;
  for (size_t i = 0; count > 1 && count <= MAX_SIBLINGS && i < count; i++)
    sprof_record_add_note(record, (struct sprof_note){SPROF_NOTE_SIBLING_LOOP, count << 8 | i,
                                                      position->siblings.items[i].runs});
}

static void add_records(struct counter *counter) {
  SPROF_AUTO SPROF_VECTOR(const struct position *) sorted = {0};
  for (size_t i = 0; i < sprof_table_count(counter->positions); i++)
    sprof_push(&sorted, sprof_table_value(counter->positions, i));
  sprof_sort(&sorted, by_place);
  SPROF_AUTO bool *is_spread = find_spread(counter);
  sprof_foreach (item, &sorted) {
    const struct position *position = *item;
    int best = BY_MARKERS;
    while (best < BY_INSTRUCTIONS && !position->pieces[best])
      best++;
    uint64_t reached = position->counts[best];
    uint64_t count = position->peak > reached ? position->peak : reached;
    struct sprof_instance *instance = counter->instances[position->scope];
    struct sprof_record *record = sprof_instance_record(instance, position->key);
    record->count = sprof_add(record->count, count);
    if (best == BY_INSTRUCTIONS && counter->has_markers)
      record->doubt = sprof_add(record->doubt, count);
    if (count)
      add_levels(record, position);
    bool has_loops = position->levels > 1 && !is_spread[position->scope];
    if (marks_entry(counter, position))
      add_entries(counter, position->scope, has_loops ? position->runs[0] : reached);
  }
}

// A loop may lead back to the first instruction.
static uint64_t entries_at(const struct counter *counter, uint64_t entry) {
  uint64_t count = sprof_address_count(counter->counted, entry);
  sprof_foreach (edge, &counter->cfg.edges) {
    const struct sprof_cfg_block *blocks = counter->cfg.blocks.items;
    if (blocks[edge->to].address == entry && blocks[edge->from].last.control != SPROF_UNDECODED)
      count -= edge->count < count ? edge->count : count;
  }
  return count;
}

static void add_targets(struct counter *counter) {
  const struct dwarf_scope *root = counter->tree.scopes.items;
  sprof_foreach (span, &counter->tree.spans) {
    const struct sprof_address_call *calls;
    size_t count = sprof_address_counts_calls(counter->counted, span->address, span->end, &calls);
    for (size_t i = 0; i < count; i++) {
      const struct dwarf_mark *mark = sprof_scope_tree_mark_at(&counter->tree, calls[i].from);
      const struct sprof_cfg_block *block = sprof_cfg_block_at(&counter->cfg, calls[i].from);
      bool loops = block && block->last.address == calls[i].from &&
                   block->last.control != SPROF_CALLS && block->last.target == root->entry;
      if (mark && !loops)
        sprof_record_add_target(sprof_instance_record(counter->instances[mark->scope],
                                                      sprof_scope_tree_key(&counter->tree, mark)),
                                calls[i].callee, calls[i].count);
    }
  }
}

// An instance that never ran leaves a record of 0 at its call.
static void prune(struct sprof_instance *instance) {
  // A call's record has counted its calls, though perhaps none of its own instructions.
  sprof_foreach (record, &instance->records)
    if (!record->count)
      sprof_foreach (target, &record->targets)
        record->count = sprof_add(record->count, target->count);
  size_t kept = 0;
  sprof_foreach (child, &instance->children) {
    if ((*child)->total) {
      prune(*child);
      instance->children.items[kept++] = *child;
      continue;
    }
    if ((*child)->records.count)
      sprof_instance_record(instance, (*child)->site);
    sprof_instance_destroy(*child);
  }
  instance->children.count = kept;
}

static void set_first_run(const struct counter *counter) {
  struct sprof_function *function =
      sprof_profile_function(counter->sums, counter->instances[0]->symbol);
  uint64_t seen;
  sprof_foreach (span, &counter->tree.spans)
    if (sprof_address_counts_touches(counter->counted, span->address, span->end, &seen) &&
        (!function->first_run || seen < function->first_run))
      function->first_run = seen;
}

// What ran and did not branch fell through.
static void count_falls(struct sprof_cfg *cfg, const struct sprof_dwarf_input *input) {
  sprof_foreach (edge, &cfg->edges) {
    if (!edge->falls)
      continue;
    const struct sprof_instruction *last = &cfg->blocks.items[edge->from].last;
    edge->count = sprof_address_count(input->counted, last->address);
    struct sprof_branches taken = sprof_branches_from(input->branches, last);
    if (last->control != SPROF_CALLS)
      sprof_foreach (branch, &taken)
        edge->count -= branch->count < edge->count ? branch->count : edge->count;
    // A call may not come back.
    uint64_t arrivals = sprof_address_count(input->counted, cfg->blocks.items[edge->to].address);
    edge->count = edge->count < arrivals ? edge->count : arrivals;
  }
}

static void count_function(struct sprof_dwarf *dwarf, struct dwarf_function *function,
                           struct sprof_profile *sums) {
  const struct sprof_dwarf_input *input = &dwarf->input;
  struct counter counter = {.dwarf = dwarf,
                            .counted = input->counted,
                            .sums = sums,
                            .has_markers = function->unit->has_markers};
  sprof_scope_tree_init(&counter.tree, dwarf, function);
  sprof_cfg_init(&counter.cfg, input->binary, &counter.tree.spans, input->branches);
  count_falls(&counter.cfg, input);
  counter.positions = sprof_dwarf_positions(&counter.tree, &counter.cfg, input->counted);
  make_instances(&counter);
  add_records(&counter);
  add_targets(&counter);
  if (!sprof_dwarf_is_part(dwarf, function->entry))
    add_entries(&counter, 0, entries_at(&counter, function->entry));
  set_first_run(&counter);
  free(counter.instances);
  sprof_dwarf_positions_destroy(counter.positions);
  sprof_cfg_deinit(&counter.cfg);
  sprof_scope_tree_deinit(&counter.tree);
}

void sprof_dwarf_count(struct sprof_dwarf *dwarf) {
  SPROF_AUTO_PROFILE struct sprof_profile *sums = sprof_profile_create();
  sprof_foreach (function, &dwarf->functions)
    count_function(dwarf, function, sums);
  sprof_foreach (sum, &sums->functions) {
    struct sprof_instance *root = (*sum)->root;
    if (!sprof_instance_sum(root))
      continue;
    prune(root);
    sprof_instance_sum(root);
    // No block-map function has such a symbol, so the profile's root is new and empty.
    struct sprof_function *function = sprof_profile_function(dwarf->input.profile, root->symbol);
    (*sum)->root = function->root;
    function->root = root;
    function->first_run = (*sum)->first_run;
  }
}
