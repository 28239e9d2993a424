// Running ahead: what a thread is about to do, found on a private copy of its state.
// The thread's instructions are not trusted: whatever they are, running ahead makes no system call
// on their behalf, and writes neither to the thread nor to the recorder's own memory.
#ifndef SPROF_COLLECT_EMULATE_BURST_H
#define SPROF_COLLECT_EMULATE_BURST_H

#include "registers.h"
#include "support/error.h"
#include "support/memory.h"

// A thread that stands still, because it is stopped or because the caller has its processor.
struct sprof_sample {
  pid_t pid, tid;
  // Any number that changes when the process execs, when it maps or replaces code of a file, and
  // when its ID goes to another process. Until then, its code is not read again.
  uint64_t code_version;
  const struct sprof_registers *registers;
  uint64_t nanoseconds; // of CPU time that the sample stands for
  // The caller can get a sample at a burst's resume_address. Otherwise bursts pass the commonest
  // system calls by assuming their usual outcome.
  bool can_resume;
};

// Instructions from `begin` up to and including the one at `last` ran in a row.
struct sprof_run {
  uint64_t begin, last;
  enum sprof_run_end { SPROF_RUN_JUMP, SPROF_RUN_CALL, SPROF_RUN_RETURN, SPROF_RUN_STOP } end;
  uint64_t third_argument; // if the run ends in a call, or in a jump that is one
};

// Something that a burst saw at an instruction, which becomes a note of that kind.
struct sprof_observation {
  uint64_t address, value;
  uint32_t kind;
  uint32_t count; // of executions, in units of the burst's weight
};

struct sprof_burst {
  SPROF_VECTOR(struct sprof_run) runs; // each but the last ends in a branch to the next one's begin
  SPROF_VECTOR(struct sprof_observation) observations; // at instructions of the runs
  double weight;                                       // how many executions each run stands for
  // If a system call cut the burst short, where the call returns to; else 0. A sample from exactly
  // there continues the burst, whatever time it stands for, so the caller should try to get one.
  uint64_t resume_address;
};

// Holds caches; one serves any number of threads and processes, one burst at a time.
struct sprof_engine;

// Bytes for translated code. The rest of an engine takes 12 MB.
#define SPROF_USUAL_CODE_CACHE (32 << 20)
#define SPROF_SMALL_CODE_CACHE (12 << 20)

// Fails on a processor that has no emulator. The first call installs handlers for SIGILL, SIGFPE,
// SIGSEGV and SIGBUS, which pass on all faults but the engine's own; do not block or replace them.
struct sprof_error *sprof_engine_create(size_t cache_size, struct sprof_engine **ret);

// Accepts NULL.
void sprof_engine_destroy(struct sprof_engine *engine);

// Whether the engine may read the process's memory. If not, errno says why.
bool sprof_engine_can_read(pid_t pid);

// The result, which may have no runs, lasts until the next call. Reading the thread's memory causes
// no page fault in it, and so never waits for it.
const struct sprof_burst *sprof_engine_run(struct sprof_engine *engine,
                                           const struct sprof_sample *sample);

#endif
