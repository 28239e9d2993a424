// Running ahead: what a stopped thread is about to do, found on a private copy of its state.
// The thread's instructions are not trusted: whatever they are, running ahead makes no system call
// on their behalf, and writes neither to the thread nor to the recorder's own memory.
#ifndef SPROF_COLLECT_EMULATE_BURST_H
#define SPROF_COLLECT_EMULATE_BURST_H

#include <stdbool.h>
#include <sys/user.h>

#include "support/bytes.h"

#define SPROF_PAGE_SIZE 4096

// How the engine sees the thread's address space.
struct sprof_memory {
  // Copies the page at `address`, a multiple of SPROF_PAGE_SIZE. False ends the burst.
  bool (*read_page)(void *context, uint64_t address, uint8_t *page);
  void *context;
};

struct sprof_thread_state {
  struct user_regs_struct registers;
  const void *xsave; // as PTRACE_GETREGSET gives NT_X86_XSTATE
  size_t xsave_size;
};

// Instructions from `begin` up to and including the one at `last` ran in a row.
struct sprof_run {
  uint64_t begin, last;
  enum sprof_run_end { SPROF_RUN_JUMP, SPROF_RUN_CALL, SPROF_RUN_RETURN, SPROF_RUN_STOP } end;
  uint64_t third_argument; // if the run ends in a call, or in a jump that is one
};

struct sprof_burst {
  SPROF_VECTOR(struct sprof_run) runs; // each but the last ends in a branch to the next one's begin
  uint64_t next_address;               // of the first instruction that did not run
  // The conditional branches that a processor is likely to mispredict, once for each time. Set by
  // sprof_engine_nanoseconds.
  SPROF_VECTOR(uint64_t) mispredictions;
};

// Holds caches; one serves any number of threads and processes, one burst at a time.
struct sprof_engine;

// Fails on other processors than x86-64. The first call installs handlers for SIGILL, SIGFPE,
// SIGSEGV and SIGBUS, which pass on all faults but the engine's own; do not block or replace them.
struct sprof_error *sprof_engine_create(struct sprof_engine **ret);

// Accepts NULL.
void sprof_engine_destroy(struct sprof_engine *engine);

// Cached code is compared with the thread's in every burst, so exec, unmapping and generated code
// need no notice. The result, which may have no runs, lasts until the next call.
const struct sprof_burst *sprof_engine_run(struct sprof_engine *engine,
                                           const struct sprof_thread_state *state,
                                           struct sprof_memory memory);

// An estimate of the CPU time that the thread will take over the latest burst. Timers pick moments
// by time, so a burst's counts weigh the sampling period divided by this. Never 0. Call it once for
// each burst, after the thread has been let go.
uint64_t sprof_engine_nanoseconds(struct sprof_engine *engine);

#endif
