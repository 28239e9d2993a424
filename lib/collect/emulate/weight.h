// How many executions each run of a burst stands for.
//
// Samples fall evenly over user time, and every burst covers the same length of it. So each
// execution is equally likely to be in a burst, and weighs the time that a sample stands for,
// divided by that length.
//
// A system call cuts a burst short. The rest is then pending at that call, and the next sample from
// the call's return runs it, with the weight that the burst had. So as much leaves a call as
// enters.
#ifndef SPROF_COLLECT_EMULATE_WEIGHT_H
#define SPROF_COLLECT_EMULATE_WEIGHT_H

#include "emulator.h"

#define PENDING_SLOTS 1024

// The estimated time that a burst covers.
extern double sprof_burst_nanoseconds;

// A burst, or what is left of some.
struct plan {
  double weight;
  uint32_t nanoseconds;
  unsigned samples; // whose bursts it continues
  unsigned calls;   // that the latest of them has passed
};

// Starts as all zeros.
struct weights {
  unsigned short seed[3];
  struct pending {
    uint64_t call;
    struct plan plan;
  } pending[PENDING_SLOTS];
};

// The burst for a sample that stands for `nanoseconds`. If the sample is from the return of a
// system call, `call` is a hash of where that was made, and otherwise 0. A weight of 0 means no
// burst.
struct plan sprof_weights_plan(struct weights *weights, uint64_t nanoseconds, uint64_t call);

// The weight of a burst that was planned so, and went so.
double sprof_weight_of(struct plan plan, struct emulation emulation);

// Keeps the rest of a burst that got to `call` after `nanoseconds`. Returns whether enough is
// pending there to be worth a sample of its own.
bool sprof_weights_defer(struct weights *weights, struct plan plan, uint32_t nanoseconds,
                         uint64_t call);

#endif
