// A loop can balance with nothing entering it, as when every burst began inside: an island, which
// profi calls an isolated component. This leads one execution to each, and to each block that was
// seen to run but was outvoted.
#include "problem.h"
#include "support/heap.h"

static SPROF_PARAMETER(determined_cost, "infer.determined-cost", 64, 0, 1024,
                       "In 1024ths of a vote, what it costs to join an island through a count that "
                       "follows from others");

static bool must_be_reached(const struct problem *problem, uint32_t arc) {
  return count_of(problem, arc) || problem->classes[problem->arcs[arc].class].ran;
}

// Tells whether any island remains, after clearing those that rest on no evidence, such as a loop
// whose share of the entries was rounded to 0.
static bool find_islands(struct problem *problem) {
  const struct graph *circuit = &problem->circuit;
  size_t blocks = problem->flow->blocks.count;
  SPROF_AUTO bool *idle = SPROF_NEW(bool, circuit->arc_count);
  for (uint32_t arc = 0; arc < circuit->arc_count; arc++)
    idle[arc] = !count_of(problem, arc);
  SPROF_AUTO struct forest reached = sprof_forest_create(circuit);
  sprof_flood(&reached, circuit, 0, FORWARD, idle);
  uint32_t connected = reached.count;
  for (uint32_t block = 0; block < blocks; block++) {
    const struct class *class = &problem->classes[problem->arcs[block].class];
    if (class->ran || (class->observed && !idle[block]))
      sprof_flood(&reached, circuit, head_of(circuit, block), FORWARD, idle);
  }
  for (uint32_t arc = 0; arc < circuit->arc_count; arc++)
    if (!reached.found[head_of(circuit, arc)])
      problem->counts[problem->arcs[arc].class] = 0;
  return reached.count > connected;
}

// Of changing a class by one. Evidence decides; without it, a class that is open and likely is the
// cheapest.
static int64_t change_cost(const struct class *class) {
  return unit_cost(class->weight + (determined_cost * class->determined + 2 - class->prior) / 1024);
}

// By node, the last step of the cheapest path from the entry. Arcs that run already are free.
static uint32_t *find_cheapest_paths(const struct problem *problem) {
  const struct graph *circuit = &problem->circuit;
  uint32_t *via = SPROF_NEW(uint32_t, circuit->node_count);
  SPROF_AUTO bool *settled = SPROF_NEW(bool, circuit->node_count);
  SPROF_AUTO struct sprof_heap heap = {0};
  via[0] = NO_STEP;
  settled[0] = true;
  sprof_heap_push(&heap, 0, 0); // the step through the entry block
  while (heap.count) {
    struct sprof_heap_item nearest = sprof_heap_pop(&heap);
    uint32_t node = destination(circuit, nearest.value);
    if (settled[node])
      continue;
    settled[node] = true;
    via[node] = nearest.value;
    foreach_step (step, circuit, node) {
      uint32_t arc = *step / 2;
      if (is_backward(*step))
        continue;
      // A long class is paid for at each of its arcs, which the shift keeps from overflowing.
      int64_t cost = change_cost(&problem->classes[problem->arcs[arc].class]) >> 16;
      sprof_heap_push(&heap, nearest.key + (must_be_reached(problem, arc) ? 0 : cost), *step);
    }
  }
  return via;
}

// Demands a count of every idle arc on those paths, and balances again. That may divert flow from
// other paths and so make new islands, unless `keep_paths` demands the arcs that run already, too.
static void join(struct problem *problem, bool keep_paths) {
  const struct graph *circuit = &problem->circuit, *network = &problem->network;
  SPROF_AUTO struct price *prices = SPROF_NEW(struct price, network->arc_count);
  for (uint32_t class = 0; class < network->arc_count; class ++)
    prices[class] = plain_price(problem->counts[class], change_cost(&problem->classes[class]));

  SPROF_AUTO uint32_t *via = find_cheapest_paths(problem);
  for (uint32_t block = 0; block < problem->flow->blocks.count; block++) {
    if (!must_be_reached(problem, block))
      continue;
    for (uint32_t node = head_of(circuit, block); via[node] != NO_STEP;) {
      uint32_t step = via[node], class = problem->arcs[step / 2].class;
      struct price *price = &prices[class];
      price->needed |= keep_paths || !price->center || problem->classes[class].ran;
      price->center += !price->center;
      via[node] = NO_STEP;
      node = circuit->origin[step];
    }
  }
  if (sprof_balance(network, prices, problem->counts) == UNBALANCED)
    sprof_balance_by_force(network, problem->counts);
}

void sprof_join_islands(struct problem *problem) {
  if (!find_islands(problem))
    return;
  join(problem, false);
  if (find_islands(problem))
    join(problem, true);
}
