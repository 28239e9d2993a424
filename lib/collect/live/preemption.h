// Finds a thread that waits in user mode, without perf events.
//
// A ptrace stop that meets a system call breaks it, as a signal would, and that cannot be mended.
// Nothing in /proc says whether a running thread is in the kernel. But each timer tick is accounted
// to the process that it interrupts, as user or as system time. So the caller sleeps until a tick,
// and is woken in the tick's own interrupt. A thread that lost the processor at that very moment,
// in a process that has had user time alone, is in user mode for as long as it does not run again.
#ifndef SPROF_COLLECT_LIVE_PREEMPTION_H
#define SPROF_COLLECT_LIVE_PREEMPTION_H

#include <semaphore.h>

#include "family.h"

// Times are in nanoseconds.
struct sprof_preemption {
  uint64_t tick_period, tick_phase; // ticks come at multiples of the period, plus the phase
  uint64_t timer_cost;
  int schedstat_fd, sched_fd; // the caller's

  // Of the last wait.
  uint64_t tick;
  bool follows_last; // it was for the tick after that of the wait before
  bool is_at_tick;   // it ended in the tick's interrupt
  uint64_t delay;    // from then until the caller had the processor
  double woken_at;   // by the scheduler's clock of the processor; 0 if the kernel does not tell
};

// Takes a few ticks.
struct sprof_error *sprof_preemption_init(struct sprof_preemption *preemption);

// The thread that is to wait calls these first and last.
void sprof_preemption_enter(struct sprof_preemption *preemption);
void sprof_preemption_leave(struct sprof_preemption *preemption);

// Sleeps until the first tick after `time`. False if `end` was posted.
bool sprof_preemption_wait(struct sprof_preemption *preemption, uint64_t time, sem_t *end);

// For how long the caller has waited for processors in all.
uint64_t sprof_preemption_waiting(const struct sprof_preemption *preemption);

enum sprof_preempted {
  SPROF_PREEMPTED_UNKNOWN,
  SPROF_PREEMPTED_IN_KERNEL, // or another thread of its process was there at the tick
  SPROF_PREEMPTED_IN_USER_MODE,
};

// After a wait and a scan: sets *ret to the thread that was preempted, unless that is unknown.
enum sprof_preempted sprof_preemption_find(const struct sprof_preemption *preemption,
                                           struct sprof_family *family, struct sprof_thread **ret);

#endif
