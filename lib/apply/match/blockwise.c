// Maps a body that has a shape, by its blocks' hashes.
#include <stdlib.h>

#include "flow/infer.h"
#include "pairing.h"

static SPROF_PARAMETER(exact_likeness, "match.likeness-exact", 0.7, 0, 1,
                       "The likeness of two blocks with equal operations but other callees");
static SPROF_PARAMETER(loose_calls_likeness, "match.likeness-loose-calls", 0.8, 0, 1,
                       "The likeness of blocks with the same set of operations, and callees");
static SPROF_PARAMETER(calls_likeness, "match.likeness-calls", 0.6, 0, 1,
                       "The likeness of blocks that share only their callees");
static SPROF_PARAMETER(loose_likeness, "match.likeness-loose", 0.4, 0, 1,
                       "The likeness of blocks that share only their set of operations");
static SPROF_PARAMETER(loose_confidence, "match.confidence-loose", 0.75, 0, 1,
                       "The confidence in a block that kept only callees or loose hash");
static SPROF_PARAMETER(least_confidence, "match.confidence-least", 0.5, 0, 1,
                       "The confidence in a block known only by neighbours or one call");

static bool same_edges(const struct sprof_shape *a, const struct sprof_shape *b) {
  return a->blocks.count == b->blocks.count && a->edges.count == b->edges.count &&
         (!a->edges.count ||
          !memcmp(a->edges.items, b->edges.items, a->edges.count * sizeof *a->edges.items));
}

// Whether the blocks differ at most in their constants, as __LINE__ makes them do, and have not
// merely changed places.
static bool correspond_by_index(const struct sprof_hashed_cfg *old,
                                const struct sprof_hashed_cfg *local) {
  if (!same_edges(old->shape, local->shape))
    return false;
  uint64_t balance = 0;
  bool differ = false;
  for (uint32_t i = 0; i < old->count; i++) {
    const uint64_t *a = old->nodes[i].signature, *b = local->nodes[i].signature;
    if (a[SPROF_TIER_LOOSE] != b[SPROF_TIER_LOOSE] || a[SPROF_TIER_CALLS] != b[SPROF_TIER_CALLS])
      return false;
    differ |= a[SPROF_TIER_EXACT] != b[SPROF_TIER_EXACT];
    balance += a[SPROF_TIER_EXACT] - b[SPROF_TIER_EXACT];
  }
  return !differ || balance;
}

static void pair_by_index(struct sprof_hashed_cfg *old, struct sprof_hashed_cfg *local) {
  for (uint32_t i = 0; i < old->count; i++)
    old->nodes[i].partner = local->nodes[i].partner = i;
}

struct call_pairs {
  uint32_t *new_calls;
  bool *is_taken; // by local call
};

static void pair_call(struct call_pairs *pairs, uint32_t old, uint32_t local) {
  pairs->new_calls[old] = local;
  pairs->is_taken[local] = true;
}

static void pair_calls_in_block(struct call_pairs *pairs, const struct sprof_hashed_cfg *old,
                                const struct sprof_hashed_cfg *local,
                                const struct sprof_hashed_block *a) {
  enum { REACH = 64 }; // keeps a huge block linear; calls that moved further pair by callee
  const struct sprof_hashed_block *b = &local->nodes[a->partner];
  uint32_t next = b->first_call, end = b->first_call + b->call_count;
  for (uint32_t call = a->first_call; call < a->first_call + a->call_count; call++) {
    uint32_t found = next, limit = end - next > REACH ? next + REACH : end;
    while (found < limit && local->callees[found] != old->callees[call])
      found++;
    if (found < limit) {
      pair_call(pairs, call, found);
      next = found + 1;
    }
  }
}

struct unpaired_call {
  uint64_t callee;
  bool is_local;
  struct sprof_place place;
};

static int by_callee(const void *left, const void *right) {
  const struct unpaired_call *a = left, *b = right;
  if (a->callee != b->callee)
    return SPROF_ORDER(a->callee, b->callee);
  return a->is_local != b->is_local ? SPROF_ORDER(a->is_local, b->is_local)
                                    : sprof_key_compare(a->place.key, b->place.key);
}

// Pairs in order the remaining calls of each callee that has as many on both sides.
static void pair_calls_by_callee(struct call_pairs *pairs, const struct sprof_hashed_cfg *old,
                                 const struct sprof_hashed_cfg *local) {
  SPROF_AUTO SPROF_VECTOR(struct unpaired_call) calls = {0};
  for (uint32_t i = 0; i < old->shape->calls.count; i++)
    if (pairs->new_calls[i] == SPROF_NOWHERE)
      sprof_push(&calls, {old->callees[i], false, {old->shape->calls.items[i].key, i}});
  for (uint32_t i = 0; i < local->shape->calls.count; i++)
    if (!pairs->is_taken[i])
      sprof_push(&calls, {local->callees[i], true, {local->shape->calls.items[i].key, i}});
  sprof_sort(&calls, by_callee);
  for (size_t start = 0, end = 0; start < calls.count; start = end) {
    size_t olds = 0;
    for (; end < calls.count && calls.items[end].callee == calls.items[start].callee; end++)
      olds += !calls.items[end].is_local;
    for (size_t i = start; 2 * olds == end - start && i < start + olds; i++)
      pair_call(pairs, calls.items[i].place.index, calls.items[i + olds].place.index);
  }
}

