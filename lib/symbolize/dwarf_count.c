// How often each source position of a function was reached.
//
// Optimization moves, shares and copies instructions, so the best of them says little. GCC's
// statement markers stay where the statement was, and are copied with it, so their counts add up;
// calls and branches do nearly as well. Other instructions count only where nothing else does.
#include "addresses.h"
#include "dwarf_scopes.h"

// Bounds the search for the next step after each one.
enum { MAX_BLOCKS_FOLLOWED = 32 };

enum evidence { BY_MARKERS, BY_TRANSFERS, BY_INSTRUCTIONS, EVIDENCES };

struct position_key {
  uint32_t scope;
  struct sprof_key key; // the discriminator is still packed, so that it tells copies apart
};

struct position {
  uint32_t scope;
  struct sprof_key key;
  uint32_t factor;
  uint32_t steps[EVIDENCES];
  uint64_t counts[EVIDENCES];
};

// A marker, a call or a conditional branch.
struct step {
  uint64_t address, count;
  struct position *position;
};

struct steps {
  struct step *items;
  size_t count, capacity;
};

struct counter {
  struct sprof_dwarf *dwarf;
  const struct sprof_coverage *coverage;
  struct sprof_profile *sums; // its symbols are from the pool of the real profile
  struct sprof_producer producer;
  bool has_markers;
  struct dwarf_layout layout;
  struct sprof_machine machine;
  struct sprof_table *positions;
  struct steps steps[BY_INSTRUCTIONS];
  struct sprof_instance **instances; // by scope
};

static struct position *position_of(struct counter *counter, const struct dwarf_mark *mark) {
  enum sprof_discriminators kind = counter->producer.discriminators;
  uint32_t packed = kind == SPROF_OF_MACHINE_BLOCKS && mark->column ? 0 : mark->discriminator;
  const struct position_key key = {mark->scope, {mark->line, packed, mark->column}};
  bool added;
  struct position *position = sprof_table_get(counter->positions, &key, sizeof key, &added);
  if (added) {
    struct sprof_discriminator decoded = sprof_discriminator_decode(kind, packed);
    *position = (struct position){.scope = mark->scope,
                                  .key = {mark->line, decoded.base, mark->column},
                                  .factor = decoded.factor};
  }
  return position;
}

static void add_step(struct counter *counter, enum evidence evidence, const struct dwarf_mark *mark,
                     uint64_t address) {
  struct step step = {address, sprof_coverage_count(counter->coverage, address),
                      position_of(counter, mark)};
  step.position->steps[evidence]++;
  step.position->counts[evidence] = sprof_add(step.position->counts[evidence], step.count);
  sprof_push(&counter->steps[evidence], step);
}

static void add_rows(struct counter *counter) {
  sprof_foreach (mark, &counter->layout.marks) {
    if (mark->is_void)
      continue;
    if (mark->is_marker) {
      add_step(counter, BY_MARKERS, mark, mark->address);
      continue;
    }
    struct position *position = position_of(counter, mark);
    uint64_t count = sprof_coverage_count(counter->coverage, mark->address);
    position->steps[BY_INSTRUCTIONS]++;
    if (count > position->counts[BY_INSTRUCTIONS])
      position->counts[BY_INSTRUCTIONS] = count;
  }
}

static const struct dwarf_mark *mark_covering(const struct counter *counter, uint64_t address) {
  const struct dwarf_mark *mark = last_up_to(&counter->layout.marks, address);
  return mark && !mark->is_void ? mark : NULL;
}

// A row reaches on over instructions that have no position, so one from an earlier block proves
// nothing about a branch. Clang states how often it copied code, and needs no sum.
static void add_transfers(struct counter *counter) {
  if (counter->producer.keys != SPROF_KEYS_GCC)
    return;
  const struct dwarf_mark *mark;
  sprof_foreach (call, &counter->machine.calls)
    if (call->control != SPROF_BRANCHES && (mark = mark_covering(counter, call->address)))
      add_step(counter, BY_TRANSFERS, mark, call->address);
  sprof_foreach (block, &counter->machine.blocks)
    if (block->last.control == SPROF_BRANCHES &&
        (mark = mark_covering(counter, block->last.address)) && mark->address >= block->address)
      add_step(counter, BY_TRANSFERS, mark, block->last.address);
  sprof_sort(&counter->steps[BY_TRANSFERS], by_address);
}

