// Call-chain clustering (Ottoni and Maher, 2017): from the densest function down, each one's
// cluster goes behind that of its main caller.
#include <stdlib.h>

#include "chains.h"

enum {
  MAX_CLUSTER_SIZE = 1 << 20,
  MAIN_CALLER_PARTS = 10, // a main caller makes more than one call in this many
  MAX_DILUTION = 8,       // of the caller's cluster's density
};

struct callers {
  double all, most;
  uint32_t main;
};

static int by_ends(const void *left, const void *right) {
  const struct sprof_layout_edge *a = left, *b = right;
  return a->to != b->to ? SPROF_ORDER(a->to, b->to) : SPROF_ORDER(a->from, b->from);
}

static struct callers *find_callers(const struct sprof_layout *layout) {
  SPROF_AUTO SPROF_VECTOR(struct sprof_layout_edge) calls = {0};
  sprof_foreach (edge, &layout->edges)
    if (edge->from != edge->to && layout->nodes.items[edge->from].count)
      sprof_push(&calls, *edge);
  sprof_sort(&calls, by_ends);
  struct callers *callers = SPROF_NEW(struct callers, layout->nodes.count);
  double from_one = 0;
  sprof_foreach (call, &calls) {
    if (call == calls.items || by_ends(call - 1, call))
      from_one = 0;
    from_one += (double)call->count;
    struct callers *callee = &callers[call->to];
    callee->all += (double)call->count;
    if (from_one > callee->most)
      *callee = (struct callers){callee->all, from_one, call->from};
  }
  return callers;
}

// Since clusters are only appended, `chain_of` is a forest whose roots are the live clusters.
static uint32_t cluster_of(struct chains *chains, uint32_t node) {
  while (chains->chain_of[node] != node)
    node = chains->chain_of[node] = chains->chain_of[chains->chain_of[node]];
  return node;
}

static bool fit_together(const struct chain *caller, const struct chain *callee) {
  struct chain both = {.size = caller->size + callee->size, .count = caller->count + callee->count};
  return both.size <= MAX_CLUSTER_SIZE && density(&both) * MAX_DILUTION >= density(caller);
}

uint32_t *sprof_order_functions(const struct sprof_layout *layout) {
  SPROF_CLEANUP(sprof_chains_deinit) struct chains chains = sprof_chains_create(layout);
  SPROF_AUTO struct callers *callers = find_callers(layout);
  SPROF_AUTO SPROF_VECTOR(struct ranked) callees = {0};
  for (uint32_t node = 0; node < layout->nodes.count; node++)
    if (layout->nodes.items[node].count &&
        callers[node].most * MAIN_CALLER_PARTS > callers[node].all)
      sprof_push(&callees, {density(&chains.items[node]), node});
  sprof_sort(&callees, sprof_by_rank);
  sprof_foreach (callee, &callees) {
    uint32_t front = cluster_of(&chains, callers[callee->index].main);
    if (front != callee->index && fit_together(&chains.items[front], &chains.items[callee->index]))
      sprof_chains_append(&chains, front, callee->index);
  }
  return sprof_chains_emit(&chains, NO_NODE);
}
