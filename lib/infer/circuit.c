// Turns a function's graph into a circuit, in which blocks are arcs and every arc lies on a cycle
// through the entry.
#include <math.h>

#include "problem.h"

// A prior of 0 must not rule out what the evidence shows.
#define LEAST_PRIOR 1e-6

// The chance, per iteration, that the program ends inside an endless loop.
#define ENDLESS_EXIT_PRIOR 1e-3

enum way_out { NO_WAY_OUT, RETURNS, ENDS_ENDLESS_LOOP, MAY_LEAVE };

// An endless loop is a strongly connected part that nothing leads out of. It gets one way out that
// is free, and may be left at a price anywhere else. `covered` holds the blocks that reach an exit.
static void open_endless_loops(const struct graph *graph, const struct forest *reachable,
                               struct forest *covered, enum way_out *ways) {
  SPROF_AUTO SPROF_VECTOR(uint32_t) roots = {0};
  for (uint32_t i = 0; i < reachable->count; i++)
    if (!covered->found[reachable->order[i]]) {
      sprof_push(&roots, reachable->order[i]);
      sprof_flood(covered, graph, reachable->order[i], BACKWARD, NULL);
    }
  if (!roots.count)
    return;

  // No root reaches an earlier one. So one that reaches no later one either is in an endless loop.
  SPROF_AUTO struct forest leading = sprof_forest_create(graph);
  SPROF_AUTO struct forest inside = sprof_forest_create(graph);
  while (roots.count) {
    uint32_t root = roots.items[--roots.count], next = inside.count;
    if (leading.found[root])
      continue;
    sprof_flood(&leading, graph, root, BACKWARD, NULL);
    sprof_flood(&inside, graph, root, FORWARD, NULL);
    for (; next < inside.count; next++)
      ways[inside.order[next]] = MAY_LEAVE;
    ways[root] = ENDS_ENDLESS_LOOP;
  }
}

static enum way_out *find_ways_out(const struct sprof_flow *flow, const struct graph *graph,
                                   const struct forest *reachable) {
  enum way_out *ways = SPROF_NEW(enum way_out, graph->node_count);
  for (uint32_t block = 0; block < graph->node_count; block++)
    ways[block] = RETURNS;
  sprof_foreach (edge, &flow->edges)
    ways[edge->from] = flow->blocks.items[edge->from].may_leave ? MAY_LEAVE : NO_WAY_OUT;
  SPROF_AUTO struct forest returning = sprof_forest_create(graph);
  for (uint32_t block = 0; block < graph->node_count; block++)
    if (ways[block] == RETURNS)
      sprof_flood(&returning, graph, block, BACKWARD, NULL);
  open_endless_loops(graph, reachable, &returning, ways);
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
    if (arc->prior < LEAST_PRIOR)
      arc->prior = LEAST_PRIOR;
    if (!reachable[from])
      arc->kind = ARC_UNREACHABLE;
    else if (edge->unlikely)
      arc->kind = problem->usual[from] ? ARC_UNLIKELY : ARC_UNWINDING;
  }
}

static void add_way_out(struct problem *problem, uint32_t block, enum way_out way) {
  struct arc *arc = &problem->arcs[add_arc(&problem->circuit, 2 * block + 1, 0)];
  arc->prior = way == MAY_LEAVE ? LEAST_PRIOR : ENDLESS_EXIT_PRIOR;
  if (way == MAY_LEAVE)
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
  SPROF_CLEANUP(sprof_graph_deinit) struct graph graph;
  sprof_graph_init(&graph, blocks, flow->edges.count);
  sprof_foreach (edge, &flow->edges)
    add_arc(&graph, edge->from, edge->to);
  sprof_graph_index(&graph);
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
    if (reachable.found[block] && ways[block] != NO_WAY_OUT)
      add_way_out(problem, block, ways[block]);
  sprof_graph_index(&problem->circuit);
  normalize_priors(problem);
}
