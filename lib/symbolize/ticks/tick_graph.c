// Each round deals the ticks of every block out to its edges, in proportion to their runs. An edge
// then runs `ticks / price` times. Prices start as costs, and each block in turn moves price
// between the edges into it and those out of it until as much leaves as arrives: that is coordinate
// descent on the dual of the likelihood, where what is moved is a Lagrange multiplier.
#include "tick_graph.h"

#include <math.h>
#include <stdlib.h>

#include "flow/loops.h"

// Flow that does not balance in the end is later taken for the count of a block without evidence.
// So the more ticks a function has, the more rounds it gets in each pass.
enum { PASSES = 4, LEAST_ROUNDS = 2, MOST_ROUNDS = 64 };

// After the first pass, no instruction counts for more than this many times the ticks that its
// block's runs explain. Time beyond that went to a cache miss or a mispredicted branch.
#define STALL 3

// Ticks that every edge is granted, so that no path becomes impossible; together they are at most
// this share of the real ones.
#define GRANT 0.1

struct load {
  double ticks, price;
};

// The edges of block b are links[starts[2b]...] for those in, and links[starts[2b + 1]...] out.
struct balancer {
  struct sprof_tick_graph *graph;
  struct load *loads;
  uint32_t *starts, *links;
  double *ticks; // by block
  double grant;
};

#define for_each_link(edge, balancer, side)                                                        \
  for (const uint32_t *edge = (balancer)->links + (balancer)->starts[side];                        \
       edge < (balancer)->links + (balancer)->starts[(side) + 1]; edge++)

static void link_edges(struct balancer *balancer) {
  const struct sprof_tick_graph *graph = balancer->graph;
  size_t sides = 2 * graph->blocks.count;
  balancer->starts = SPROF_NEW(uint32_t, sides + 2);
  balancer->links = SPROF_NEW(uint32_t, 2 * graph->edges.count);
  uint32_t *next = balancer->starts + 1;
  sprof_foreach (edge, &graph->edges) {
    if (edge->to != SPROF_OUTSIDE)
      next[2 * (size_t)edge->to + 1]++;
    if (edge->from != SPROF_OUTSIDE)
      next[2 * (size_t)edge->from + 2]++;
  }
  for (size_t i = 0; i < sides; i++)
    next[i + 1] += next[i];
  for (uint32_t i = 0; i < graph->edges.count; i++) {
    const struct sprof_tick_edge *edge = &graph->edges.items[i];
    if (edge->to != SPROF_OUTSIDE)
      balancer->links[next[2 * (size_t)edge->to]++] = i;
    if (edge->from != SPROF_OUTSIDE)
      balancer->links[next[2 * (size_t)edge->from + 1]++] = i;
  }
}

static double runs_on(const struct balancer *balancer, size_t side) {
  double runs = 0;
  for_each_link (edge, balancer, side)
    runs += balancer->graph->edges.items[*edge].runs;
  return runs;
}

static void deal_ticks(struct balancer *balancer) {
  struct sprof_tick_graph *graph = balancer->graph;
  for (size_t i = 0; i < graph->edges.count; i++)
    balancer->loads[i].ticks = balancer->grant;
  for (size_t side = 0; side < 2 * graph->blocks.count; side++) {
    double ticks_per_run = balancer->ticks[side / 2] / 2 / runs_on(balancer, side);
    for_each_link (edge, balancer, side)
      balancer->loads[*edge].ticks += ticks_per_run * graph->edges.items[*edge].runs;
  }
}

struct side {
  double runs, slope, least_price;
};

static struct side survey(const struct balancer *balancer, size_t side) {
  struct side result = {0, 0, INFINITY};
  for_each_link (edge, balancer, side) {
    const struct sprof_tick_edge *ends = &balancer->graph->edges.items[*edge];
    const struct load *load = &balancer->loads[*edge];
    if (ends->from == ends->to)
      continue;
    double runs = load->ticks / load->price;
    result.runs += runs;
    result.slope += runs / load->price;
    result.least_price = load->price < result.least_price ? load->price : result.least_price;
  }
  return result;
}

// One step of Newton's method on the inverse of the runs, which is exact for one edge a side. It
// stops short of making any edge free.
static void even_out(struct balancer *balancer, size_t block) {
  const double reach = 0.9;
  struct side in = survey(balancer, 2 * block), out = survey(balancer, 2 * block + 1);
  if (in.runs <= 0 || out.runs <= 0)
    return;
  double shift = (1 / out.runs - 1 / in.runs) /
                 (in.slope / (in.runs * in.runs) + out.slope / (out.runs * out.runs));
  shift = fmax(fmin(shift, reach * out.least_price), -reach * in.least_price);
  for_each_link (edge, balancer, 2 * block)
    balancer->loads[*edge].price += shift;
  for_each_link (edge, balancer, 2 * block + 1)
    balancer->loads[*edge].price -= shift;
}

