#include "hashed_cfg.h"

#include <stdlib.h>

#include "support/adjacency.h"
#include "support/search.h"

static uint64_t combine(uint64_t a, uint64_t b) {
  return sprof_hash(&a, sizeof a, b) | 1;
}

static int by_block(const void *left, const void *right) {
  const struct sprof_neighbour *a = left, *b = right;
  return SPROF_ORDER(a->block, b->block);
}

static void list_neighbours(struct sprof_hashed_cfg *graph, enum sprof_direction direction) {
  const struct sprof_shape_edge *edges = graph->shape->edges.items;
  size_t edge_count = graph->shape->edges.count;
  bool is_forward = direction == SPROF_FORWARD;
  SPROF_AUTO struct sprof_adjacency lists = sprof_adjacency_create(
      graph->count, edge, edge_count, is_forward ? edges[edge].from : edges[edge].to);
  for (uint32_t block = 0; block < graph->count; block++) {
    struct sprof_neighbours *list = &graph->nodes[block].neighbours[direction];
    list->items = graph->neighbours + direction * edge_count + lists.first[block];
    sprof_foreach_link (edge, &lists, block)
      list->items[list->count++] = (struct sprof_neighbour){
          is_forward ? edges[*edge].to : edges[*edge].from, edges[*edge].kind};
    sprof_sort(list, by_block);
  }
}

static void hash_calls(struct sprof_hashed_cfg *graph, struct sprof_names *names) {
  graph->callees = SPROF_NEW(uint64_t, graph->shape->calls.count);
  for (uint32_t i = 0; i < graph->shape->calls.count; i++) {
    const struct sprof_shape_call *call = &graph->shape->calls.items[i];
    struct sprof_hashed_block *node = &graph->nodes[call->block];
    if (!node->call_count++)
      node->first_call = i;
    graph->callees[i] = sprof_names_key(names, call->callee).key;
    node->signature[SPROF_TIER_CALLS] =
        combine(node->signature[SPROF_TIER_CALLS], graph->callees[i]);
  }
}

static void hash_blocks(struct sprof_hashed_cfg *graph) {
  for (uint32_t i = 0; i < graph->count; i++) {
    const struct sprof_shape_block *block = &graph->shape->blocks.items[i];
    uint64_t *signature = graph->nodes[i].signature;
    signature[SPROF_TIER_ANY] = 1;
    signature[SPROF_TIER_LOOSE] = 2 * (uint64_t)block->loose_hash + 1;
    signature[SPROF_TIER_EXACT] = 2 * (uint64_t)block->exact_hash + 1;
    signature[SPROF_TIER_STRICT] = combine(block->exact_hash, signature[SPROF_TIER_CALLS]);
    if (signature[SPROF_TIER_CALLS])
      signature[SPROF_TIER_LOOSE_CALLS] = combine(block->loose_hash, signature[SPROF_TIER_CALLS]);
  }
  for (uint32_t i = 0; i < graph->count; i++) {
    struct sprof_hashed_block *node = &graph->nodes[i];
    uint64_t around = 0;
    for (int direction = 0; direction < SPROF_DIRECTIONS; direction++)
      sprof_foreach (neighbour, &node->neighbours[direction])
        around += combine(graph->nodes[neighbour->block].signature[SPROF_TIER_STRICT],
                          SPROF_DIRECTIONS * neighbour->kind + direction);
    node->signature[SPROF_TIER_CONTEXT] = combine(node->signature[SPROF_TIER_STRICT], around);
  }
}

void sprof_hashed_cfg_init(struct sprof_hashed_cfg *graph, const struct sprof_shape *shape,
                           struct sprof_names *names) {
  uint32_t count = (uint32_t)shape->blocks.count;
  *graph = (struct sprof_hashed_cfg){
      .shape = shape,
      .count = count,
      .nodes = SPROF_NEW(struct sprof_hashed_block, count),
      .by_position = sprof_blocks_by_key(shape),
      .neighbours = SPROF_NEW(struct sprof_neighbour, SPROF_DIRECTIONS * shape->edges.count)};
  list_neighbours(graph, SPROF_FORWARD);
  list_neighbours(graph, SPROF_BACKWARD);
  hash_calls(graph, names);
  hash_blocks(graph);
  for (uint32_t i = 0; i < count; i++) {
    graph->nodes[i].partner = SPROF_NOWHERE;
    graph->nodes[graph->by_position.items[i].index].position = i;
  }
}

void sprof_hashed_cfg_deinit(struct sprof_hashed_cfg *graph) {
  free(graph->nodes);
  free(graph->by_position.items);
  free(graph->callees);
  free(graph->neighbours);
}

double sprof_hashed_cfg_support(const struct sprof_hashed_cfg *old,
                                const struct sprof_hashed_cfg *local, uint32_t old_block) {
  const struct sprof_hashed_block *a = &old->nodes[old_block], *b = &local->nodes[a->partner];
  size_t edges = 0, kept = 0;
  for (int direction = 0; direction < SPROF_DIRECTIONS; direction++) {
    const struct sprof_neighbours *theirs = &b->neighbours[direction];
    edges += a->neighbours[direction].count + theirs->count;
    sprof_foreach (ours, &a->neighbours[direction]) {
      uint32_t partner = old->nodes[ours->block].partner;
      size_t found = sprof_lower_bound(other, theirs, other->block < partner);
      kept += found < theirs->count && theirs->items[found].block == partner ? 2 : 0;
    }
  }
  return kept < edges ? (double)kept / (double)edges : 1;
}

enum sprof_tier sprof_common_tier(const struct sprof_hashed_block *a,
                                  const struct sprof_hashed_block *b) {
  enum sprof_tier tier = SPROF_TIER_CONTEXT;
  while (!a->signature[tier] || a->signature[tier] != b->signature[tier])
    tier++;
  return tier;
}
