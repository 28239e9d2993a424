// Block order: glue what must go together, merge chains by their gain, then join what is left.
#include "blocks.h"

#include <stdlib.h>

struct degrees {
  uint32_t in, out;
};

static struct degrees *count_edges(const struct sprof_layout *layout) {
  struct degrees *degrees = SPROF_NEW(struct degrees, layout->nodes.count);
  sprof_foreach (edge, &layout->edges) {
    degrees[edge->from].out++;
    degrees[edge->to].in += edge->from != edge->to;
  }
  return degrees;
}

static struct jumps list_jumps(const struct sprof_layout *layout, const struct degrees *degrees) {
  struct jumps jumps = {0};
  sprof_foreach (edge, &layout->edges)
    if (edge->count && edge->from != edge->to)
      sprof_push(&jumps, {edge->from, edge->to, (double)edge->count, degrees[edge->from].out == 1});
  return jumps;
}

double sprof_layout_score(const struct sprof_layout *layout, const uint32_t *order) {
  SPROF_AUTO uint64_t *starts = SPROF_NEW(uint64_t, layout->nodes.count);
  uint64_t address = 0;
  for (uint32_t i = 0; i < layout->nodes.count; i++) {
    uint32_t node = order ? order[i] : i;
    starts[node] = address;
    address += size_of(layout, node);
  }
  SPROF_AUTO struct degrees *degrees = count_edges(layout);
  SPROF_AUTO struct jumps jumps = list_jumps(layout, degrees);
  double score = 0;
  sprof_foreach (jump, &jumps)
    score += jump_score(jump, starts[jump->from] + size_of(layout, jump->from), starts[jump->to]);
  return score;
}

// Makes the edge fall through, if it leads from a tail to a head and mixes no cold code with hot.
static bool fall_through(struct chains *chains, const struct sprof_layout_edge *edge) {
  uint32_t front = chains->chain_of[edge->from], back = chains->chain_of[edge->to];
  const struct chain *a = &chains->items[front], *b = &chains->items[back];
  if (!edge->to || front == back || !a->length || !b->length || a->tail != edge->from ||
      b->head != edge->to || (!edge->count && (a->count > 0) != (b->count > 0)))
    return false;
  sprof_chains_append(chains, front, back);
  return true;
}

// The heaviest edges go first, and then those that fall through at present.
static void join_remaining(struct chains *chains) {
  const struct sprof_layout *layout = chains->layout;
  SPROF_AUTO SPROF_VECTOR(struct ranked) edges = {0};
  for (uint32_t i = 0; i < layout->edges.count; i++) {
    const struct sprof_layout_edge *edge = &layout->edges.items[i];
    if (chains->next[edge->from] == NO_NODE)
      sprof_push(&edges, {2 * (double)edge->count + (edge->to == edge->from + 1), i});
  }
  sprof_sort(&edges, sprof_by_rank);
  sprof_foreach (edge, &edges)
    fall_through(chains, &layout->edges.items[edge->index]);
}

uint32_t *sprof_order_blocks(const struct sprof_layout *layout) {
  SPROF_CLEANUP(sprof_chains_deinit) struct chains chains = sprof_chains_create(layout);
  SPROF_AUTO struct degrees *degrees = count_edges(layout);
  SPROF_AUTO bool *glued = SPROF_NEW(bool, layout->nodes.count);
  sprof_foreach (edge, &layout->edges)
    if (degrees[edge->from].out == 1 && degrees[edge->to].in == 1)
      glued[edge->from] = fall_through(&chains, edge);
  SPROF_AUTO struct jumps jumps = list_jumps(layout, degrees);
  sprof_merge_chains(&chains, &jumps, glued);
  join_remaining(&chains);
  return sprof_chains_emit(&chains, 0);
}
