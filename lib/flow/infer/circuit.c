// Turns a function's graph into a circuit, in which blocks are arcs and every arc lies on a cycle
// through the entry.
#include <math.h>

#include "problem.h"

static SPROF_PARAMETER(
    least_prior, "infer.least-prior", 1e-6, 1e-9, 0.1,
    "The least probability of an edge. A prior of 0 must not rule out what the evidence shows");
static SPROF_PARAMETER(endless_exit_prior, "infer.endless-exit-prior", 1e-3, 1e-9, 1,
                       "The chance, per iteration, that the program ends inside an endless loop");

enum way_out { NO_WAY_OUT, FREE_WAY_OUT, PRICED_WAY_OUT };

// A strongly connected part that no edge leads out of is an exit or an endless loop. Such a loop
// gets one way out that is free, at its first block, and may be left at a price anywhere else.
static enum way_out *find_ways_out(const struct sprof_flow *flow, const struct graph *graph,
                                   const struct forest *reachable) {
  SPROF_AUTO uint32_t *part_of = sprof_strong_components(graph);
  SPROF_AUTO struct {
    bool leads_out, entered;
  } *parts = sprof_allocate(graph->node_count, sizeof *parts);
  sprof_foreach (edge, &flow->edges)
    parts[part_of[edge->from]].leads_out |= part_of[edge->from] != part_of[edge->to];

  enum way_out *ways = SPROF_NEW(enum way_out, graph->node_count);
  for (uint32_t i = 0; i < reachable->count; i++) {
    uint32_t block = reachable->order[i], part = part_of[block];
    if (parts[part].leads_out)
      ways[block] = flow->blocks.items[block].may_leave ? PRICED_WAY_OUT : NO_WAY_OUT;
    else
      ways[block] = parts[part].entered ? PRICED_WAY_OUT : FREE_WAY_OUT;
    parts[part].entered = true;
  }
  return ways;
}

static void find_usual_blocks(struct problem *problem, const struct graph *graph) {
  SPROF_AUTO bool *unlikely = SPROF_NEW(bool, graph->arc_count);
  for (uint32_t edge = 0; edge < graph->arc_count; edge++)
    unlikely[edge] = problem->flow->edges.items[edge].unlikely;
  SPROF_AUTO struct forest usual = sprof_forest_create(graph);
  sprof_flood(&usual, graph, 0, FORWARD, unlikely);
  problem->usual = SPROF_NEW(bool, graph->node_count);
  for (uint32_t i = 0; i < usual.count; i++)
    problem->usual[usual.order[i]] = true;
}

static double stated_prior(const struct sprof_flow_edge *edge) {
  return isfinite(edge->prior) && edge->prior > 0 ? edge->prior : 0;
}

static void add_edges(struct problem *problem, const bool *reachable) {
  const struct sprof_flow *flow = problem->flow;
  SPROF_AUTO double *largest = SPROF_NEW(double, flow->blocks.count);
  sprof_foreach (edge, &flow->edges)
    if (stated_prior(edge) > largest[edge->from])
      largest[edge->from] = stated_prior(edge);
  sprof_foreach (edge, &flow->edges) {
    uint32_t from = edge->from, tail = 2 * from + 1;
    struct arc *arc =
        &problem->arcs[add_arc(&problem->circuit, tail, reachable[from] ? 2 * edge->to : tail)];
    arc->prior = largest[from] > 0 ? stated_prior(edge) / largest[from] : 1;
    if (arc->prior < least_prior)
      arc->prior = least_prior;
    if (!reachable[from])
      arc->kind = ARC_UNREACHABLE;
    else if (edge->unlikely)
      arc->kind = problem->usual[from] ? ARC_UNLIKELY : ARC_UNWINDING;
  }
}

static void add_way_out(struct problem *problem, uint32_t block, enum way_out way) {
  struct arc *arc = &problem->arcs[add_arc(&problem->circuit, 2 * block + 1, 0)];
  arc->prior = way == PRICED_WAY_OUT ? least_prior : endless_exit_prior;
  if (way == PRICED_WAY_OUT)
    arc->kind = problem->usual[block] ? ARC_UNLIKELY : ARC_UNWINDING;
}

static void normalize_priors(struct problem *problem) {
  const struct graph *circuit = &problem->circuit;
  SPROF_AUTO double *sums = SPROF_NEW(double, circuit->node_count);
  for (uint32_t arc = 0; arc < circuit->arc_count; arc++)
    sums[tail_of(circuit, arc)] += problem->arcs[arc].prior;
  for (uint32_t arc = 0; arc < circuit->arc_count; arc++)
    problem->arcs[arc].prior /= sums[tail_of(circuit, arc)];
}

void sprof_build_circuit(struct problem *problem) {
  const struct sprof_flow *flow = problem->flow;
  size_t blocks = flow->blocks.count, arc_limit = 2 * blocks + flow->edges.count;
  SPROF_CLEANUP(sprof_graph_deinit) struct graph graph = sprof_graph_of(blocks, &flow->edges);
  SPROF_AUTO struct forest reachable = sprof_forest_create(&graph);
  sprof_flood(&reachable, &graph, 0, FORWARD, NULL);
  SPROF_AUTO enum way_out *ways = find_ways_out(flow, &graph, &reachable);
  find_usual_blocks(problem, &graph);

  sprof_graph_init(&problem->circuit, 2 * blocks, arc_limit);
  problem->arcs = SPROF_NEW(struct arc, arc_limit);
  for (uint32_t block = 0; block < blocks; block++) {
    add_arc(&problem->circuit, 2 * block, 2 * block + reachable.found[block]);
    problem->arcs[block] =
        (struct arc){.kind = reachable.found[block] ? ARC_PLAIN : ARC_UNREACHABLE, .prior = 1};
  }
  add_edges(problem, reachable.found);
  for (uint32_t block = 0; block < blocks; block++)
    if (ways[block] != NO_WAY_OUT)
      add_way_out(problem, block, ways[block]);
  sprof_graph_index(&problem->circuit);
  normalize_priors(problem);
}
