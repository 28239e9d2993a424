// Hardware breakpoints at the returns of the system calls that cut bursts short. Each gives one
// perf sample, from which the burst goes on, and no signal. It takes one of the thread's four debug
// registers, so it is closed as soon as it has served, or has waited for too long.
#ifndef SPROF_COLLECT_LIVE_BREAKPOINTS_H
#define SPROF_COLLECT_LIVE_BREAKPOINTS_H

#include "collect/emulate/burst.h"
#include "ring.h"

enum { MOST_BREAKPOINTS = 8 };

struct sprof_breakpoint {
  uint64_t address; // 0 if it is not in use
  uint64_t set_at;
  struct sprof_engine *engine; // that has the rest of the burst
  pid_t tid;
  int fd;
};

// Those on one processor. All zeros is none.
struct sprof_breakpoints {
  struct sprof_breakpoint items[MOST_BREAKPOINTS];
  bool is_refused; // as the latest attempt was, for want of hardware or of a free register
};

// Takes the place of the thread's last one, or else of the oldest. Does nothing if the kernel
// refuses, as it does where a debugger has all the registers.
void sprof_breakpoints_set(struct sprof_breakpoints *breakpoints, const struct sprof_ring *ring,
                           pid_t tid, uint64_t address, struct sprof_engine *engine);

// NULL if there is none.
struct sprof_breakpoint *sprof_breakpoints_find(struct sprof_breakpoints *breakpoints, pid_t tid,
                                                uint64_t address);

// Closes those that were set before `time`.
void sprof_breakpoints_expire(struct sprof_breakpoints *breakpoints, uint64_t time);

// Accepts NULL.
void sprof_breakpoint_close(struct sprof_breakpoint *breakpoint);

#endif
