// Each round divides the ticks of every block among its edges, in proportion to their runs. An edge
// then runs `ticks / price` times. Prices start as costs, and each block in turn moves price
// between the edges into it and those out of it until as much leaves as arrives: that is coordinate
// descent on the dual of the likelihood, where what is moved is a Lagrange multiplier.
#include "tick_graph.h"

#include <math.h>

#include "flow/loops.h"
#include "support/adjacency.h"
#include "support/parameter.h"

// Flow that does not balance in the end is later taken for the count of a block without evidence.
// So the more ticks a function has, the more rounds it gets in each pass.
static SPROF_PARAMETER(least_rounds, "ticks.least-rounds", 2, 1, 1e4,
                       "rounds of balancing in a pass");
static SPROF_PARAMETER(more_rounds, "ticks.more-rounds", 5, 0, 1e4,
                       "further rounds, times the square root of the ticks for each edge");
static SPROF_PARAMETER(most_rounds, "ticks.most-rounds", 64, 1, 1e4, "the limit of their sum");
static SPROF_PARAMETER(passes, "ticks.passes", 4, 1, 100,
                       "passes, each of which discounts the stalls that the one before shows");

// Time beyond that went to a cache miss or a mispredicted branch.
static SPROF_PARAMETER(
    stall_factor, "ticks.stall-factor", 3, 1, 1e9,
    "the most ticks that count at an instruction, for each that its block explains");

// So no path becomes impossible. Together they are at most this share of the real ones.
static SPROF_PARAMETER(prior_ticks, "ticks.prior", 0.1, 1e-6, 1, "ticks that every edge is given");

static SPROF_PARAMETER(price_step, "ticks.price-step", 0.9, 0, 0.99,
                       "the most of an edge's price that one step of balancing may take");

struct load {
  double ticks, price;
};

enum { IN, OUT, SIDES };

struct balancer {
  struct sprof_tick_graph *graph;
  struct sprof_adjacency edges[SIDES]; // by block
  struct load *loads;                  // by edge
  double *ticks;                       // by block
  double prior;
};

static double runs_on(const struct balancer *balancer, size_t block, int side) {
  double runs = 0;
  sprof_foreach_link (edge, &balancer->edges[side], block)
    runs += balancer->graph->edges.items[*edge].runs;
  return runs;
}

static void divide_ticks(struct balancer *balancer) {
  struct sprof_tick_graph *graph = balancer->graph;
  for (size_t i = 0; i < graph->edges.count; i++)
    balancer->loads[i].ticks = balancer->prior;
  for (size_t block = 0; block < graph->blocks.count; block++) {
    for (int side = IN; side < SIDES; side++) {
      double ticks_per_run = balancer->ticks[block] / 2 / runs_on(balancer, block, side);
      sprof_foreach_link (edge, &balancer->edges[side], block)
        balancer->loads[*edge].ticks += ticks_per_run * graph->edges.items[*edge].runs;
    }
  }
}

struct side {
  double runs, slope, least_price;
};

static struct side sum_side(const struct balancer *balancer, size_t block, int side) {
  struct side result = {0, 0, INFINITY};
  sprof_foreach_link (edge, &balancer->edges[side], block) {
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
  struct side in = sum_side(balancer, block, IN), out = sum_side(balancer, block, OUT);
  if (in.runs <= 0 || out.runs <= 0)
    return;
  double shift = (1 / out.runs - 1 / in.runs) /
                 (in.slope / (in.runs * in.runs) + out.slope / (out.runs * out.runs));
  shift = fmax(fmin(shift, price_step * out.least_price), -price_step * in.least_price);
  sprof_foreach_link (edge, &balancer->edges[IN], block)
    balancer->loads[*edge].price += shift;
  sprof_foreach_link (edge, &balancer->edges[OUT], block)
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
        fmin(instruction->ticks, stall_factor * graph->blocks.items[instruction->block].runs + 1);
    balancer->ticks[instruction->block] += ticks;
    all += ticks;
  }
  double density = fmax(all, 1) / (double)graph->edges.count;
  balancer->prior = prior_ticks * fmin(1, density);
  return density;
}

static void run_pass(struct balancer *balancer) {
  struct sprof_tick_graph *graph = balancer->graph;
  size_t blocks = graph->blocks.count;
  int rounds = (int)fmin(least_rounds + more_rounds * sqrt(gather_ticks(balancer)), most_rounds);
  for (int round = 0; round < rounds; round++) {
    divide_ticks(balancer);
    for (size_t i = 0; i < blocks; i++)
      even_out(balancer, round % 2 ? blocks - 1 - i : i);
    for (size_t i = 0; i < graph->edges.count; i++)
      graph->edges.items[i].runs = balancer->loads[i].ticks / balancer->loads[i].price;
  }
  for (size_t i = 0; i < blocks; i++)
    graph->blocks.items[i].runs = (runs_on(balancer, i, IN) + runs_on(balancer, i, OUT)) / 2;
}

void sprof_tick_graph_estimate(struct sprof_tick_graph *graph) {
  size_t blocks = graph->blocks.count, edges = graph->edges.count;
  SPROF_AUTO struct sprof_adjacency in =
      sprof_adjacency_create(blocks, i, edges, graph->edges.items[i].to);
  SPROF_AUTO struct sprof_adjacency out =
      sprof_adjacency_create(blocks, i, edges, graph->edges.items[i].from);
  SPROF_AUTO struct load *loads = SPROF_NEW(struct load, edges);
  SPROF_AUTO double *ticks = SPROF_NEW(double, blocks);
  struct balancer balancer = {graph, {in, out}, loads, ticks, 0};
  for (size_t block = 0; block < blocks; block++)
    for (int side = IN; side < SIDES; side++)
      sprof_foreach_link (edge, &balancer.edges[side], block)
        loads[*edge].price += graph->blocks.items[block].cost / 2;
  sprof_foreach (block, &graph->blocks)
    block->runs = INFINITY;
  sprof_foreach (edge, &graph->edges)
    edge->runs = 1;
  for (int pass = 0; pass < (int)passes; pass++)
    run_pass(&balancer);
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