// Returns how many there are for each edge.
static double gather_ticks(struct balancer *balancer) {
  const struct sprof_tick_graph *graph = balancer->graph;
  for (size_t i = 0; i < graph->blocks.count; i++)
    balancer->ticks[i] = 0;
  double all = 0;
  sprof_foreach (instruction, &graph->instructions) {
    double ticks =
        fmin(instruction->ticks, STALL * graph->blocks.items[instruction->block].runs + 1);
    balancer->ticks[instruction->block] += ticks;
    all += ticks;
  }
  double density = fmax(all, 1) / (double)graph->edges.count;
  balancer->grant = GRANT * fmin(1, density);
  return density;
}

static void run_pass(struct balancer *balancer) {
  struct sprof_tick_graph *graph = balancer->graph;
  size_t blocks = graph->blocks.count;
  int rounds = (int)fmin(LEAST_ROUNDS + 5 * sqrt(gather_ticks(balancer)), MOST_ROUNDS);
  for (int round = 0; round < rounds; round++) {
    deal_ticks(balancer);
    for (size_t i = 0; i < blocks; i++)
      even_out(balancer, round % 2 ? blocks - 1 - i : i);
    for (size_t i = 0; i < graph->edges.count; i++)
      graph->edges.items[i].runs = balancer->loads[i].ticks / balancer->loads[i].price;
  }
  for (size_t i = 0; i < blocks; i++)
    graph->blocks.items[i].runs = (runs_on(balancer, 2 * i) + runs_on(balancer, 2 * i + 1)) / 2;
}

void sprof_tick_graph_estimate(struct sprof_tick_graph *graph) {
  struct balancer balancer = {.graph = graph,
                              .loads = SPROF_NEW(struct load, graph->edges.count),
                              .ticks = SPROF_NEW(double, graph->blocks.count)};
  link_edges(&balancer);
  for (size_t side = 0; side < 2 * graph->blocks.count; side++)
    for_each_link (edge, &balancer, side)
      balancer.loads[*edge].price += graph->blocks.items[side / 2].cost / 2;
  sprof_foreach (block, &graph->blocks)
    block->runs = INFINITY;
  sprof_foreach (edge, &graph->edges)
    edge->runs = 1;
  for (int pass = 0; pass < PASSES; pass++)
    run_pass(&balancer);
  free(balancer.loads);
  free(balancer.ticks);
  free(balancer.starts);
  free(balancer.links);
}

double sprof_tick_graph_entries(const struct sprof_tick_graph *graph) {
  double entries = 0;
  sprof_foreach (edge, &graph->edges)
    entries += edge->from == SPROF_OUTSIDE && !edge->to ? edge->runs : 0;
  return entries;
}

// By block, the header of the outermost loop around it, or SPROF_OUTSIDE. The caller frees it.
static uint32_t *outermost_loops(const struct sprof_tick_graph *graph) {
  SPROF_AUTO struct sprof_arcs arcs = {0};
  sprof_foreach (edge, &graph->edges)
    if (edge->from != SPROF_OUTSIDE && edge->to != SPROF_OUTSIDE)
      sprof_push(&arcs, {edge->from, edge->to});
  SPROF_AUTO struct sprof_nesting *nesting = sprof_find_loops(graph->blocks.count, &arcs);
  uint32_t *loops = SPROF_NEW(uint32_t, graph->blocks.count);
  for (size_t i = 0; i < graph->blocks.count; i++)
    loops[i] = nesting[i].depth ? nesting[i].outermost : SPROF_OUTSIDE;
  return loops;
}

void sprof_tick_graph_set_entries(struct sprof_tick_graph *graph, double entries) {
  double before = sprof_tick_graph_entries(graph), factor = entries / before;
  if (before <= 0)
    return;
  size_t count = graph->blocks.count;
  SPROF_AUTO uint32_t *loops = outermost_loops(graph);
  // By header, the runs into its loop and then the loop's factor; by block, what leaves its loop.
  SPROF_AUTO double *growth = SPROF_NEW(double, count), *leaving = SPROF_NEW(double, count);
  sprof_foreach (edge, &graph->edges) {
    uint32_t from = edge->from == SPROF_OUTSIDE ? SPROF_OUTSIDE : loops[edge->from];
    uint32_t to = edge->to == SPROF_OUTSIDE ? SPROF_OUTSIDE : loops[edge->to];
    if (from != to && to != SPROF_OUTSIDE)
      growth[to] += edge->runs;
    if (from != to && from != SPROF_OUTSIDE)
      leaving[edge->from] += edge->runs;
  }
  for (size_t i = 0; i < count; i++)
    growth[i] = fmax(1, factor * growth[i] / graph->blocks.items[i].runs);
  sprof_foreach (edge, &graph->edges) {
    if (edge->from == SPROF_OUTSIDE || edge->to == SPROF_OUTSIDE ||
        loops[edge->from] == SPROF_OUTSIDE || loops[edge->from] != loops[edge->to]) {
      edge->runs *= factor;
      continue;
    }
    double runs = graph->blocks.items[edge->from].runs, left = leaving[edge->from];
    if (runs > left)
      edge->runs *= fmax(0, growth[loops[edge->from]] * runs - factor * left) / (runs - left);
  }
  for (size_t i = 0; i < count; i++)
    graph->blocks.items[i].runs *= loops[i] == SPROF_OUTSIDE ? factor : growth[loops[i]];
}
