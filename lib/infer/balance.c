// Successive shortest paths. Each search starts at one node with a surplus and stops at the nearest
// one with a lack, so it stays as local as the contradiction that it mends.
#include "balance.h"

#include <stdlib.h>

#include "sprof/heap.h"

// The work allowed, in steps looked at: first for the cheapest counts, then again for cheap ones.
enum { BASE_BUDGET = 1 << 20, BUDGET_PER_ARC = 32 };

#define BLOCKED INT64_MAX
#define UNLIMITED ((amount)1 << 120)
#define NO_NODE UINT32_MAX

struct node {
  int64_t potential; // keeps every cost, less the fall in potential along its step, from below 0
  int64_t distance;
  uint32_t via;
  uint32_t search; // the last one that set `distance` and `via`
};

struct solver {
  const struct graph *graph;
  const struct price *prices;
  amount *counts, *surplus;
  int64_t *costs; // by step: of the next unit, or BLOCKED
  struct node *nodes;
  struct sprof_heap heap;
  SPROF_VECTOR(uint32_t) settled;
  uint32_t search;
  int64_t budget;
  // Takes no credit for undoing an earlier change. That needs no potentials, whose upkeep is what
  // spreads a search over a large graph.
  bool greedy;
};

// So many units can take a step at one cost each.
struct offer {
  int64_t cost;
  amount units;
};

static amount least(amount a, amount b) {
  return a < b ? a : b;
}

static struct offer offer_for(const struct solver *solver, uint32_t step) {
  const struct price *price = &solver->prices[step / 2];
  amount count = solver->counts[step / 2];
  bool falls = is_backward(step);
  amount room = falls ? count - price->needed : UNLIMITED;
  if (price->fixed || !room)
    return (struct offer){BLOCKED, 0};

  amount past = falls ? price->center - count : count - price->center;
  amount behind = falls ? price->near_above : price->near_below;
  amount ahead = falls ? price->near_below : price->near_above;
  if (past < -behind)
    return (struct offer){-price->far, -behind - past};
  if (past < 0)
    return (struct offer){falls ? -price->up : -price->down, -past};
  if (past < ahead)
    return (struct offer){falls ? price->down : price->up, least(room, ahead - past)};
  return (struct offer){price->far, room};
}

static void update_costs(struct solver *solver, uint32_t arc) {
  for (uint32_t step = 2 * arc; step <= 2 * arc + 1; step++) {
    int64_t cost = offer_for(solver, step).cost;
    solver->costs[step] = solver->greedy && cost < 1 ? 1 : cost;
  }
}

static void reach(struct solver *solver, uint32_t index, int64_t distance, uint32_t via) {
  struct node *node = &solver->nodes[index];
  if (node->search == solver->search && node->distance <= distance)
    return;
  *node = (struct node){node->potential, distance, via, solver->search};
  sprof_heap_push(&solver->heap, distance, index);
}

static void settle(struct solver *solver, uint32_t index) {
  const struct graph *graph = solver->graph;
  int64_t base = solver->nodes[index].distance + solver->nodes[index].potential;
  sprof_push(&solver->settled, index);
  solver->budget -= graph->first[index + 1] - graph->first[index];
  foreach_step (step, graph, index)
    if (solver->costs[*step] != BLOCKED) {
      uint32_t next = destination(graph, *step);
      reach(solver, next, base + solver->costs[*step] - solver->nodes[next].potential, *step);
    }
}

// Dijkstra's search for the nearest node with a lack. NO_NODE if there is none.
static uint32_t find_lack(struct solver *solver, uint32_t source) {
  solver->search++;
  solver->heap.count = solver->settled.count = 0;
  reach(solver, source, 0, NO_STEP);
  while (solver->heap.count) {
    struct sprof_heap_item nearest = sprof_heap_pop(&solver->heap);
    if (nearest.key > solver->nodes[nearest.value].distance)
      continue;
    if (solver->surplus[nearest.value] < 0)
      return nearest.value;
    settle(solver, nearest.value);
  }
  return NO_NODE;
}

