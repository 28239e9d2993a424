// Pairs the blocks of two versions of a function. Blocks that are alone of their kind on both
// sides are paired first. Pairs then spread along edges, where far fewer blocks compete, and
// duplicates that remain go by position. All that is repeated with ever weaker tiers of hashes.
#include <stdlib.h>

#include "hashed_cfg.h"
#include "support/parameter.h"

static SPROF_PARAMETER(
    duplicate_reach, "match.duplicate-reach", 24, 0, 10000,
    "How many positions from its expected place a block is sought, if others have its hash");

struct candidate {
  uint64_t signature;
  uint32_t block;
  bool is_local;
};

struct aligner {
  struct sprof_hashed_cfg *old, *local;
  SPROF_VECTOR(struct candidate) candidates;
  SPROF_VECTOR(uint32_t) pending; // old blocks whose pairs have yet to spread
};

static bool is_paired(const struct sprof_hashed_cfg *graph, uint32_t block) {
  return graph->nodes[block].partner != SPROF_NOWHERE;
}

static void pair(struct aligner *aligner, uint32_t old, uint32_t local) {
  aligner->old->nodes[old].partner = local;
  aligner->local->nodes[local].partner = old;
  sprof_push(&aligner->pending, old);
}

static void add_candidate(struct aligner *aligner, const struct sprof_hashed_cfg *graph,
                          uint32_t block, enum sprof_tier tier, uint64_t salt) {
  uint64_t signature = graph->nodes[block].signature[tier];
  if (signature && !is_paired(graph, block))
    sprof_push(&aligner->candidates, {signature ^ salt << 60, block, graph == aligner->local});
}

static int by_signature(const void *left, const void *right) {
  const struct candidate *a = left, *b = right;
  return a->signature != b->signature ? SPROF_ORDER(a->signature, b->signature)
                                      : SPROF_ORDER(a->is_local, b->is_local);
}

static int by_number(const void *left, const void *right) {
  return SPROF_ORDER(*(const uint32_t *)left, *(const uint32_t *)right);
}

// Pairs the candidates whose signature occurs once on each side, and empties the list.
static void pair_unique(struct aligner *aligner) {
  sprof_sort(&aligner->candidates, by_signature);
  const struct candidate *items = aligner->candidates.items;
  size_t first_new = aligner->pending.count;
  for (size_t start = 0, end = 0; start < aligner->candidates.count; start = end) {
    while (end < aligner->candidates.count && items[end].signature == items[start].signature)
      end++;
    const struct candidate *a = &items[start], *b = a + 1;
    if (end - start == 2 && !a->is_local && b->is_local && !is_paired(aligner->old, a->block) &&
        !is_paired(aligner->local, b->block))
      pair(aligner, a->block, b->block);
  }
  aligner->candidates.count = 0;
  // The order of signatures differs from one process to the next.
  if (aligner->pending.count > first_new + 1)
    qsort(aligner->pending.items + first_new, aligner->pending.count - first_new, sizeof(uint32_t),
          by_number);
}

static void pair_neighbours(struct aligner *aligner, uint32_t block, enum sprof_direction direction,
                            enum sprof_tier tier, bool by_kind) {
  const struct sprof_hashed_block *old = &aligner->old->nodes[block];
  sprof_foreach (neighbour, &old->neighbours[direction])
    add_candidate(aligner, aligner->old, neighbour->block, tier, by_kind ? neighbour->kind : 0);
  if (!aligner->candidates.count)
    return;
  sprof_foreach (neighbour, &aligner->local->nodes[old->partner].neighbours[direction])
    add_candidate(aligner, aligner->local, neighbour->block, tier, by_kind ? neighbour->kind : 0);
  pair_unique(aligner);
}

// With no hash to go by, only two ways are safe: on from a test that is known to be the same one,
// and along an edge that is the only one.
static bool may_spread_without_hash(const struct aligner *aligner, uint32_t block,
                                    enum sprof_direction direction) {
  const struct sprof_hashed_block *old = &aligner->old->nodes[block];
  const struct sprof_hashed_block *local = &aligner->local->nodes[old->partner];
  size_t count = old->neighbours[direction].count;
  if (count != local->neighbours[direction].count)
    return false;
  return count == 1 || direction == SPROF_BACKWARD ||
         sprof_common_tier(old, local) <= SPROF_TIER_EXACT;
}

