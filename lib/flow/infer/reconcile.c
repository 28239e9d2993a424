// Finds balanced counts near the evidence: by propagation, and by minimum-cost flow where that
// leaves gaps or contradictions.
#include <math.h>

#include "problem.h"

static SPROF_PARAMETER(tie_share, "infer.tie-share", 1.0 / 256, 1e-6, 0.25,
                       "The share of the cost of changing a count that serves to break ties");

// Gives a count to each class without evidence that is the last such at one of its nodes. A class
// is settled once and a node is queued once, so this takes linear time. Tells whether all balance.
static bool propagate(struct problem *problem) {
  const struct graph *network = &problem->network;
  SPROF_AUTO uint32_t *unknowns = SPROF_NEW(uint32_t, network->node_count);
  SPROF_AUTO bool *settled = SPROF_NEW(bool, network->arc_count);
  for (uint32_t class = 0; class < network->arc_count; class ++) {
    problem->counts[class] = problem->classes[class].median;
    settled[class] = problem->classes[class].weight > 0;
  }
  SPROF_AUTO amount *surplus = sprof_surplus(network, problem->counts);
  SPROF_AUTO uint32_t *queue = SPROF_NEW(uint32_t, network->node_count);
  uint32_t queued = 0;
  for (uint32_t node = 0; node < network->node_count; node++) {
    foreach_step (step, network, node)
      unknowns[node] += !settled[*step / 2];
    if (unknowns[node] == 1)
      queue[queued++] = node;
  }

  for (uint32_t next = 0; next < queued; next++)
    foreach_step (step, network, queue[next]) {
      uint32_t class = *step / 2, node = queue[next], other = destination(network, *step);
      if (settled[class])
        continue;
      settled[class] = true;
      amount count = is_backward(*step) ? -surplus[node] : surplus[node];
      if (count > 0) {
        problem->counts[class] = count;
        surplus[other] += surplus[node];
        surplus[node] = 0;
      }
      if (--unknowns[other] == 1)
        queue[queued++] = other;
    }

  for (uint32_t node = 0; node < network->node_count; node++)
    if (surplus[node])
      return false;
  return true;
}

// Ties go as in pooling: rather lower a count than raise another, unless that one is 0. Of several
// to raise, take the one with the highest prior.
static struct price price_of(const struct class *class, double scale) {
  double raising = 1 + tie_share * ((class->median ? 2 : -1) - class->prior);
  double weight = class->weight;
  return (struct price){
      .center = class->median,
      .near_below = class->gap_below ? class->gap_below : class->median,
      .near_above = class->gap_above ? class->gap_above : UINT64_MAX,
      .down = unit_cost(scale * fmax(weight - 2 * class->outliers_below, tie_share * weight)),
      .up =
          unit_cost(scale * fmax(weight - 2 * class->outliers_above, tie_share * weight) * raising),
      .far = unit_cost(scale * weight * (1 + 2 * tie_share)),
  };
}

static bool overrules_evidence(const struct problem *problem) {
  const struct sprof_flow *flow = problem->flow;
  for (size_t block = 0; block < flow->blocks.count; block++)
    if (flow->blocks.items[block].has_count && problem->arcs[block].kind == ARC_PLAIN &&
        flow->blocks.items[block].count != count_of(problem, block))
      return true;
  return false;
}

// Sampling noise grows with the square root of a count, so a large count is cheaper to change than
// a small one. At those prices alone, one false 0 would wipe out a hot path; so a class counts as
// large if either its evidence or the first solution says so.
static void move_noise_to_large_counts(struct problem *problem, struct price *prices) {
  const struct graph *network = &problem->network;
  for (uint32_t index = 0; index < network->arc_count; index++) {
    const struct class *class = &problem->classes[index];
    double size = fmax((double)class->median, (double)problem->counts[index]);
    if (class->weight > 0)
      prices[index] = price_of(class, 1 / sqrt(size + 1));
  }
  sprof_rebalance(network, prices, problem->counts);
}

void sprof_reconcile(struct problem *problem) {
  if (propagate(problem))
    return;
  const struct graph *network = &problem->network;
  SPROF_AUTO struct price *prices = SPROF_NEW(struct price, network->arc_count);
  for (uint32_t class = 0; class < network->arc_count; class ++)
    prices[class] = problem->classes[class].weight > 0
                        ? price_of(&problem->classes[class], 1)
                        : plain_price(problem->counts[class], unit_cost(0));
  enum balance result = sprof_balance(network, prices, problem->counts);
  if (result == UNBALANCED)
    sprof_balance_by_force(network, problem->counts);
  else if (result == CHEAPEST && overrules_evidence(problem))
    move_noise_to_large_counts(problem, prices);
}
