// Successive shortest paths, many at a time. A round grows one forest of shortest paths, from all
// nodes with a surplus or from all with a lack, and moves everything it can along the forest. Each
// round lessens the sum of the surpluses, and most of them are mended in the first few.
#include "balance.h"

#include <stdlib.h>
#include <string.h>

#include "support/heap.h"
#include "support/parameter.h"

static SPROF_PARAMETER(base_budget, "infer.flow-budget", 1 << 20, 0, 1e12,
                       "The steps that the solver may look at: first for the cheapest counts, then "
                       "again for cheap ones");
static SPROF_PARAMETER(budget_per_arc, "infer.flow-budget-per-arc", 24, 0, 1e6,
                       "What each arc adds to that");

#define BLOCKED INT64_MAX
#define UNREACHED INT64_MAX
#define UNLIMITED ((amount)1 << 120)

struct node {
  int64_t potential; // no step costs less than the rise in potential along it
  int64_t distance;
  uint32_t via; // the step from its parent in the forest
};

struct solver {
  const struct graph *graph;
  const struct price *prices;
  amount *counts, *surplus;
  int64_t *costs; // by step: of the next unit, or BLOCKED
  struct node *nodes;
  struct sprof_heap heap;
  SPROF_VECTOR(uint32_t) settled;
  // 1 if this round's roots have a surplus and units flow away from them; -1 if they have a lack.
  int sign;
  // Moves as many units as a step can take, and not only those that it takes at its present cost.
  bool greedy;
  amount narrowest; // if greedy, steps with less room would only waste a round
  int64_t budget;
};

// So many units can take a step at one cost each.
struct offer {
  int64_t cost;
  amount units;
};

static amount least(amount a, amount b) {
  return a < b ? a : b;
}

static amount room_for(const struct solver *solver, uint32_t step) {
  const struct price *price = &solver->prices[step / 2];
  if (price->fixed)
    return 0;
  return is_backward(step) ? solver->counts[step / 2] - price->needed : UNLIMITED;
}

static struct offer offer_for(const struct solver *solver, uint32_t step) {
  const struct price *price = &solver->prices[step / 2];
  amount count = solver->counts[step / 2];
  bool falls = is_backward(step);
  amount room = room_for(solver, step);
  if (!room)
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
  for (uint32_t step = 2 * arc; step <= 2 * arc + 1; step++)
    solver->costs[step] = offer_for(solver, step).cost;
}

// The step that units take where the forest grew by `step`.
static uint32_t taken(const struct solver *solver, uint32_t step) {
  return step ^ (solver->sign < 0);
}

// What a node would have from the roots; negative for a root.
static amount demand(const struct solver *solver, uint32_t node) {
  return solver->sign < 0 ? solver->surplus[node] : -solver->surplus[node];
}

static void settle(struct solver *solver, uint32_t index) {
  const struct node *node = &solver->nodes[index];
  sprof_push(&solver->settled, index);
  foreach_step (step, solver->graph, index) {
    solver->budget--;
    int64_t cost = solver->costs[taken(solver, *step)];
    if (cost == BLOCKED ||
        (solver->greedy && room_for(solver, taken(solver, *step)) < solver->narrowest))
      continue;
    uint32_t next = destination(solver->graph, *step);
    struct node *neighbour = &solver->nodes[next];
    cost += solver->sign * (node->potential - neighbour->potential);
    int64_t distance = node->distance + (cost > 0 ? cost : 0); // negative only if greedy
    if (distance < neighbour->distance) {
      neighbour->distance = distance;
      neighbour->via = *step;
      sprof_heap_push(&solver->heap, distance, next);
    }
  }
}

// Dijkstra's search, until it has found every node with a demand. Tells whether there is any.
static bool grow_forest(struct solver *solver) {
  uint32_t node_count = solver->graph->node_count, wanted = 0;
  amount total = 0;
  solver->heap.count = solver->settled.count = 0;
  solver->budget -= 1 + node_count / 4;
  for (uint32_t node = 0; node < node_count; node++) {
    solver->nodes[node].distance = demand(solver, node) < 0 ? 0 : UNREACHED;
    solver->nodes[node].via = NO_STEP;
    if (demand(solver, node) > 0) {
      wanted++;
      total += demand(solver, node);
    }
  }
  if (!wanted)
    return false;
  solver->narrowest = solver->greedy ? total / wanted / 4 : 0;
  for (uint32_t node = 0; node < node_count; node++)
    if (demand(solver, node) < 0)
      settle(solver, node);
  while (wanted && solver->heap.count) {
    struct sprof_heap_item nearest = sprof_heap_pop(&solver->heap);
    if (nearest.key == solver->nodes[nearest.value].distance) {
      wanted -= demand(solver, nearest.value) > 0;
      settle(solver, nearest.value);
    }
  }
  return true;
}

// From the leaves to the roots, each node passes its demand on to its parent.
static void move_along_forest(struct solver *solver) {
  int64_t radius = solver->nodes[solver->settled.items[solver->settled.count - 1]].distance;
  for (size_t i = solver->settled.count; i--;) {
    uint32_t index = solver->settled.items[i];
    struct node *node = &solver->nodes[index];
    node->potential += solver->sign * (node->distance - radius);
    if (node->via == NO_STEP || demand(solver, index) <= 0)
      continue;
    uint32_t step = taken(solver, node->via);
    amount units = least(demand(solver, index),
                         solver->greedy ? room_for(solver, step) : offer_for(solver, step).units);
    solver->counts[step / 2] += is_backward(step) ? -units : units;
    solver->surplus[solver->graph->origin[step]] -= units;
    solver->surplus[destination(solver->graph, step)] += units;
    update_costs(solver, step / 2);
  }
}

static bool run_rounds(struct solver *solver, bool greedy) {
  solver->greedy = greedy;
  solver->budget = (int64_t)(base_budget + budget_per_arc * solver->graph->arc_count);
  for (solver->sign = 1; grow_forest(solver); solver->sign = -solver->sign) {
    if (solver->budget < 0)
      return false;
    move_along_forest(solver);
  }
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

enum balance sprof_balance(const struct graph *graph, const struct price *prices, amount *counts) {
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
  for (uint32_t arc = 0; arc < graph->arc_count; arc++)
    update_costs(&solver, arc);
  enum balance result = CHEAPEST;
  if (!run_rounds(&solver, false))
    result = run_rounds(&solver, true) ? CHEAP : UNBALANCED;
  free(solver.heap.items);
  free(solver.settled.items);
  return result;
}

void sprof_rebalance(const struct graph *graph, const struct price *prices, amount *counts) {
  SPROF_AUTO amount *trial = SPROF_NEW(amount, graph->arc_count);
  if (sprof_balance(graph, prices, trial) != UNBALANCED)
    memcpy(counts, trial, graph->arc_count * sizeof *counts);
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
