#include "levels.h"

#include <stdlib.h>

#include "support/search.h"

void sprof_levels_deinit(struct sprof_levels *levels) {
  free(levels->counts.items);
  free(levels->nesting);
  free((void *)levels->records);
}

static void find_loops(struct sprof_levels *levels) {
  const struct sprof_shape *shape = levels->shape;
  SPROF_AUTO struct sprof_arcs arcs = {0};
  sprof_foreach (edge, &shape->edges)
    if (edge->kind != SPROF_EDGE_EXCEPTIONAL)
      sprof_push(&arcs, {edge->from, edge->to});
  levels->nesting = sprof_find_loops(shape->blocks.count, &arcs);
  levels->records = SPROF_NEW(const struct sprof_record *, shape->blocks.count);
}

// How many of the loops around `block` have their headers at the record's position.
static uint32_t level_of(const struct sprof_levels *levels, const struct sprof_record *record,
                         uint32_t block) {
  enum { MAX_LEVEL = 16 };
  uint32_t level = 0, header = levels->nesting[block].innermost;
  for (; level < levels->nesting[block].depth && level < MAX_LEVEL &&
         levels->records[header] == record;
       level++)
    header = levels->nesting[header].outer;
  return level;
}

// The deepest loops stand for any deeper ones that optimization made. False if nothing is known.
static bool runs_at(const struct sprof_record *record, uint32_t level, uint32_t deepest,
                    uint64_t *ret) {
  bool is_known = false;
  *ret = 0;
  sprof_foreach (note, &record->notes) {
    if (note->kind == SPROF_NOTE_LOOP &&
        (note->value == level || (level == deepest && note->value > level))) {
      *ret = note->count > *ret ? note->count : *ret;
      is_known = true;
    }
  }
  return is_known;
}

// Without going round a loop. False too if the search takes long.
static bool leads_to(const struct sprof_levels *levels, uint32_t from, uint32_t to,
                     unsigned *budget) {
  const struct sprof_shape *shape = levels->shape;
  size_t first = sprof_lower_bound(edge, &shape->edges, edge->from < from);
  const struct sprof_shape_edge *end = shape->edges.items + shape->edges.count;
  for (const struct sprof_shape_edge *edge = shape->edges.items + first;
       edge < end && edge->from == from && *budget; edge++) {
    uint32_t rank = levels->nesting[edge->to].rank;
    --*budget;
    if (edge->to == to || (rank > levels->nesting[from].rank && rank < levels->nesting[to].rank &&
                           leads_to(levels, edge->to, to, budget)))
      return true;
  }
  return false;
}

struct sibling {
  uint32_t rank, header;
  uint64_t runs;
};

typedef SPROF_VECTOR(struct sibling) sibling_list;

static int by_rank(const void *left, const void *right) {
  return SPROF_ORDER(((const struct sibling *)left)->rank, ((const struct sibling *)right)->rank);
}

// The outermost loops can be told apart if they follow one another, and the binary had as many.
static bool count_siblings(const struct sprof_levels *levels, const struct sprof_record *record,
                           sibling_list *siblings) {
  enum { BUDGET = 256 };
  sprof_sort_unique(siblings, by_rank);
  size_t known = 0;
  sprof_foreach (note, &record->notes) {
    if (note->kind != SPROF_NOTE_SIBLING_LOOP)
      continue;
    if (known == siblings->count || note->value != (siblings->count << 8 | known))
      return false;
    unsigned budget = BUDGET;
    struct sibling *loop = &siblings->items[known++];
    if (known > 1 && !leads_to(levels, loop[-1].header, loop->header, &budget))
      return false;
    loop->runs = note->count;
  }
  return known == siblings->count;
}

// A loop that only the binary has, in a function that calls itself, was a tail call: each of its
// rounds is one more entry. False if the function is not of that kind.
static bool read_recursion(struct sprof_levels *levels, const struct sprof_record *record) {
  const struct sprof_shape_call *last = NULL;
  if (record->key.line)
    return false;
  levels->budget -= (int64_t)levels->shape->calls.count;
  sprof_foreach (call, &levels->shape->calls)
    if (!strcmp(call->callee, levels->name) && levels->records[call->block] == record)
      last = call;
  uint64_t entries, rounds;
  if (!last || !levels->shape->edges.count || !runs_at(record, 0, 1, &entries) ||
      !runs_at(record, 1, 1, &rounds))
    return false;
  sprof_push(&levels->counts, {0, sprof_add(entries, rounds), SPROF_LEVEL_ENTRIES});
  sprof_push(&levels->counts, {last->block, rounds, SPROF_LEVEL_ROUNDS});
  // This build will make a loop too, which returns less often than the source does.
  uint32_t end = (uint32_t)levels->shape->blocks.count - 1;
  if (end != last->block && levels->shape->edges.items[levels->shape->edges.count - 1].from != end)
    sprof_push(&levels->counts, {end, entries, SPROF_LEVEL_RETURNS});
  return true;
}

void sprof_levels_read(struct sprof_levels *levels, struct sprof_places blocks,
                       const struct sprof_record *record) {
  uint64_t runs;
  if (blocks.count < 2 || levels->budget < 0 || !runs_at(record, 1, 1, &runs))
    return;
  levels->budget -= (int64_t)blocks.count;
  if (!levels->nesting)
    find_loops(levels);
  sprof_foreach (place, &blocks)
    levels->records[place->index] = record;
  uint32_t deepest = 0;
  SPROF_AUTO sibling_list siblings = {0};
  sprof_foreach (place, &blocks) {
    const struct sprof_nesting *nesting = &levels->nesting[place->index];
    uint32_t level = level_of(levels, record, place->index);
    deepest = level > deepest ? level : deepest;
    if (level == 1 && nesting->latches)
      sprof_push(&siblings, {nesting->rank, place->index, 0});
  }
  if (!deepest) {
    if (!read_recursion(levels, record))
      levels->records[blocks.items->index] = NULL;
    return;
  }
  bool are_apart = count_siblings(levels, record, &siblings);
  sprof_foreach (place, &blocks) {
    const struct sprof_nesting *nesting = &levels->nesting[place->index];
    uint32_t level = level_of(levels, record, place->index);
    if (!runs_at(record, level, deepest, &runs))
      continue;
    for (size_t i = 0; are_apart && i < siblings.count; i++)
      runs = siblings.items[i].header == place->index ? siblings.items[i].runs : runs;
    // A header that tests runs once more than its loop has rounds.
    if (nesting->latches || (place == blocks.items && !level))
      sprof_push(&levels->counts,
                 {nesting->latches == 1 ? nesting->latch : place->index, runs, SPROF_LEVEL_ROUNDS});
  }
}

bool sprof_levels_cover(const struct sprof_levels *levels, struct sprof_places blocks,
                        struct sprof_key key) {
  const struct sprof_record *record = levels->records ? levels->records[blocks.items->index] : NULL;
  return record && record->key.line == key.line && record->key.column == key.column;
}
