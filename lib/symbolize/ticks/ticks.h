// The functions of a timer's recording, on their way from ticks to executions.
#ifndef SPROF_SYMBOLIZE_TICKS_TICKS_H
#define SPROF_SYMBOLIZE_TICKS_TICKS_H

#include "resolver.h"
#include "tick_graph.h"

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
  double runs_per_tick; // of a block of usual cost
  double unmapped_ticks;
};

// Gives each mappable DSO the ranges and the branches that the ticks suggest. Returns the count
// that one tick then stands for, if it stood for `grain` in the recording.
uint64_t sprof_ticks_estimate(struct sprof_dsos *dsos, uint64_t grain);

// Makes each function's entries agree with the runs of the blocks that call it.
void sprof_tick_program_set_entries(struct tick_program *program);

#endif