static void send(struct solver *solver, uint32_t source, uint32_t sink) {
  const uint32_t *origin = solver->graph->origin;
  const struct node *nodes = solver->nodes;
  amount units = least(solver->surplus[source], -solver->surplus[sink]);
  for (uint32_t step = nodes[sink].via; step != NO_STEP; step = nodes[origin[step]].via)
    units = least(units, offer_for(solver, step).units);
  for (uint32_t step = nodes[sink].via; step != NO_STEP; step = nodes[origin[step]].via) {
    solver->counts[step / 2] += is_backward(step) ? -units : units;
    update_costs(solver, step / 2);
  }
  solver->surplus[source] -= units;
  solver->surplus[sink] += units;
}

static bool drain(struct solver *solver, uint32_t source) {
  while (solver->surplus[source] > 0) {
    uint32_t sink = solver->budget > 0 ? find_lack(solver, source) : NO_NODE;
    if (sink == NO_NODE)
      return false;
    if (!solver->greedy)
      sprof_foreach (index, &solver->settled)
        solver->nodes[*index].potential +=
            solver->nodes[*index].distance - solver->nodes[sink].distance;
    send(solver, source, sink);
  }
  return true;
}

static bool drain_all(struct solver *solver, bool greedy) {
  const struct graph *graph = solver->graph;
  solver->greedy = greedy;
  solver->budget = BASE_BUDGET + (int64_t)BUDGET_PER_ARC * graph->arc_count;
  for (uint32_t node = 0; node < graph->node_count; node++)
    solver->nodes[node].potential = 0;
  for (uint32_t arc = 0; arc < graph->arc_count; arc++)
    update_costs(solver, arc);
  // A search runs through all mended parts next to it. Taking the nodes at halving strides keeps
  // those parts short, where taking them in order would have one part grow all the time.
  for (uint32_t stride = UINT32_C(1) << (31 - __builtin_clz(graph->node_count)); stride;
       stride /= 2)
    for (uint32_t node = stride - 1; node < graph->node_count; node += 2 * stride)
      if (!drain(solver, node))
        return false;
  return true;
}

amount *sprof_surplus(const struct graph *graph, const amount *counts) {
  amount *surplus = SPROF_NEW(amount, graph->node_count);
  for (uint32_t arc = 0; arc < graph->arc_count; arc++) {
    surplus[tail_of(graph, arc)] -= counts[arc];
    surplus[head_of(graph, arc)] += counts[arc];
  }
  return surplus;
}

bool sprof_balance(const struct graph *graph, const struct price *prices, amount *counts) {
  for (uint32_t arc = 0; arc < graph->arc_count; arc++)
    counts[arc] = prices[arc].center;
  SPROF_AUTO amount *surplus = sprof_surplus(graph, counts);
  SPROF_AUTO int64_t *costs = SPROF_NEW(int64_t, 2 * (size_t)graph->arc_count);
  SPROF_AUTO struct node *nodes = SPROF_NEW(struct node, graph->node_count);
  struct solver solver = {.graph = graph,
                          .prices = prices,
                          .counts = counts,
                          .surplus = surplus,
                          .costs = costs,
                          .nodes = nodes};
  bool balanced = drain_all(&solver, false) || drain_all(&solver, true);
  free(solver.heap.items);
  free(solver.settled.items);
  return balanced;
}

// Moves every surplus (going BACKWARD from node 0) or every lack (going FORWARD) to node 0.
static void gather(const struct graph *graph, enum direction direction, amount *counts) {
  SPROF_AUTO amount *surplus = sprof_surplus(graph, counts);
  SPROF_AUTO struct forest tree = sprof_forest_create(graph);
  sprof_flood(&tree, graph, 0, direction, NULL);
  for (uint32_t i = tree.count; --i;) {
    uint32_t node = tree.order[i], via = tree.via[node];
    amount units = direction == BACKWARD ? surplus[node] : -surplus[node];
    if (units > 0) {
      counts[via / 2] += units;
      surplus[graph->origin[via]] += surplus[node];
    }
  }
}

void sprof_balance_by_force(const struct graph *graph, amount *counts) {
  gather(graph, BACKWARD, counts);
  gather(graph, FORWARD, counts);
}
