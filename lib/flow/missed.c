#include "missed.h"

#include "graph.h"
#include "profile/unseen.h"

static double missed_at_branch(double runs, double prior, double grain, bool is_refined) {
  double missed = sprof_missed_count(runs, grain);
  return fmin(prior * runs, missed * (is_refined ? 0.5 : prior));
}

struct sprof_missed sprof_flow_missed(const struct sprof_flow *flow, const double *estimates,
                                      double grain, bool is_refined) {
  size_t blocks = flow->blocks.count;
  struct sprof_missed missed = {SPROF_NEW(double, 2 * blocks + flow->edges.count), NULL};
  missed.edges = missed.blocks + blocks;
  if (grain <= 0)
    return missed;
  double *estimated_inflow = missed.edges + flow->edges.count;
  SPROF_CLEANUP(sprof_graph_deinit) struct graph graph = sprof_graph_of(blocks, &flow->edges);
  SPROF_AUTO uint32_t *order = sprof_postorder(&graph);
  SPROF_AUTO bool *is_done = SPROF_NEW(bool, blocks);
  for (size_t i = blocks; i--;) {
    uint32_t block = order[i];
    double runs = (double)flow->blocks.items[block].count;
    is_done[block] = true;
    // The estimate knows what comes back around a loop.
    if (estimated_inflow[block] > 0)
      missed.blocks[block] *= fmax(estimates[block] / estimated_inflow[block], 1);
    foreach_step (step, &graph, block) {
      const struct sprof_flow_edge *edge = &flow->edges.items[*step / 2];
      if (is_backward(*step) || edge->count || edge->unlikely)
        continue;
      double count = runs > 0 ? missed_at_branch(runs, edge->prior, grain, is_refined)
                              : edge->prior * missed.blocks[block];
      missed.edges[*step / 2] = count;
      if (is_done[edge->to] || flow->blocks.items[edge->to].count)
        continue;
      missed.blocks[edge->to] += count;
      estimated_inflow[edge->to] += edge->prior * estimates[block];
    }
  }
  return missed;
}
