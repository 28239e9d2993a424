// How long to wait between rounds of sampling, so that their cost stays within a share of the time.
#ifndef SPROF_COLLECT_LIVE_PACE_H
#define SPROF_COLLECT_LIVE_PACE_H

#include <stdbool.h>
#include <stdint.h>

struct sprof_pace {
  double overhead;
  bool eager; // samples matter more than the overhead: begins faster, and disregards delays
  uint64_t rounds, bursts;
  double round_cost, burst_cost; // recent means, in nanoseconds
  unsigned short seed[3];
};

// What a round took.
struct sprof_round {
  uint64_t cpu_time;  // the recorder's, in nanoseconds
  uint64_t hindrance; // what the program can have lost by that; the rest ran on a spare processor
  uint64_t stops, bursts;
  uint64_t delay; // for which held threads waited until the recorder got a processor
};

// The mean wait before the next round, in nanoseconds.
uint64_t sprof_pace_period(const struct sprof_pace *pace);

// The wait after this round. It varies at random, so as not to keep step with the program.
uint64_t sprof_pace_next(struct sprof_pace *pace, struct sprof_round round);

#endif
