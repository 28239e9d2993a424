#include "chains.h"

#include <math.h>
#include <stdlib.h>

void sprof_layout_deinit(struct sprof_layout *layout) {
  free(layout->nodes.items);
  free(layout->edges.items);
}

struct chains sprof_chains_create(const struct sprof_layout *layout) {
  size_t nodes = layout->nodes.count;
  struct chains chains = {layout, SPROF_NEW(struct chain, nodes), SPROF_NEW(uint32_t, nodes),
                          SPROF_NEW(uint32_t, nodes)};
  for (uint32_t node = 0; node < nodes; node++) {
    chains.items[node] = (struct chain){node, node, 1, size_of(layout, node),
                                        (double)layout->nodes.items[node].count};
    chains.next[node] = NO_NODE;
    chains.chain_of[node] = node;
  }
  return chains;
}

void sprof_chains_deinit(struct chains *chains) {
  free(chains->items);
  free(chains->next);
  free(chains->chain_of);
}

void sprof_chains_append(struct chains *chains, uint32_t front, uint32_t back) {
  struct chain *into = &chains->items[front], *from = &chains->items[back];
  chains->next[into->tail] = from->head;
  chains->chain_of[from->head] = chains->chain_of[from->tail] = front;
  into->tail = from->tail;
  into->length += from->length;
  into->size += from->size;
  into->count += from->count;
  from->length = 0;
}

int sprof_by_rank(const void *left, const void *right) {
  const struct ranked *a = left, *b = right;
  return a->weight != b->weight ? SPROF_ORDER(b->weight, a->weight)
                                : SPROF_ORDER(a->index, b->index);
}

uint32_t *sprof_chains_emit(const struct chains *chains, uint32_t first) {
  size_t nodes = chains->layout->nodes.count, emitted = 0;
  SPROF_AUTO SPROF_VECTOR(struct ranked) heads = {0};
  for (const struct chain *chain = chains->items; chain < chains->items + nodes; chain++)
    if (chain->length)
      sprof_push(&heads, {chain->head == first ? INFINITY : density(chain), chain->head});
  sprof_sort(&heads, sprof_by_rank);
  uint32_t *order = SPROF_NEW(uint32_t, nodes);
  sprof_foreach (head, &heads)
    for (uint32_t node = head->index; node != NO_NODE; node = chains->next[node])
      order[emitted++] = node;
  return order;
}
