// What the steps of inference share (docs/inference.md).
#ifndef SPROF_FLOW_INFER_PROBLEM_H
#define SPROF_FLOW_INFER_PROBLEM_H

#include "balance.h"
#include "flow/infer.h"
#include "support/parameter.h"

enum arc_kind {
  ARC_PLAIN,
  ARC_UNREACHABLE, // detached, as a self-loop
  ARC_UNLIKELY,    // a throw, a way out by `may_leave`, or the like
  ARC_UNWINDING,   // the same, in a place that only such arcs lead to
};

struct arc {
  enum arc_kind kind;
  uint32_t class;
  double prior; // positive; those from one node add up to 1
};

// Arcs that lie on the same cycles, and so have one count.
struct class {
  // The evidence, pooled. `weight` is in votes, and 0 if there is none.
  uint64_t median;
  double weight;
  // Outliers, which are far from the median: their weight, and how far away the nearest is.
  double outliers_below, outliers_above;
  uint64_t gap_below, gap_above;

  double prior;    // the least of its arcs'
  bool observed;   // some of the weight is from a block, and not from an unlikely arc
  bool ran;        // a block of high confidence has a positive count
  bool determined; // the count does not depend on priors
};

struct problem {
  struct sprof_flow *flow;

  // The function as a closed circuit. Arc b, from node 2b to node 2b + 1, is block b. The edges
  // follow in their order, and then the ways out, which lead back to node 0.
  struct graph circuit;
  struct arc *arcs;
  bool *usual; // by block: reached without an unlikely edge

  // The circuit with all arcs of a class but one contracted. Arc c is class c; node 0 stays.
  struct graph network;
  struct class *classes;
  amount *counts;
};

// Sets `circuit`, `arcs` and `usual`.
void sprof_build_circuit(struct problem *problem);

// Sets `network` and each arc's class, and allocates `classes` and `counts`.
void sprof_build_network(struct problem *problem);

// Fills in the evidence of `classes`.
void sprof_pool_evidence(struct problem *problem);

// Sets `counts` to the balanced ones that are nearest to the evidence.
void sprof_reconcile(struct problem *problem);

// Finds the classes that are `determined`, and has the others follow the priors.
void sprof_follow_priors(struct problem *problem);

// Makes every count, and every class that `ran`, reachable from the entry.
void sprof_join_islands(struct problem *problem);

static inline amount count_of(const struct problem *problem, size_t arc) {
  return problem->counts[problem->arcs[arc].class];
}

// The cost of changing a count by one, against evidence of this weight.
static inline int64_t unit_cost(double weight) {
  return 1 + (int64_t)(weight * 0x1p32);
}

#endif
