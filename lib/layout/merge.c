// The greedy search of ext-TSP. A merge may cut one chain in two, and put the other chain between,
// before or after the parts.
#include <stdlib.h>
#include <string.h>

#include "blocks.h"
#include "sprof/heap.h"

enum {
  MAX_CHAIN_LENGTH = 512,
  MAX_DENSITY_RATIO = 100,
  // The work allowed, in jumps looked at. Chains are cut only during the first half.
  BASE_BUDGET = 1 << 22,
  BUDGET_PER_JUMP = 256,
};

#define LEAST_GAIN 1e-8

// The cut chain's two parts, and the other chain.
enum piece { FRONT, BACK, OTHER, PIECES };

static const enum piece uncut[PIECES] = {FRONT, BACK, OTHER};
static const enum piece cut_orders[][PIECES] = {
    {FRONT, OTHER, BACK}, {OTHER, BACK, FRONT}, {BACK, FRONT, OTHER}};

struct merge {
  uint32_t chain, other;
  uint32_t cut; // the last block of the front part
  const enum piece *order;
  uint32_t lengths[2]; // of the two chains, which tell whether they have changed since
  double gain;
};

// A chain's jumps.
struct traffic {
  struct jumps inner, outer;
  double score; // of the inner ones
};

struct search {
  struct chains *chains;
  const bool *glued;
  struct traffic *traffic; // by chain
  uint64_t *offsets;       // by block, in its chain
  bool *falls;             // by block: an inner jump falls through from it
  SPROF_VECTOR(struct merge) merges;
  struct sprof_heap best_first;
  int64_t budget, half_budget;
};

static uint64_t end_of(const struct search *search, uint32_t block) {
  return search->offsets[block] + size_of(search->chains->layout, block);
}

// The score of some jumps after a merge.
static double score_after(struct search *search, const struct merge *merge,
                          const struct jumps *jumps) {
  const struct chains *chains = search->chains;
  uint64_t split = end_of(search, merge->cut), shifts[PIECES] = {0}, address = 0;
  uint64_t sizes[] = {split, chains->items[merge->chain].size - split,
                      chains->items[merge->other].size};
  for (size_t i = 0; i < PIECES; address += sizes[merge->order[i++]])
    shifts[merge->order[i]] = address - (merge->order[i] == BACK ? split : 0);
  double score = 0;
  sprof_foreach (jump, jumps) {
    uint64_t moved[2];
    for (size_t i = 0; i < 2; i++) {
      uint32_t block = i ? jump->to : jump->from;
      enum piece part = search->offsets[block] < split ? FRONT : BACK;
      moved[i] = shifts[chains->chain_of[block] == merge->other ? OTHER : part];
    }
    score += jump_score(jump, moved[0] + end_of(search, jump->from),
                        moved[1] + search->offsets[jump->to]);
  }
  search->budget -= 1 + (int64_t)jumps->count;
  return score;
}

static void consider(struct search *search, struct merge merge, const struct jumps *between,
                     struct merge *best) {
  const struct chain *chain = &search->chains->items[merge.chain];
  const struct chain *other = &search->chains->items[merge.other];
  if ((!chain->head && merge.order[0] != FRONT) || (!other->head && merge.order[0] != OTHER))
    return;
  merge.gain = score_after(search, &merge, between);
  const struct traffic *traffic = &search->traffic[merge.chain];
  if (merge.order != uncut)
    merge.gain += score_after(search, &merge, &traffic->inner) - traffic->score;
  if (merge.gain > best->gain)
    *best = merge;
}

// A cut is worth trying if it breaks no fall-through, or if it makes one.
static bool may_cut(const struct search *search, uint32_t block, const struct chain *other,
                    const struct jumps *between) {
  if (search->glued[block])
    return false;
  if (!search->falls[block])
    return true;
  sprof_foreach (jump, between)
    if ((jump->from == block && jump->to == other->head) ||
        (jump->from == other->tail && jump->to == search->chains->next[block]))
      return true;
  return false;
}

