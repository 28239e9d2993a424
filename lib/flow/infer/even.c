// Replaces the odds of some branches with even ones, and keeps those of all others.
#include <math.h>
#include <string.h>

#include "flow/infer.h"
#include "flow/loops.h"
#include "markov_chain.h"
#include "support/parameter.h"

static SPROF_PARAMETER(idle_ending, "infer.idle-ending", 1e-3, 1e-9, 0.5,
                       "When odds are evened out, the chance of ending in a block that never ran, "
                       "and so may be part of an endless loop");

static struct sprof_nesting *find_loops(const struct sprof_flow *flow) {
  SPROF_AUTO struct sprof_arcs arcs = {0};
  sprof_foreach (edge, &flow->edges)
    sprof_push(&arcs, {edge->from, edge->to});
  return sprof_find_loops(flow->blocks.count, &arcs);
}

static bool leaves_loop(const struct sprof_nesting *nesting, const struct sprof_flow_edge *edge) {
  const struct sprof_nesting *from = &nesting[edge->from], *to = &nesting[edge->to];
  return to->depth < from->depth || (to->depth == from->depth && to->innermost != from->innermost);
}

// As a call to abort is.
static bool is_dead_end(const struct sprof_flow *flow, const struct graph *graph, uint32_t block) {
  return flow->blocks.items[block].may_leave && sprof_adjacency_degree(&graph->steps, block) == 1;
}

struct odds {
  double passed;        // the sum of the block's edges
  double pooled;        // the chance of those that are evened out
  unsigned ways, evens; // how many edges are not unlikely, and how many are evened out
};

static void find_chances(const struct sprof_flow *flow, const struct graph *graph,
                         const bool *is_open, double *chances, double *endings) {
  size_t blocks = flow->blocks.count;
  SPROF_AUTO struct sprof_nesting *nesting = find_loops(flow);
  SPROF_AUTO struct odds *odds = SPROF_NEW(struct odds, blocks);
  SPROF_AUTO bool *is_even = SPROF_NEW(bool, flow->edges.count);
  sprof_foreach (edge, &flow->edges) {
    odds[edge->from].passed += (double)edge->count;
    odds[edge->from].ways += !edge->unlikely;
  }
  for (size_t block = 0; block < blocks; block++) {
    double count = (double)flow->blocks.items[block].count;
    endings[block] = count > 0          ? fmax(count - odds[block].passed, 0) / count
                     : odds[block].ways ? idle_ending
                                        : 1;
  }
  for (size_t i = 0; i < flow->edges.count; i++) {
    const struct sprof_flow_edge *edge = &flow->edges.items[i];
    struct odds *from = &odds[edge->from];
    double count = (double)flow->blocks.items[edge->from].count;
    chances[i] = count > 0        ? (double)edge->count / count
                 : edge->unlikely ? 0
                                  : (1 - idle_ending) / from->ways;
    bool is_last_way = leaves_loop(nesting, edge) || is_dead_end(flow, graph, edge->to);
    is_even[i] = is_open[i] && !(is_last_way && chances[i] < 0.5);
    from->pooled += is_even[i] ? chances[i] : 0;
    from->evens += is_even[i];
  }
  for (size_t i = 0; i < flow->edges.count; i++) {
    const struct odds *from = &odds[flow->edges.items[i].from];
    chances[i] = is_even[i] ? from->pooled / from->evens : chances[i];
  }
}

bool sprof_flow_even_out(const struct sprof_flow *flow, const bool *is_open, double *counts) {
  SPROF_CLEANUP(sprof_graph_deinit)
  struct graph graph = sprof_graph_of(flow->blocks.count, &flow->edges);
  SPROF_AUTO double *chances = SPROF_NEW(double, flow->edges.count);
  SPROF_AUTO double *endings = SPROF_NEW(double, flow->blocks.count);
  find_chances(flow, &graph, is_open, chances, endings);
  struct markov_chain *chain = sprof_markov_chain_create(&graph, chances, endings);
  if (!chain)
    return false;
  memset(counts, 0, flow->blocks.count * sizeof *counts);
  counts[0] = (double)flow->blocks.items[0].count;
  sprof_markov_chain_visits(chain, counts);
  sprof_markov_chain_destroy(chain);
  return true;
}
