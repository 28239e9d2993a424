// Observes the load that a thread was waiting for when the timer found it.
//
// An interrupt is taken once the oldest instruction is done, so the time of a slow load falls on
// the instruction after it. A burst from there watches that one load as the thread comes back to
// it. Its notes therefore count measured time, and not executions.
#ifndef SPROF_COLLECT_EMULATE_WAITS_H
#define SPROF_COLLECT_EMULATE_WAITS_H

#include "burst.h"

#define MAX_WATCHED_ACCESSES 64

struct watched_load {
  uint64_t instruction;
  size_t count;
  struct watched_access {
    uint64_t address;
    size_t work; // micro-operations since the burst began
  } accesses[MAX_WATCHED_ACCESSES];
};

// Several loads may lead to the sample's address. The first to run is the one that is watched.
static inline void watched_load_add(struct watched_load *load, uint64_t instruction,
                                    struct watched_access access) {
  if (!load->count)
    load->instruction = instruction;
  if (instruction == load->instruction && load->count < MAX_WATCHED_ACCESSES &&
      (!load->count || load->accesses[load->count - 1].address != access.address))
    load->accesses[load->count++] = access;
}

// Adds the observations of a timer's sample at `address`, which stands for `nanoseconds`, to its
// burst, whose weight is known.
void sprof_observe_wait(struct sprof_burst *burst, uint64_t address, uint64_t nanoseconds,
                        const struct watched_load *load);

#endif