struct search {
  const struct steps *steps;
  const struct step *origin;
  unsigned budget;
};

// The part of the runs through `block`, from step `next` on, whose next step in the origin's scope
// is another one at the same position.
static double share_staying(const struct counter *counter, struct search *search,
                            const struct sprof_machine_block *block, size_t next) {
  const struct position *position = search->origin->position;
  uint32_t inner_end = counter->layout.scopes.items[position->scope].end;
  for (; next < search->steps->count; next++) {
    const struct step *step = &search->steps->items[next];
    if (step->address >= sprof_machine_block_end(block))
      break;
    if (step->position->scope <= position->scope || step->position->scope >= inner_end)
      return step->position == position && step != search->origin;
  }
  double runs = (double)sprof_coverage_count(counter->coverage, block->last.address), staying = 0;
  for (uint32_t i = block->first_edge; i < block->end_edge && search->budget; i++) {
    const struct sprof_machine_edge *edge = &counter->machine.edges.items[i];
    const struct sprof_machine_block *to = &counter->machine.blocks.items[edge->to];
    if (!edge->count)
      continue;
    search->budget--;
    staying += (double)edge->count *
               share_staying(counter, search, to, count_below(search->steps, to->address));
  }
  return staying < runs ? staying / runs : staying > 0;
}

// All statements of a macro have one position, which is reached once however many of them run.
static void discount_continuations(struct counter *counter, enum evidence evidence) {
  const struct steps *steps = &counter->steps[evidence];
  sprof_foreach (step, steps) {
    const struct sprof_machine_block *block =
        step->count && step->position->steps[evidence] > 1
            ? sprof_machine_block_at(&counter->machine, step->address)
            : NULL;
    if (!block)
      continue;
    struct search search = {steps, step, MAX_BLOCKS_FOLLOWED};
    double share = share_staying(counter, &search, block, (size_t)(step - steps->items) + 1);
    uint64_t *count = &step->position->counts[evidence];
    uint64_t staying = share < 1 ? (uint64_t)(share * (double)step->count + 0.5) : step->count;
    *count -= staying < *count ? staying : *count;
  }
}

// A split function's instances hold only its beginning, so they join its other part as calls.
static bool stands_alone(const struct counter *counter, size_t scope) {
  return !scope || counter->layout.scopes.items[scope].source->is_split;
}

static void make_instances(struct counter *counter) {
  const struct dwarf_scope *scopes = counter->layout.scopes.items;
  counter->instances = SPROF_NEW(struct sprof_instance *, counter->layout.scopes.count);
  for (size_t i = 0; i < counter->layout.scopes.count; i++)
    counter->instances[i] =
        stands_alone(counter, i)
            ? sprof_profile_function(counter->sums, scopes[i].source->symbol)->root
            : sprof_instance_child(counter->instances[scopes[i].parent], scopes[i].site,
                                   scopes[i].source->symbol);
}

static void add_entries(struct counter *counter, uint32_t number, uint64_t count) {
  const struct dwarf_scope *scope = &counter->layout.scopes.items[number];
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
  return position->scope && position->steps[BY_MARKERS] && !position->key.line &&
         position->key.column == counter->layout.scopes.items[position->scope].source->column;
}

