// The functions of a timer's recording, on their way from ticks to executions.
#ifndef SPROF_SYMBOLIZE_TICKS_TICKS_H
#define SPROF_SYMBOLIZE_TICKS_TICKS_H

#include "binary/links.h"
#include "timing.h"

// The cost of a usual block, and the runs of one that has a single tick.
enum { USUAL_COST = 8 };
#define RUNS_PER_TICK (1.0 / USUAL_COST)

struct timed_call {
  uint64_t address;
  uint32_t block;
  bool is_indirect;
  struct sprof_callee callee;
};

struct timed_function {
  struct sprof_module *module;
  struct sprof_span span;
  struct sprof_machine machine;
  struct sprof_timed_graph graph; // the machine's blocks and edges come first
  SPROF_VECTOR(struct timed_call) calls;
  uint64_t first_seen;
};

struct timed_program {
  struct sprof_table *functions; // struct timed_function, by struct sprof_callee
  struct sprof_links *links;
  double grain;
  double foreign_ticks; // in code that cannot be mapped
};

// Makes each function's entries agree with the runs of the blocks that call it.
void sprof_follow_calls(struct timed_program *program);

#endif
