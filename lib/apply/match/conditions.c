// Finds the branches whose conditions have changed. Their arms may well pair up, but the profile no
// longer says which of them runs.
#include <math.h>
#include <stdlib.h>

#include "flow/infer.h"
#include "pairing.h"

static SPROF_PARAMETER(
    renumbered_arms, "match.renumbered-arms", 16, 1, 1e9,
    "When so many arms of a switch have other values, an enumeration was renumbered");
static SPROF_PARAMETER(evened_confidence, "match.confidence-evened", 0.5, 0, 1,
                       "The confidence in a count behind a changed condition. With 0, GCC's "
                       "estimate would replace the odds of the branches within");

struct comparison {
  const struct sprof_hashed_cfg *old, *local;
  const struct sprof_table *names_in_use;
};

static struct sprof_condition condition_of(const struct sprof_hashed_cfg *graph, uint32_t block) {
  return graph->shape->blocks.items[block].condition;
}

// Sets ways[0] to where the block leads if its condition holds, and ways[1] otherwise. False unless
// it ends in such a branch.
static bool find_ways(const struct sprof_hashed_cfg *graph, uint32_t block, bool negated,
                      uint32_t ways[2]) {
  const struct sprof_neighbours *out = &graph->nodes[block].neighbours[SPROF_FORWARD];
  ways[0] = ways[1] = SPROF_NOWHERE;
  for (size_t i = 0; out->count == 2 && i < 2; i++)
    if (out->items[i].kind == SPROF_EDGE_TRUE || out->items[i].kind == SPROF_EDGE_FALSE)
      ways[(out->items[i].kind == SPROF_EDGE_FALSE) != negated] = out->items[i].block;
  return ways[0] != SPROF_NOWHERE && ways[1] != SPROF_NOWHERE;
}

static bool chooses_between(const struct sprof_hashed_cfg *graph, uint32_t block,
                            const uint32_t arms[2]) {
  uint32_t ways[2];
  return block != SPROF_NOWHERE && find_ways(graph, block, false, ways) &&
         ((ways[0] == arms[0] && ways[1] == arms[1]) || (ways[0] == arms[1] && ways[1] == arms[0]));
}

// The old branch between these two blocks, or else `partner`. They differ where `a` has become
// `a && b`, and where a test has changed too much to be paired.
static uint32_t old_branch(const struct sprof_hashed_cfg *old, uint32_t partner,
                           const uint32_t arms[2]) {
  enum { MOST_TRIED = 8 };
  if (arms[0] == SPROF_NOWHERE || arms[1] == SPROF_NOWHERE || chooses_between(old, partner, arms))
    return partner;
  for (size_t arm = 0; arm < 2; arm++) {
    const struct sprof_neighbours *in = &old->nodes[arms[arm]].neighbours[SPROF_BACKWARD];
    for (size_t i = 0; i < in->count && i < MOST_TRIED; i++)
      if (chooses_between(old, in->items[i].block, arms))
        return in->items[i].block;
  }
  return partner;
}

// The index of the call whose result the block tests, or SPROF_NOWHERE. One that can throw
// ends the block before.
static uint32_t tested_call(const struct sprof_hashed_cfg *graph, uint32_t block) {
  if (!(condition_of(graph, block).by_role & SPROF_CONDITION_CALL))
    return SPROF_NOWHERE;
  const struct sprof_hashed_block *node = &graph->nodes[block];
  const struct sprof_neighbours *in = &node->neighbours[SPROF_BACKWARD];
  if (!node->call_count && in->count == 1 && in->items->kind == SPROF_EDGE_PLAIN)
    node = &graph->nodes[in->items->block];
  return node->call_count ? node->first_call + node->call_count - 1 : SPROF_NOWHERE;
}

// A function whose name is still in use was not renamed.
static bool asks_another_function(const struct comparison *both, uint32_t old, uint32_t local) {
  uint32_t was = tested_call(both->old, old), is = tested_call(both->local, local);
  if (was == SPROF_NOWHERE || is == SPROF_NOWHERE ||
      both->old->callees[was] == both->local->callees[is])
    return false;
  const char *name = both->old->shape->calls.items[was].callee;
  return sprof_table_find(both->names_in_use, name, strlen(name));
}

// Whether the two blocks test different things, negation aside.
static bool tests_differ(const struct comparison *both, uint32_t old, uint32_t local) {
  struct sprof_condition a = condition_of(both->old, old), b = condition_of(both->local, local);
  if (!a.by_role || !b.by_role || (a.by_name ^ b.by_name) <= SPROF_CONDITION_NEGATED)
    return false;
  return (a.by_role ^ b.by_role) > SPROF_CONDITION_NEGATED ||
         asks_another_function(both, old, local);
}

static bool is_new_branch(const struct comparison *both, uint32_t block) {
  uint32_t arms[2], old_arms[2];
  find_ways(both->local, block, false, arms);
  for (size_t i = 0; i < 2; i++)
    arms[i] = both->local->nodes[arms[i]].partner;
  uint32_t old = old_branch(both->old, both->local->nodes[block].partner, arms);
  if (old == SPROF_NOWHERE)
    return false;
  uint32_t was = condition_of(both->old, old).by_role,
           is = condition_of(both->local, block).by_role;
  // Without a condition in the profile, only a block that is otherwise equal tells its sense.
  if (!was &&
      sprof_common_tier(&both->old->nodes[old], &both->local->nodes[block]) > SPROF_TIER_EXACT)
    return false;
  if (!find_ways(both->old, old, was && (was ^ is) & SPROF_CONDITION_NEGATED, old_arms))
    return false;
  return tests_differ(both, old, block) || arms[0] == old_arms[1] || arms[1] == old_arms[0];
}

