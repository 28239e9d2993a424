#include "symbolize/ticks/tick_graph.h"

#include <math.h>
#include <stdlib.h>

#include "check.h"

// A diamond of 1000 runs, 900 of them by block 1. Block 2 is given `stall` more ticks at one place.
static void estimate_diamond(double stall, bool last_has_ticks, double runs[4]) {
  static const double costs[] = {10, 4, 20, 2}, truth[] = {1000, 900, 100, 1000};
  static const uint32_t ends[][2] = {{SPROF_OUTSIDE, 0}, {0, 1}, {0, 2}, {1, 3}, {2, 3},
                                     {3, SPROF_OUTSIDE}};
  struct sprof_tick_graph graph = {0};
  for (uint32_t block = 0; block < 4; block++) {
    sprof_push(&graph.blocks, (struct sprof_tick_block){.cost = costs[block]});
    for (int i = 0; i < costs[block] && (block < 3 || last_has_ticks); i++)
      sprof_push(&graph.instructions, (struct sprof_tick_instruction){
                                          block, truth[block] + (block == 2 && !i ? stall : 0)});
  }
  for (size_t i = 0; i < sizeof ends / sizeof *ends; i++)
    sprof_push(&graph.edges, (struct sprof_tick_edge){ends[i][0], ends[i][1], 0});
  sprof_tick_graph_estimate(&graph);
  for (size_t i = 0; i < 4; i++)
    runs[i] = graph.blocks.items[i].runs;
  free(graph.blocks.items);
  free(graph.edges.items);
  free(graph.instructions.items);
}

static bool is_near(double value, double truth, double tolerance) {
  return fabs(value - truth) <= tolerance * truth;
}

static void ticks_become_runs(void) {
  double runs[4];
  estimate_diamond(0, true, runs);
  CHECK(is_near(runs[0], 1000, 0.01) && is_near(runs[1], 900, 0.01) && is_near(runs[2], 100, 0.01));
  estimate_diamond(0, false, runs);
  CHECK(is_near(runs[3], runs[0], 0.05) && is_near(runs[3], 1000, 0.2));
  estimate_diamond(20000, true, runs);
  CHECK(is_near(runs[1], 900, 0.1) && is_near(runs[2], 100, 0.3));
}

// Entry, a loop of one block, and exit: 100 entries and 1000 rounds.
static void set_loop_entries(double entries, double runs[3], double *back) {
  static const struct sprof_tick_edge edges[] = {
      {SPROF_OUTSIDE, 0, 100}, {0, 1, 100}, {1, 1, 900}, {1, 2, 100}, {2, SPROF_OUTSIDE, 100}};
  struct sprof_tick_graph graph = {0};
  for (size_t i = 0; i < 3; i++)
    sprof_push(&graph.blocks, {1, i == 1 ? 1000 : 100});
  for (size_t i = 0; i < sizeof edges / sizeof *edges; i++)
    sprof_push(&graph.edges, edges[i]);
  sprof_tick_graph_set_entries(&graph, entries);
  for (size_t i = 0; i < 3; i++)
    runs[i] = graph.blocks.items[i].runs;
  *back = graph.edges.items[2].runs;
  free(graph.blocks.items);
  free(graph.edges.items);
}

static void loops_outlast_new_entries(void) {
  double runs[3], back;
  set_loop_entries(10, runs, &back);
  CHECK(is_near(runs[0], 10, 0.001) && is_near(runs[1], 1000, 0.001) &&
        is_near(runs[2], 10, 0.001) && is_near(back, 990, 0.001));
  set_loop_entries(5000, runs, &back);
  CHECK(is_near(runs[1], 5000, 0.001) && back < 1);
}

int main(void) {
  RUN(ticks_become_runs);
  RUN(loops_outlast_new_entries);
}
