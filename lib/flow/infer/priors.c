// Gives the counts that the evidence leaves open their most likely values: those of random walks
// that follow the priors, given how many walks start and end at each node next to a known arc.
#include <math.h>
#include <string.h>

#include "markov_chain.h"
#include "problem.h"

// Fitting is exact at once in a region with one way in or one way out, and converges in others.
// What it leaves undone goes the way of rounding errors, so the limit costs only likelihood.
static SPROF_PARAMETER(fitting_rounds, "infer.fitting-rounds", 24, 1, 1000,
                       "The most rounds in which open counts are fitted to their neighbours");
static SPROF_PARAMETER(fitting_tolerance, "infer.fitting-tolerance", 1e-4, 0, 1,
                       "The relative change at which that fitting stops");

// An idle class can rise only on a cycle that goes along open classes, or against those that have
// something to give. Where there is none, the others have taken all that there is.
static void determine_blocked_classes(struct problem *problem) {
  const struct graph *network = &problem->network;
  SPROF_CLEANUP(sprof_graph_deinit) struct graph changes;
  sprof_graph_init(&changes, network->node_count, 2 * (size_t)network->arc_count);
  for (uint32_t class = 0; class < network->arc_count; class ++) {
    if (problem->classes[class].determined)
      continue;
    add_arc(&changes, tail_of(network, class), head_of(network, class));
    if (problem->counts[class])
      add_arc(&changes, head_of(network, class), tail_of(network, class));
  }
  sprof_graph_index(&changes);
  SPROF_AUTO uint32_t *part_of = sprof_strong_components(&changes);
  for (uint32_t class = 0; class < network->arc_count; class ++)
    if (part_of[tail_of(network, class)] != part_of[head_of(network, class)])
      problem->classes[class].determined = true;
}

// Whatever lies only on paths through a determined 0 is one too.
static void determine_dead_classes(struct problem *problem) {
  const struct graph *circuit = &problem->circuit;
  SPROF_AUTO bool *closed = SPROF_NEW(bool, circuit->arc_count);
  for (uint32_t arc = 0; arc < circuit->arc_count; arc++)
    closed[arc] = problem->classes[problem->arcs[arc].class].determined && !count_of(problem, arc);
  SPROF_AUTO struct forest entered = sprof_forest_create(circuit);
  SPROF_AUTO struct forest left = sprof_forest_create(circuit);
  // An island has counts although nothing leads to it yet.
  for (uint32_t arc = 0; arc < circuit->arc_count; arc++)
    if (!arc || count_of(problem, arc)) {
      sprof_flood(&entered, circuit, tail_of(circuit, arc), FORWARD, closed);
      sprof_flood(&left, circuit, tail_of(circuit, arc), BACKWARD, closed);
    }
  for (uint32_t arc = 0; arc < circuit->arc_count; arc++)
    if (!entered.found[tail_of(circuit, arc)] || !left.found[head_of(circuit, arc)])
      problem->classes[problem->arcs[arc].class].determined = true;
}

// A count can change only along a cycle of open classes. Tells whether any class stays open.
static bool determine_bridges(struct problem *problem) {
  const struct graph *network = &problem->network;
  SPROF_AUTO bool *closed = SPROF_NEW(bool, network->arc_count);
  for (uint32_t class = 0; class < network->arc_count; class ++)
    closed[class] = problem->classes[class].determined;
  SPROF_AUTO uint64_t *labels = sprof_label_cycles(network, closed);
  bool any_open = false;
  for (uint32_t class = 0; class < network->arc_count; class ++) {
    problem->classes[class].determined = !labels[class];
    any_open |= labels[class] != 0;
  }
  return any_open;
}

// All by node of the circuit, but for `chances`, which is by arc and 0 for a determined one.
struct walks {
  double *chances, *endings;
  double *starts, *ends; // what determined arcs bring and take away
  // An open arc's count is its chance, times the tail's `visits` and the head's `expected_reward`.
  double *visits, *expected_reward;
};

static struct walks describe_walks(const struct problem *problem) {
  const struct graph *circuit = &problem->circuit;
  size_t nodes = circuit->node_count;
  double *memory = SPROF_NEW(double, 5 * nodes + circuit->arc_count);
  struct walks walks = {.chances = memory};
  walks.endings = memory + circuit->arc_count;
  walks.starts = walks.endings + nodes;
  walks.ends = walks.starts + nodes;
  walks.visits = walks.ends + nodes;
  walks.expected_reward = walks.visits + nodes;

