#include "hashed_cfg.h"

#include <stdlib.h>

static uint64_t combine(uint64_t a, uint64_t b) {
  return sprof_hash(&a, sizeof a, b) | 1;
}

static int by_block(const void *left, const void *right) {
  const struct sprof_neighbour *a = left, *b = right;
  return a->block != b->block ? SPROF_ORDER(a->block, b->block) : SPROF_ORDER(a->kind, b->kind);
}

static void link_nodes(struct sprof_hashed_cfg *graph) {
  sprof_foreach (edge, &graph->shape->edges) {
    graph->nodes[edge->from].links[SPROF_FORWARD].count++;
    graph->nodes[edge->to].links[SPROF_BACKWARD].count++;
  }
  struct sprof_neighbour *next = graph->links =
      SPROF_NEW(struct sprof_neighbour, SPROF_DIRECTIONS * graph->shape->edges.count);
  for (uint32_t block = 0; block < graph->count; block++)
    for (int direction = 0; direction < SPROF_DIRECTIONS; direction++) {
      struct sprof_neighbours *links = &graph->nodes[block].links[direction];
      size_t count = links->count;
      *links = (struct sprof_neighbours){next, 0};
      next += count;
    }
  sprof_foreach (edge, &graph->shape->edges) {
    struct sprof_neighbours *out = &graph->nodes[edge->from].links[SPROF_FORWARD];
    struct sprof_neighbours *in = &graph->nodes[edge->to].links[SPROF_BACKWARD];
    out->items[out->count++] = (struct sprof_neighbour){edge->to, edge->kind};
    in->items[in->count++] = (struct sprof_neighbour){edge->from, edge->kind};
  }
  // Predecessors came in order.
  for (uint32_t block = 0; block < graph->count; block++)
    sprof_sort(&graph->nodes[block].links[SPROF_FORWARD], by_block);
}

static void sign_calls(struct sprof_hashed_cfg *graph, struct sprof_names *names) {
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

static void sign_blocks(struct sprof_hashed_cfg *graph) {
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
    uint64_t neighbours = 0;
    for (int direction = 0; direction < SPROF_DIRECTIONS; direction++)
      sprof_foreach (link, &node->links[direction])
        neighbours += combine(graph->nodes[link->block].signature[SPROF_TIER_STRICT],
                              SPROF_DIRECTIONS * link->kind + direction);
    node->signature[SPROF_TIER_CONTEXT] = combine(node->signature[SPROF_TIER_STRICT], neighbours);
  }
}

static int by_key(const void *left, const void *right, void *context) {
  const struct sprof_shape_block *blocks = context;
  uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
  int order = sprof_key_compare(blocks[a].key, blocks[b].key);
  return order ? order : SPROF_ORDER(a, b);
}

void sprof_hashed_cfg_init(struct sprof_hashed_cfg *graph, const struct sprof_shape *shape,
                           struct sprof_names *names) {
  uint32_t count = (uint32_t)shape->blocks.count;
  *graph = (struct sprof_hashed_cfg){.shape = shape,
                                     .count = count,
                                     .nodes = SPROF_NEW(struct sprof_hashed_block, count),
                                     .by_position = SPROF_NEW(uint32_t, count)};
  link_nodes(graph);
  sign_calls(graph, names);
  sign_blocks(graph);
  for (uint32_t i = 0; i < count; i++) {
    graph->nodes[i].partner = SPROF_NOWHERE;
    graph->by_position[i] = i;
  }
  qsort_r(graph->by_position, count, sizeof(uint32_t), by_key, shape->blocks.items);
  for (uint32_t i = 0; i < count; i++)
    graph->nodes[graph->by_position[i]].position = i;
}

void sprof_hashed_cfg_deinit(struct sprof_hashed_cfg *graph) {
  free(graph->nodes);
  free(graph->by_position);
  free(graph->callees);
  free(graph->links);
}

static int holds_block(const void *block, const void *link) {
  return SPROF_ORDER(*(const uint32_t *)block, ((const struct sprof_neighbour *)link)->block);
}

double sprof_hashed_cfg_support(const struct sprof_hashed_cfg *old,
                                const struct sprof_hashed_cfg *local, uint32_t old_block) {
  const struct sprof_hashed_block *a = &old->nodes[old_block], *b = &local->nodes[a->partner];
  size_t edges = 0, kept = 0;
  for (int direction = 0; direction < SPROF_DIRECTIONS; direction++) {
    const struct sprof_neighbours *theirs = &b->links[direction];
    edges += a->links[direction].count + theirs->count;
    sprof_foreach (link, &a->links[direction])
      if (bsearch(&old->nodes[link->block].partner, theirs->items, theirs->count, sizeof *link,
                  holds_block))
        kept += 2;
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