static void consider_all(struct search *search, uint32_t index, uint32_t other,
                         const struct jumps *between, struct merge *best) {
  const struct chains *chains = search->chains;
  const struct chain *chain = &chains->items[index];
  struct merge merge = {.chain = index,
                        .other = other,
                        .cut = chain->tail,
                        .order = uncut,
                        .lengths = {chain->length, chains->items[other].length}};
  consider(search, merge, between, best);
  for (merge.cut = chain->head; merge.cut != chain->tail && search->budget > search->half_budget;
       merge.cut = chains->next[merge.cut]) {
    search->budget -= (int64_t)between->count;
    if (may_cut(search, merge.cut, &chains->items[other], between))
      for (size_t i = 0; i < sizeof cut_orders / sizeof *cut_orders; i++) {
        merge.order = cut_orders[i];
        consider(search, merge, between, best);
      }
  }
}

static void offer_pair(struct search *search, uint32_t first, uint32_t second,
                       const struct jumps *between) {
  const struct chain *a = &search->chains->items[first], *b = &search->chains->items[second];
  if (a->length + b->length > MAX_CHAIN_LENGTH || density(a) > MAX_DENSITY_RATIO * density(b) ||
      density(b) > MAX_DENSITY_RATIO * density(a))
    return;
  struct merge best = {.gain = LEAST_GAIN};
  consider_all(search, first, second, between, &best);
  consider_all(search, second, first, between, &best);
  if (!best.order)
    return;
  int64_t bits; // positive doubles are ordered as their bits are
  memcpy(&bits, &best.gain, sizeof bits);
  sprof_heap_push(&search->best_first, -bits, (uint32_t)search->merges.count);
  sprof_push(&search->merges, best);
}

// Of a chain's outer jumps, those to and from one other chain have the same value.
static uint64_t pair_of(const struct jump *jump, const uint32_t *chain_of) {
  return (uint64_t)chain_of[jump->from] + chain_of[jump->to];
}

static int by_pair(const void *left, const void *right, void *chain_of) {
  const struct jump *a = left, *b = right;
  int order = SPROF_ORDER(pair_of(a, chain_of), pair_of(b, chain_of));
  order = order ? order : SPROF_ORDER(a->from, b->from);
  order = order ? order : SPROF_ORDER(a->to, b->to);
  return order ? order : SPROF_ORDER(a->count, b->count);
}

// Offers a merge with each neighbouring chain from number `least` up.
static void offer_neighbours(struct search *search, uint32_t index, uint32_t least) {
  struct jumps *outer = &search->traffic[index].outer;
  uint32_t *chain_of = search->chains->chain_of;
  if (outer->count > 1)
    qsort_r(outer->items, outer->count, sizeof *outer->items, by_pair, chain_of);
  search->budget -= 8 * (int64_t)outer->count;
  for (size_t start = 0, end = 0; start < outer->count; start = end) {
    uint64_t pair = pair_of(&outer->items[start], chain_of);
    while (end < outer->count && pair_of(&outer->items[end], chain_of) == pair)
      end++;
    if (pair - index >= least)
      offer_pair(search, index, (uint32_t)(pair - index),
                 &(struct jumps){outer->items + start, end - start, 0});
  }
}

static void place_blocks(struct search *search, uint32_t index) {
  struct chains *chains = search->chains;
  uint64_t offset = 0;
  for (uint32_t block = chains->items[index].head; block != NO_NODE; block = chains->next[block]) {
    chains->chain_of[block] = index;
    search->offsets[block] = offset;
    search->falls[block] = false;
    offset = end_of(search, block);
  }
}

