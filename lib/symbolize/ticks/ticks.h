// The functions of a timer's recording, on their way from ticks to executions.
#ifndef SPROF_SYMBOLIZE_TICKS_TICKS_H
#define SPROF_SYMBOLIZE_TICKS_TICKS_H

#include "resolver.h"
#include "tick_graph.h"

// The cost of a usual block, and the runs of one that has a single tick.
enum { USUAL_COST = 8 };
#define RUNS_PER_TICK (1.0 / USUAL_COST)

struct tick_call {
  uint64_t address;
  uint32_t block;
  bool is_indirect;
  struct sprof_callee callee;
};

struct tick_function {
  struct sprof_dso *dso;
  struct sprof_span span;
  struct sprof_cfg cfg;
  struct sprof_tick_graph graph; // the CFG's blocks and edges come first
  SPROF_VECTOR(struct tick_call) calls;
  uint64_t first_seen;
};

struct tick_program {
  struct sprof_table *functions; // struct tick_function, by struct sprof_callee
  struct sprof_resolver *resolver;
  double grain;
  double foreign_ticks; // in code that cannot be mapped
};

// Makes each function's entries agree with the runs of the blocks that call it.
void sprof_tick_program_set_entries(struct tick_program *program);

#endif
