#include "weight.h"

#include <math.h>
#include <stdlib.h>

#include "support/parameter.h"

SPROF_PARAMETER(sprof_burst_nanoseconds, "burst.nanoseconds", 3000, 100, 100000,
                "The estimated time that a burst covers");

enum {
  // A burst that ends at once must not outweigh thousands of others.
  LEAST_NANOSECONDS = 300,
  // One that ends at an unknown value is mostly in a loop where all do, and must stand for it.
  LEAST_NANOSECONDS_AT_UNKNOWN = 10,
  // A sample at a call's return stands for the kernel's time, which is not counted. But code must
  // be seen even if it lies between calls so close together that no other sample lands there.
  KERNEL_NANOSECONDS_PER_CALL = 1000000,
  // A burst is continued past this many calls. To pass n times as many, n squared must be merged.
  FREE_CALLS = 4,
};

struct plan sprof_weights_plan(struct weights *weights, uint64_t nanoseconds, uint64_t call) {
  if (!call)
    return (struct plan){(double)nanoseconds / sprof_burst_nanoseconds, sprof_burst_nanoseconds, 1,
                         0};
  struct pending *pending = &weights->pending[call % PENDING_SLOTS];
  if (pending->call != call)
    return (struct plan){(double)nanoseconds / KERNEL_NANOSECONDS_PER_CALL, sprof_burst_nanoseconds,
                         0, 0};
  pending->call = 0;
  return pending->plan;
}

double sprof_weight_of(struct plan plan, struct emulation emulation) {
  if (emulation.end == END_OF_TIME || emulation.end == END_AT_CALL)
    return plan.weight * fmin(1, (double)plan.nanoseconds / emulation.nanoseconds);
  double least = emulation.end == END_AT_UNKNOWN ? LEAST_NANOSECONDS_AT_UNKNOWN : LEAST_NANOSECONDS;
  return plan.weight * fmax(1, plan.nanoseconds / fmax(emulation.nanoseconds, least));
}

bool sprof_weights_defer(struct weights *weights, struct plan plan, uint32_t nanoseconds,
                         uint64_t call) {
  if (!plan.samples || plan.nanoseconds <= nanoseconds)
    return false;
  plan.nanoseconds -= nanoseconds;
  plan.calls++;
  struct pending *pending = &weights->pending[call % PENDING_SLOTS];
  if (pending->call == call) {
    // One length, drawn by weight, gives each later instruction the right count on average.
    plan.weight += pending->plan.weight;
    plan.samples += pending->plan.samples;
    if (erand48(weights->seed) * plan.weight < pending->plan.weight)
      plan.nanoseconds = pending->plan.nanoseconds;
  }
  *pending = (struct pending){call, plan};
  return (uint64_t)plan.calls * plan.calls <= (uint64_t)plan.samples * FREE_CALLS * FREE_CALLS;
}