static bool has_new_cases(const struct comparison *both, uint32_t arm) {
  uint32_t partner = both->local->nodes[arm].partner;
  uint32_t was = partner == SPROF_NOWHERE ? 0 : condition_of(both->old, partner).cases;
  uint32_t is = condition_of(both->local, arm).cases;
  return was && is && was != is;
}

static void open_edge(struct sprof_pairing *pairing, const struct sprof_shape_edge *edge) {
  const struct sprof_shape *shape = pairing->local->shape;
  if (!pairing->is_open)
    pairing->is_open = SPROF_NEW(bool, shape->edges.count);
  pairing->is_open[edge - shape->edges.items] = pairing->has_new_conditions = true;
}

// `edges` are all those of one block.
static void compare_branch(struct sprof_pairing *pairing, const struct comparison *both,
                           const struct sprof_shape_edge *edges, size_t count) {
  uint32_t block = edges->from, partner = both->local->nodes[block].partner, ways[2];
  bool is_two_way = find_ways(both->local, block, false, ways);
  bool is_new = is_two_way ? is_new_branch(both, block)
                           : partner != SPROF_NOWHERE && tests_differ(both, partner, block);
  size_t new_arms = 0;
  for (size_t i = 0; !is_two_way && i < count; i++)
    new_arms += has_new_cases(both, edges[i].to);
  for (size_t i = 0; i < count; i++) {
    bool is_default = condition_of(both->local, edges[i].to).cases & SPROF_CASES_DEFAULT;
    if (edges[i].kind != SPROF_EDGE_EXCEPTIONAL &&
        (is_new || (new_arms && new_arms < (size_t)renumbered_arms &&
                    (is_default || has_new_cases(both, edges[i].to)))))
      open_edge(pairing, &edges[i]);
  }
}

void sprof_conditions_compare(struct sprof_pairing *pairing, const struct sprof_hashed_cfg *old,
                              const struct sprof_hashed_cfg *local,
                              const struct sprof_table *names_in_use) {
  const struct comparison both = {old, local, names_in_use};
  const struct sprof_shape_edge *edges = local->shape->edges.items;
  for (uint32_t block = 0; block < local->count; block++) {
    size_t count = local->nodes[block].neighbours[SPROF_FORWARD].count;
    uint32_t partner = local->nodes[block].partner;
    if (count > 1)
      compare_branch(pairing, &both, edges, count);
    else if (partner != SPROF_NOWHERE && condition_of(old, partner).by_role)
      pairing->has_new_conditions |=
          !sprof_conditions_agree(condition_of(old, partner), condition_of(local, block));
    edges += count;
  }
}

void sprof_conditions_open_calls(struct sprof_pairing *pairing, struct sprof_names *names,
                                 const struct sprof_table *predicates) {
  const struct sprof_shape *shape = pairing->local->shape;
  SPROF_CLEANUP(sprof_hashed_cfg_deinit) struct sprof_hashed_cfg graph;
  sprof_hashed_cfg_init(&graph, shape, names);
  sprof_foreach (edge, &shape->edges) {
    bool is_branch = edge->kind == SPROF_EDGE_TRUE || edge->kind == SPROF_EDGE_FALSE;
    uint32_t call = is_branch ? tested_call(&graph, edge->from) : SPROF_NOWHERE;
    const char *callee = call == SPROF_NOWHERE ? "" : shape->calls.items[call].callee;
    if (sprof_table_find(predicates, callee, strlen(callee)))
      open_edge(pairing, edge);
  }
}

struct sprof_ratio *sprof_conditions_apply(const struct sprof_pairing *pairing,
                                           struct sprof_instance *instance) {
  const struct sprof_shape *shape = instance->symbol->shape;
  SPROF_CLEANUP(sprof_flow_deinit) struct sprof_flow flow = sprof_instance_flow(instance);
  SPROF_AUTO double *counts = SPROF_NEW(double, shape->blocks.count);
  bool is_solved = sprof_flow_even_out(&flow, pairing->is_open, counts);
  struct sprof_ratio *changes = SPROF_NEW(struct sprof_ratio, shape->blocks.count);
  for (size_t block = 0; block < shape->blocks.count; block++) {
    struct sprof_record *record = sprof_instance_record(instance, shape->blocks.items[block].key);
    changes[block] = SPROF_ONE;
    if (!is_solved) {
      if (block)
        sprof_record_set_confidence(record, 0);
      continue;
    }
    uint64_t count = (uint64_t)fmin(counts[block] + 0.5, (double)SPROF_FLOW_MAX_COUNT);
    if (count == record->count)
      continue;
    if (record->count)
      changes[block] = (struct sprof_ratio){count, record->count};
    record->count = count;
    record->doubt = 0;
    sprof_record_discount(record, evened_confidence);
    sprof_foreach (note, &record->notes)
      note->count = sprof_scale(note->count, changes[block]);
  }
  return changes;
}