// Moves the outer jumps that have become inner ones, and scores the chain.
static void sort_out_traffic(struct search *search, uint32_t index) {
  const struct chains *chains = search->chains;
  struct traffic *traffic = &search->traffic[index];
  size_t kept = 0;
  sprof_foreach (jump, &traffic->outer)
    if (chains->chain_of[jump->from] == chains->chain_of[jump->to])
      sprof_push(&traffic->inner, *jump);
    else
      traffic->outer.items[kept++] = *jump;
  traffic->outer.count = kept;
  traffic->score = 0;
  sprof_foreach (jump, &traffic->inner) {
    traffic->score += jump_score(jump, end_of(search, jump->from), search->offsets[jump->to]);
    search->falls[jump->from] |= chains->next[jump->from] == jump->to;
  }
  search->budget -= (int64_t)traffic->inner.count;
}

static void relink(struct chains *chains, const struct merge *merge) {
  struct chain *chain = &chains->items[merge->chain], *other = &chains->items[merge->other];
  uint32_t heads[] = {chain->head, chains->next[merge->cut], other->head};
  uint32_t tails[] = {merge->cut, chain->tail, other->tail};
  sprof_chains_append(chains, merge->chain, merge->other);
  uint32_t *link = &chain->head;
  for (const enum piece *piece = merge->order; piece < merge->order + PIECES; piece++)
    if (heads[*piece] != NO_NODE) {
      *link = heads[*piece];
      chain->tail = tails[*piece];
      link = &chains->next[chain->tail];
    }
  *link = NO_NODE;
}

static void apply(struct search *search, struct merge merge) {
  const uint32_t *chain_of = search->chains->chain_of;
  struct traffic *into = &search->traffic[merge.chain], *from = &search->traffic[merge.other];
  sprof_foreach (jump, &from->inner)
    sprof_push(&into->inner, *jump);
  sprof_foreach (jump, &from->outer)
    if (chain_of[jump->from] != merge.chain && chain_of[jump->to] != merge.chain)
      sprof_push(&into->outer, *jump);
  relink(search->chains, &merge);
  place_blocks(search, merge.chain);
  sort_out_traffic(search, merge.chain);
  offer_neighbours(search, merge.chain, 0);
}

static void start(struct search *search, const struct jumps *jumps) {
  const struct chains *chains = search->chains;
  size_t blocks = chains->layout->nodes.count;
  for (uint32_t index = 0; index < blocks; index++)
    if (chains->items[index].length)
      place_blocks(search, index);
  sprof_foreach (jump, jumps) {
    uint32_t from = chains->chain_of[jump->from], to = chains->chain_of[jump->to];
    sprof_push(&search->traffic[from].outer, *jump);
    if (from != to)
      sprof_push(&search->traffic[to].outer, *jump);
  }
  for (uint32_t index = 0; index < blocks; index++)
    sort_out_traffic(search, index);
  for (uint32_t index = 0; index < blocks; index++)
    offer_neighbours(search, index, index);
}

void sprof_merge_chains(struct chains *chains, const struct jumps *jumps, const bool *glued) {
  size_t blocks = chains->layout->nodes.count;
  SPROF_AUTO struct traffic *traffic = SPROF_NEW(struct traffic, blocks);
  SPROF_AUTO uint64_t *offsets = SPROF_NEW(uint64_t, blocks);
  SPROF_AUTO bool *falls = SPROF_NEW(bool, blocks);
  int64_t budget = BASE_BUDGET + BUDGET_PER_JUMP * (int64_t)jumps->count;
  struct search search = {.chains = chains,
                          .glued = glued,
                          .traffic = traffic,
                          .offsets = offsets,
                          .falls = falls,
                          .budget = budget,
                          .half_budget = budget / 2};
  start(&search, jumps);
  while (search.best_first.count && search.budget > 0) {
    struct merge merge = search.merges.items[sprof_heap_pop(&search.best_first).value];
    if (chains->items[merge.chain].length == merge.lengths[0] &&
        chains->items[merge.other].length == merge.lengths[1])
      apply(&search, merge);
  }
  for (size_t index = 0; index < blocks; index++) {
    free(traffic[index].inner.items);
    free(traffic[index].outer.items);
  }
  free(search.merges.items);
  free(search.best_first.items);
}