// Spreads from the pending pairs, by every tier up to `weakest`.
static void spread(struct aligner *aligner, enum sprof_tier weakest) {
  for (size_t i = 0; i < aligner->pending.count; i++) {
    uint32_t block = aligner->pending.items[i];
    for (enum sprof_tier tier = SPROF_TIER_CONTEXT; tier <= weakest; tier++)
      for (int direction = 0; direction < SPROF_DIRECTIONS; direction++) {
        if (tier == SPROF_TIER_ANY && !may_spread_without_hash(aligner, block, direction))
          continue;
        pair_neighbours(aligner, block, direction, tier, true);
        // An inverted test swaps the kinds of its edges.
        if (tier < SPROF_TIER_LOOSE)
          pair_neighbours(aligner, block, direction, tier, false);
      }
  }
  aligner->pending.count = 0;
}

static void spread_from_all(struct aligner *aligner, enum sprof_tier weakest) {
  aligner->pending.count = 0;
  sprof_foreach (block, &aligner->old->by_position)
    if (is_paired(aligner->old, block->index))
      sprof_push(&aligner->pending, block->index);
  spread(aligner, weakest);
}

static void pair_unique_blocks(struct aligner *aligner, enum sprof_tier tier) {
  for (uint32_t block = 0; block < aligner->old->count; block++)
    add_candidate(aligner, aligner->old, block, tier, 0);
  for (uint32_t block = 0; block < aligner->local->count; block++)
    add_candidate(aligner, aligner->local, block, tier, 0);
  pair_unique(aligner);
}

static uint32_t nearest_duplicate(const struct sprof_hashed_cfg *local, int64_t expected,
                                  enum sprof_tier tier, uint64_t signature) {
  for (int64_t step = 0; step <= 2 * (int64_t)duplicate_reach; step++) {
    int64_t position = expected + (step % 2 ? (step + 1) / 2 : -step / 2);
    if (position < 0 || position >= local->count)
      continue;
    uint32_t block = local->by_position.items[position].index;
    if (!is_paired(local, block) && local->nodes[block].signature[tier] == signature)
      return block;
  }
  return SPROF_NOWHERE;
}

// A block is expected to have moved as far as the last paired one before it.
static void pair_duplicates(struct aligner *aligner, enum sprof_tier tier) {
  int64_t shift = 0;
  for (uint32_t position = 0; position < aligner->old->count; position++) {
    uint32_t block = aligner->old->by_position.items[position].index;
    const struct sprof_hashed_block *node = &aligner->old->nodes[block];
    if (!is_paired(aligner->old, block) && node->signature[tier]) {
      uint32_t duplicate =
          nearest_duplicate(aligner->local, position + shift, tier, node->signature[tier]);
      if (duplicate != SPROF_NOWHERE) {
        pair(aligner, block, duplicate);
        spread(aligner, tier < SPROF_TIER_STRICT ? SPROF_TIER_STRICT : tier);
      }
    }
    if (is_paired(aligner->old, block))
      shift = (int64_t)aligner->local->nodes[node->partner].position - position;
  }
}

// Short blocks are often alike by chance. It takes a callee or a neighbour to bear a pair out.
static void drop_unsupported(struct aligner *aligner) {
  for (uint32_t block = 1; block < aligner->old->count; block++) {
    struct sprof_hashed_block *old = &aligner->old->nodes[block];
    if (old->partner == SPROF_NOWHERE)
      continue;
    struct sprof_hashed_block *local = &aligner->local->nodes[old->partner];
    bool calls_alike =
        old->call_count && old->signature[SPROF_TIER_CALLS] == local->signature[SPROF_TIER_CALLS];
    if (!calls_alike && sprof_hashed_cfg_support(aligner->old, aligner->local, block) == 0)
      old->partner = local->partner = SPROF_NOWHERE;
  }
}

void sprof_hashed_cfg_align(struct sprof_hashed_cfg *old, struct sprof_hashed_cfg *local) {
  struct aligner aligner = {.old = old, .local = local};
  pair(&aligner, 0, 0);
  pair_unique_blocks(&aligner, SPROF_TIER_CONTEXT);
  spread(&aligner, SPROF_TIER_STRICT);
  for (enum sprof_tier tier = SPROF_TIER_STRICT; tier < SPROF_TIER_LOOSE; tier++) {
    spread_from_all(&aligner, tier);
    pair_unique_blocks(&aligner, tier);
    spread(&aligner, tier);
    if (tier == SPROF_TIER_STRICT)
      pair_duplicates(&aligner, SPROF_TIER_CONTEXT);
  }
  pair_duplicates(&aligner, SPROF_TIER_STRICT);
  pair_duplicates(&aligner, SPROF_TIER_EXACT);
  spread_from_all(&aligner, SPROF_TIER_LOOSE);
  drop_unsupported(&aligner);
  spread_from_all(&aligner, SPROF_TIER_ANY);
  free(aligner.candidates.items);
  free(aligner.pending.items);
}
