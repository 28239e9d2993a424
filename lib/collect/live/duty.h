// The period of the perf events, and their duty cycle.
//
// For a program that mostly computes, the events stay attached, at a period that just spends the
// credit. But an event also costs something at each context switch and fork, and never samples a
// process that ends within its first period. So for a program that often sleeps or forks, they are
// attached for short windows at a short period, and closed in between.
#ifndef SPROF_COLLECT_LIVE_DUTY_H
#define SPROF_COLLECT_LIVE_DUTY_H

#include <stddef.h>

#include "pace.h"

// What happened in some stretch of time. Times are in nanoseconds.
struct sprof_activity {
  double wall_time, cpu_time; // the latter is the program's
  double samples, sample_cost;
  double switches, forks;
  bool polled_all; // while detached: the CPU time is that of every process that is known
};

struct sprof_duty {
  uint64_t timer_cost; // see sprof_measure_timer_cost
  size_t cpu_count;
  uint64_t period; // of CPU time; 0 while detached
  double scale;    // how much time a sample stands for, as a multiple of the period
  struct sprof_activity recent;
  bool has_seen_forks;
  double periods;               // of CPU time, in which the recent samples fell
  double attach_cost;           // the work that the last attachment took; the caller sets it
  double attached_time, window; // of this attachment; of those that ran out of credit
  double unobserved_time;       // that no samples stand for yet
  double spending;              // for each nanosecond of this attachment
};

// `sample_cost` is a first guess, without the interrupt.
void sprof_duty_init(struct sprof_duty *duty, uint64_t timer_cost, size_t cpu_count,
                     uint64_t sample_cost);

// What an interrupt costs the thread that it meets.
uint64_t sprof_duty_interrupt_cost(const struct sprof_duty *duty);

uint64_t sprof_duty_best_period(const struct sprof_duty *duty, const struct sprof_pace *pace);

// A new thread's first interrupt comes after a whole period of its events, so runs of one program
// would all be sampled at the same moments, and never near their start. Hence the events' period is
// the duty's divided by this number, and that many interrupts on a processor make one sample.
unsigned sprof_duty_parts(const struct sprof_duty *duty);

// Whether the program sleeps very often, as a server does.
bool sprof_duty_is_serving(const struct sprof_duty *duty);

// Settles the account for what happened since the last call. Returns the period that the events
// should now have, or 0 for none.
uint64_t sprof_duty_advance(struct sprof_duty *duty, struct sprof_pace *pace,
                            const struct sprof_activity *activity);

// Takes note that they have it.
void sprof_duty_set_period(struct sprof_duty *duty, const struct sprof_pace *pace, uint64_t period);

// Whether attaching anew would take only a small part of the credit since the last time.
bool sprof_duty_may_reattach(const struct sprof_duty *duty, const struct sprof_pace *pace);

// How soon sprof_duty_advance should be called again.
uint64_t sprof_duty_wait(const struct sprof_duty *duty, const struct sprof_pace *pace);

#endif
