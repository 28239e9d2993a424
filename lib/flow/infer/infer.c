// The steps of inference, in order.
#include <stdlib.h>

#include "problem.h"

void sprof_flow_deinit(struct sprof_flow *flow) {
  free(flow->blocks.items);
  free(flow->edges.items);
}

static void problem_deinit(struct problem *problem) {
  sprof_graph_deinit(&problem->circuit);
  sprof_graph_deinit(&problem->network);
  free(problem->arcs);
  free(problem->usual);
  free(problem->classes);
  free(problem->counts);
}

static uint64_t result_of(const struct problem *problem, size_t arc) {
  amount count = count_of(problem, arc);
  return count > UINT64_MAX ? UINT64_MAX : (uint64_t)count;
}

// That nothing is thrown is a prior, so a handler's 0 is measured only by evidence of its own.
static bool is_measured(const struct problem *problem, size_t block) {
  const struct arc *arc = &problem->arcs[block];
  const struct class *class = &problem->classes[arc->class];
  return arc->kind == ARC_UNREACHABLE || class->observed ||
         (class->determined && (problem->usual[block] || count_of(problem, block)));
}

static void write_results(const struct problem *problem) {
  struct sprof_flow *flow = problem->flow;
  for (size_t block = 0; block < flow->blocks.count; block++) {
    flow->blocks.items[block].count = result_of(problem, block);
    flow->blocks.items[block].measured = is_measured(problem, block);
  }
  for (size_t edge = 0; edge < flow->edges.count; edge++)
    flow->edges.items[edge].count = result_of(problem, flow->blocks.count + edge);
}

void sprof_infer(struct sprof_flow *flow) {
  if (!flow->blocks.count)
    return;
  sprof_foreach (block, &flow->blocks)
    if (block->count > SPROF_FLOW_MAX_COUNT)
      block->count = SPROF_FLOW_MAX_COUNT;

  SPROF_CLEANUP(problem_deinit) struct problem problem = {.flow = flow};
  sprof_build_circuit(&problem);
  sprof_build_network(&problem);
  sprof_pool_evidence(&problem);
  sprof_reconcile(&problem);
  sprof_follow_priors(&problem);
  sprof_join_islands(&problem);
  write_results(&problem);
}