static void add_records(struct counter *counter) {
  SPROF_AUTO SPROF_VECTOR(const struct position *) sorted = {0};
  for (size_t i = 0; i < sprof_table_count(counter->positions); i++)
    sprof_push(&sorted, sprof_table_value(counter->positions, i));
  sprof_sort(&sorted, by_place);
  sprof_foreach (item, &sorted) {
    const struct position *position = *item;
    int best = BY_MARKERS;
    while (best < BY_INSTRUCTIONS && !position->steps[best])
      best++;
    uint64_t count = sprof_scale(position->counts[best], (struct sprof_ratio){position->factor, 1});
    struct sprof_instance *instance = counter->instances[position->scope];
    struct sprof_record *record = sprof_instance_record(instance, position->key);
    record->count = sprof_add(record->count, count);
    if (best == BY_INSTRUCTIONS && counter->has_markers)
      record->doubt = sprof_add(record->doubt, count);
    if (marks_entry(counter, position))
      add_entries(counter, position->scope, count);
  }
}

// A loop may lead back to the first instruction.
static uint64_t entries_at(const struct counter *counter, uint64_t entry) {
  uint64_t count = sprof_coverage_count(counter->coverage, entry);
  sprof_foreach (edge, &counter->machine.edges) {
    const struct sprof_machine_block *blocks = counter->machine.blocks.items;
    if (blocks[edge->to].address == entry && blocks[edge->from].last.control != SPROF_UNDECODED)
      count -= edge->count < count ? edge->count : count;
  }
  return count;
}

static void add_targets(struct counter *counter) {
  const struct dwarf_scope *root = counter->layout.scopes.items;
  sprof_foreach (span, &counter->layout.spans) {
    const struct sprof_coverage_call *calls;
    size_t count = sprof_coverage_calls(counter->coverage, span->address, span->end, &calls);
    for (size_t i = 0; i < count; i++) {
      const struct dwarf_mark *mark = mark_covering(counter, calls[i].from);
      const struct sprof_machine_block *block =
          sprof_machine_block_at(&counter->machine, calls[i].from);
      bool loops = block && block->last.address == calls[i].from &&
                   block->last.control != SPROF_CALLS && block->last.target == root->entry;
      if (mark && !loops)
        sprof_record_add_target(
            sprof_instance_record(counter->instances[mark->scope], position_of(counter, mark)->key),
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

static void note_first_run(const struct counter *counter) {
  struct sprof_function *function =
      sprof_profile_function(counter->sums, counter->instances[0]->symbol);
  uint64_t seen;
  sprof_foreach (span, &counter->layout.spans)
    if (sprof_coverage_touches(counter->coverage, span->address, span->end, &seen) &&
        (!function->first_run || seen < function->first_run))
      function->first_run = seen;
}

static void counter_deinit(struct counter *counter) {
  free(counter->instances);
  for (int i = 0; i < BY_INSTRUCTIONS; i++)
    free(counter->steps[i].items);
  sprof_table_destroy(counter->positions);
  sprof_machine_deinit(&counter->machine);
  sprof_dwarf_layout_deinit(&counter->layout);
}

static void count_function(struct sprof_dwarf *dwarf, struct dwarf_function *function,
                           struct sprof_profile *sums) {
  const struct sprof_dwarf_input *input = &dwarf->input;
  struct counter counter = {.dwarf = dwarf,
                            .coverage = input->coverage,
                            .sums = sums,
                            .producer = function->unit->producer,
                            .has_markers = function->unit->has_markers,
                            .positions = sprof_table_create(sizeof(struct position))};
  sprof_dwarf_layout_init(&counter.layout, dwarf, function);
  sprof_machine_init(&counter.machine, input->binary, &counter.layout.spans, input->branches);
  sprof_machine_count_falls(&counter.machine, input->coverage, input->branches);
  add_rows(&counter);
  add_transfers(&counter);
  discount_continuations(&counter, BY_MARKERS);
  discount_continuations(&counter, BY_TRANSFERS);
  make_instances(&counter);
  add_records(&counter);
  add_targets(&counter);
  if (!sprof_dwarf_is_part(dwarf, function->entry))
    add_entries(&counter, 0, entries_at(&counter, function->entry));
  note_first_run(&counter);
  counter_deinit(&counter);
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