// What is left in a pair of blocks, in the same place on both sides, has another name now.
static void pair_renamed_calls(struct call_pairs *pairs, const struct sprof_hashed_block *a,
                               const struct sprof_hashed_block *b) {
  for (uint32_t i = 0; a->call_count == b->call_count && i < a->call_count; i++)
    if (pairs->new_calls[a->first_call + i] == SPROF_NOWHERE && !pairs->is_taken[b->first_call + i])
      pair_call(pairs, a->first_call + i, b->first_call + i);
}

static void pair_calls(struct sprof_pairing *pairing, const struct sprof_hashed_cfg *old,
                       const struct sprof_hashed_cfg *local) {
  SPROF_AUTO bool *is_taken = SPROF_NEW(bool, local->shape->calls.count);
  struct call_pairs pairs = {SPROF_NEW(uint32_t, old->shape->calls.count), is_taken};
  memset(pairs.new_calls, 0xff, old->shape->calls.count * sizeof(uint32_t));
  const struct sprof_hashed_block *end = old->nodes + old->count;
  for (const struct sprof_hashed_block *node = old->nodes; node < end; node++)
    if (node->partner != SPROF_NOWHERE)
      pair_calls_in_block(&pairs, old, local, node);
  pair_calls_by_callee(&pairs, old, local);
  for (const struct sprof_hashed_block *node = old->nodes; node < end; node++)
    if (node->partner != SPROF_NOWHERE)
      pair_renamed_calls(&pairs, node, &local->nodes[node->partner]);
  pairing->new_calls = pairs.new_calls;

  // A site stands for all calls like it, of which any may be left.
  SPROF_AUTO uint32_t *firsts = sprof_first_alike_calls(old->shape);
  uint32_t *sites = pairing->new_sites = SPROF_NEW(uint32_t, old->shape->calls.count);
  for (uint32_t i = 0; i < old->shape->calls.count; i++) {
    sites[i] = pairs.new_calls[i];
    if (sites[firsts[i]] == SPROF_NOWHERE)
      sites[firsts[i]] = sites[i];
  }
}

// Returns the sum of the pairs' likeness.
static double set_origins(struct sprof_pairing *pairing, const struct sprof_hashed_cfg *old,
                          const struct sprof_hashed_cfg *local) {
  const struct {
    float likeness, confidence;
  } tiers[SPROF_TIERS] = {[SPROF_TIER_CONTEXT] = {1, 1},
                          [SPROF_TIER_STRICT] = {1, 1},
                          [SPROF_TIER_EXACT] = {(float)exact_likeness, 1},
                          [SPROF_TIER_LOOSE_CALLS] = {(float)loose_calls_likeness, 1},
                          [SPROF_TIER_CALLS] = {(float)calls_likeness, (float)loose_confidence},
                          [SPROF_TIER_LOOSE] = {(float)loose_likeness, (float)loose_confidence},
                          [SPROF_TIER_ANY] = {0, (float)least_confidence}};
  double likeness = 0;
  pairing->origins[0] = (struct sprof_origin){0, 1};
  pairing->is_placed[0] = true;
  for (uint32_t block = 1; block < local->count; block++) {
    uint32_t partner = local->nodes[block].partner;
    pairing->origins[block].block = partner;
    if (partner == SPROF_NOWHERE)
      continue;
    enum sprof_tier tier = sprof_common_tier(&old->nodes[partner], &local->nodes[block]);
    double support = sprof_hashed_cfg_support(old, local, partner);
    // A block whose neighbours are all in place runs as it did, whatever it now does.
    pairing->origins[block].confidence = support == 1 && tier < SPROF_TIER_ANY
                                             ? 1
                                             : tiers[tier].confidence * (float)(1 + support) / 2;
    pairing->is_placed[partner] = true;
    likeness += tiers[tier].likeness;
  }
  return likeness;
}

// The pieces of a block that was split, and a block that was joined from several, keep their calls.
static void set_origins_by_calls(struct sprof_pairing *pairing, const struct sprof_hashed_cfg *old,
                                 const struct sprof_hashed_cfg *local) {
  for (uint32_t call = 0; call < old->shape->calls.count; call++) {
    if (pairing->new_calls[call] == SPROF_NOWHERE || !old->shape->calls.items[call].callee[0])
      continue;
    uint32_t from = old->shape->calls.items[call].block;
    struct sprof_origin *origin =
        &pairing->origins[local->shape->calls.items[pairing->new_calls[call]].block];
    if (origin->block == SPROF_NOWHERE)
      *origin = (struct sprof_origin){from, (float)least_confidence};
    pairing->is_placed[from] = true;
  }
}