  // An arc that is known not to run passes its chance on to the others.
  SPROF_AUTO double *sums = SPROF_NEW(double, nodes);
  for (uint32_t arc = 0; arc < circuit->arc_count; arc++) {
    uint32_t tail = tail_of(circuit, arc);
    double prior = problem->arcs[arc].prior, count = (double)count_of(problem, arc);
    if (!problem->classes[problem->arcs[arc].class].determined) {
      walks.chances[arc] = prior;
      sums[tail] += prior;
    } else if (count > 0) {
      walks.endings[tail] += prior;
      sums[tail] += prior;
      walks.ends[tail] += count;
      walks.starts[head_of(circuit, arc)] += count;
    }
  }
  for (uint32_t arc = 0; arc < circuit->arc_count; arc++)
    if (walks.chances[arc] > 0)
      walks.chances[arc] /= sums[tail_of(circuit, arc)];
  for (size_t node = 0; node < nodes; node++)
    walks.endings[node] = sums[node] > 0 ? walks.endings[node] / sums[node] : 1;
  return walks;
}

static double quotient(double dividend, double divisor) {
  return divisor > 0 ? dividend / divisor : 0;
}

// Iterative proportional fitting: scales the starts and the ends in turn, until both are right.
static void fit(struct walks *walks, const struct markov_chain *chain, size_t nodes) {
  SPROF_AUTO double *rewards = SPROF_NEW(double, nodes);
  for (size_t node = 0; node < nodes; node++)
    rewards[node] = walks->ends[node] > 0 ? walks->endings[node] : 0;
  bool fits = false;
  for (unsigned round = 0; round < fitting_rounds && !fits; round++) {
    memcpy(walks->expected_reward, rewards, nodes * sizeof *rewards);
    sprof_markov_chain_rewards(chain, walks->expected_reward);
    for (size_t node = 0; node < nodes; node++)
      walks->visits[node] = quotient(walks->starts[node], walks->expected_reward[node]);
    sprof_markov_chain_visits(chain, walks->visits);
    fits = true;
    for (size_t node = 0; node < nodes; node++) {
      double reward = quotient(walks->ends[node], walks->visits[node]);
      fits &= fabs(reward - rewards[node]) <= fitting_tolerance * reward;
      rewards[node] = reward;
    }
  }
}

// Rounds the expected counts so that they balance, with the errors going to the large ones.
static void adopt(struct problem *problem, const struct walks *walks) {
  const struct graph *circuit = &problem->circuit, *network = &problem->network;
  SPROF_AUTO struct price *prices = SPROF_NEW(struct price, network->arc_count);
  for (uint32_t arc = 0; arc < circuit->arc_count; arc++) {
    uint32_t class = problem->arcs[arc].class;
    if (problem->classes[class].determined) {
      prices[class] = (struct price){.center = problem->counts[class], .fixed = true};
      continue;
    }
    double expected = walks->visits[tail_of(circuit, arc)] * walks->chances[arc] *
                      walks->expected_reward[head_of(circuit, arc)];
    if (!isfinite(expected))
      expected = (double)problem->counts[class];
    expected = fmin(expected, (double)SPROF_FLOW_MAX_COUNT);
    prices[class] = plain_price(llround(expected), unit_cost(1 / sqrt(expected + 1)));
  }
  sprof_rebalance(network, prices, problem->counts);
}

void sprof_follow_priors(struct problem *problem) {
  bool any_open = false;
  for (uint32_t class = 0; class < problem->network.arc_count; class ++) {
    problem->classes[class].determined = problem->classes[class].weight > 0;
    any_open |= !problem->classes[class].determined;
  }
  if (!any_open || !determine_bridges(problem))
    return;
  determine_blocked_classes(problem);
  determine_dead_classes(problem);
  if (!determine_bridges(problem))
    return;

  SPROF_AUTO struct walks walks = describe_walks(problem);
  struct markov_chain *chain =
      sprof_markov_chain_create(&problem->circuit, walks.chances, walks.endings);
  if (!chain)
    return;
  fit(&walks, chain, problem->circuit.node_count);
  sprof_markov_chain_destroy(chain);
  adopt(problem, &walks);
}
