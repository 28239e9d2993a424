// The executions that best explain where a timer found the program.
#ifndef SPROF_SYMBOLIZE_TICKS_TICK_GRAPH_H
#define SPROF_SYMBOLIZE_TICKS_TICK_GRAPH_H

#include <stdint.h>

#include "support/memory.h"

struct sprof_tick_block {
  double cost; // in; not 0
  double runs; // out, in ticks per unit of cost
};

struct sprof_tick_instruction {
  uint32_t block;
  double ticks;
};

// Either end may be SPROF_OUTSIDE.
struct sprof_tick_edge {
  uint32_t from, to;
  double runs; // out
};

#define SPROF_OUTSIDE UINT32_MAX

// Every block needs an edge in and an edge out.
struct sprof_tick_graph {
  SPROF_VECTOR(struct sprof_tick_block) blocks;
  SPROF_VECTOR(struct sprof_tick_edge) edges;
  SPROF_VECTOR(struct sprof_tick_instruction) instructions; // those with ticks
};

// Takes a block's ticks to be a Poisson count of its runs times its cost, and moves towards the
// likeliest flow, in time linear in the graph. A block without ticks so shares in those of the
// blocks around it, and an instruction with far more than its share is taken to have stalled. Flow
// is conserved only roughly.
void sprof_tick_graph_estimate(struct sprof_tick_graph *graph);

// How often the function is entered at its first block.
double sprof_tick_graph_entries(const struct sprof_tick_graph *graph);

// Scales the runs of what lies outside loops to that many entries. Loops have ticks enough of their
// own: they keep their runs, unless they are now entered more often than they ran.
void sprof_tick_graph_set_entries(struct sprof_tick_graph *graph, double entries);

#endif