static void pair_changed(struct sprof_pairing *pairing, struct sprof_names *names,
                         const struct sprof_table *names_in_use) {
  SPROF_CLEANUP(sprof_hashed_cfg_deinit) struct sprof_hashed_cfg old, local;
  sprof_hashed_cfg_init(&old, pairing->old->shape, names);
  sprof_hashed_cfg_init(&local, pairing->local->shape, names);
  if (correspond_by_index(&old, &local))
    pair_by_index(&old, &local);
  else
    sprof_hashed_cfg_align(&old, &local);
  pairing->origins = SPROF_NEW(struct sprof_origin, local.count);
  pairing->is_placed = SPROF_NEW(bool, old.count);
  double likeness = set_origins(pairing, &old, &local);
  pair_calls(pairing, &old, &local);
  set_origins_by_calls(pairing, &old, &local);
  sprof_conditions_compare(pairing, &old, &local, names_in_use);

  uint32_t blocks = old.count + local.count - 2; // the entries say nothing
  pairing->similarity = blocks ? 2 * likeness / blocks : 1;
  double certain = 0;
  for (uint32_t block = 0; block < local.count; block++)
    certain += pairing->origins[block].confidence;
  pairing->needs_guesses = certain < local.count;
  pairing->confidence = sprof_confidence_from(certain / local.count);
  // With another constant, callee or condition, code that never ran may run now.
  pairing->is_equivalent =
      !pairing->needs_guesses && pairing->similarity == 1 && !pairing->has_new_conditions;
}

void sprof_blockwise_pair(struct sprof_pairing *pairing, struct sprof_names *names,
                          const struct sprof_table *names_in_use) {
  pairing->is_unchanged = pairing->is_equivalent =
      sprof_symbol_same_code(pairing->old, pairing->local);
  pairing->similarity = pairing->confidence = 1;
  if (!pairing->is_unchanged)
    pair_changed(pairing, names, names_in_use);
  sprof_foreach (call, &pairing->old->shape->calls)
    sprof_push(&pairing->old_calls, {call->key, (uint32_t)pairing->old_calls.count});
  sprof_places_sort(&pairing->old_calls);
  pairing->first_alike = sprof_first_alike_calls(pairing->local->shape);
}

static void place_block(struct sprof_instance *into, struct sprof_key key,
                        const struct sprof_record *from, float confidence) {
  // A zero cannot carry doubt, so a doubtful one is left unknown.
  if (!from || (!from->count && confidence < (float)least_confidence))
    return;
  struct sprof_record *record = sprof_instance_record(into, key);
  record->count = from->count;
  record->doubt = from->doubt;
  sprof_record_discount(record, confidence);
  sprof_foreach (note, &from->notes)
    sprof_record_add_note(record, *note);
}

void sprof_blockwise_place(const struct sprof_pairing *pairing, struct sprof_instance *from,
                           struct sprof_instance *into) {
  const struct sprof_shape *old = pairing->old->shape, *local = pairing->local->shape;
  // What the old graph implies is evidence too. With the same graph it is implied again.
  if (pairing->needs_guesses)
    sprof_instance_complete(from);
  SPROF_AUTO struct sprof_places blocks = sprof_blocks_by_key(local);
  sprof_foreach (block, &blocks) {
    struct sprof_origin origin =
        pairing->origins ? pairing->origins[block->index] : (struct sprof_origin){block->index, 1};
    if (origin.block != SPROF_NOWHERE)
      place_block(into, block->key, sprof_instance_find(from, old->blocks.items[origin.block].key),
                  origin.confidence);
  }
  into->head = from->head;
}

uint32_t sprof_blockwise_call(const struct sprof_pairing *pairing, struct sprof_key site) {
  const struct sprof_places *calls = &pairing->old_calls;
  size_t found = sprof_places_search(calls, site);
  if (found == calls->count || sprof_key_compare(calls->items[found].key, site))
    return SPROF_NOWHERE;
  uint32_t call = calls->items[found].index;
  if (pairing->new_sites)
    return pairing->new_sites[call];
  return call < pairing->local->shape->calls.count ? call : SPROF_NOWHERE;
}

struct sprof_placed sprof_blockwise_placed(const struct sprof_pairing *pairing,
                                           const struct sprof_instance *sum) {
  struct sprof_placed placed = {0};
  const struct sprof_shape *old = pairing->old->shape;
  for (uint32_t block = 0; block < old->blocks.count; block++) {
    const struct sprof_record *record = sprof_instance_find(sum, old->blocks.items[block].key);
    if (record)
      sprof_placed_add(&placed, record->count, !pairing->is_placed || pairing->is_placed[block]);
  }
  return placed;
}
