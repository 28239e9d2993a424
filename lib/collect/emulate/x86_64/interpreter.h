// Runs micro-operations on the private copy of a thread, and times them in the pipeline.
#ifndef SPROF_COLLECT_EMULATE_X86_64_INTERPRETER_H
#define SPROF_COLLECT_EMULATE_X86_64_INTERPRETER_H

#include "blocks.h"
#include "collect/emulate/divisors.h"
#include "collect/emulate/emulator.h"
#include "collect/emulate/library_calls.h"
#include "collect/emulate/system_call.h"
#include "operand_history.h"
#include "pipeline.h"
#include "translate.h"

// The recorder's work is counted in micro-operations; reading a page takes as long as this many.
#define PAGE_WORK 400
#define MAX_WORK 100000

struct interpreter {
  const struct sprof_sample *sample;
  struct pages *pages;
  struct cpu *cpu;
  struct sprof_burst *burst;
  size_t work, work_limit;
  uint32_t time_limit;
  struct {
    size_t work;
    uint32_t time;
  } next_look;         // at the limits, once either is reached
  size_t string_bytes; // that string operations have gone through
  bool follows_call;
  uint32_t distinct_blocks;
  bool has_recalled; // operands that the sample lacks
  // These have decided a branch, so it may go only where some burst has surely gone.
  bool may_be_astray;
  struct sprof_run left_out; // the first, which counts only if no other does
  bool has_assumed;          // the outcome of a system call
  struct system_call last_call;
  // How the latest burst ended.
  const struct op *failed; // the operation that could not be done, or NULL
  bool met_unknown;        // for want of a value
  bool is_whole;           // its time was used up, or the thread spins
  uint64_t next_address;   // of the first instruction that did not run
  uint64_t sampled;        // where it began, as long as a load is watched
  struct library_calls library_calls;
  struct thinning entries; // to functions
  const struct op *waited; // in the current block: the load to watch, or NULL
  struct watched_load watched;
  struct spin_watch {
    size_t next_work;
    uint64_t address, digest;
    struct cpu cpu;
  } spin_watch;
  struct divisors divisors;
  struct operand_history operand_history;
  struct pipeline pipeline;
  struct blocks blocks;
};

struct emulator {
  struct interpreter interpreter;
};

static inline bool has_work_left(const struct interpreter *interpreter) {
  return interpreter->work + interpreter->pages->read_count * PAGE_WORK < interpreter->work_limit;
}

// Runs from `address` until the time or the work is used up, or an instruction cannot be run.
struct emulation sprof_interpreter_run(struct interpreter *interpreter, uint64_t address,
                                       uint32_t nanoseconds, struct sprof_burst *burst);

// Does an OP_STRING. False if it did not get to its end.
bool sprof_interpreter_string(struct interpreter *interpreter, const struct op *op);

// Does an OP_GATHER or OP_SCATTER.
bool sprof_interpreter_lanes(struct interpreter *interpreter, const struct op *op);

#endif
