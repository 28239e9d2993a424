#include "pace.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "system.h"

enum {
  // What a stop costs a thread beyond the recorder's CPU time: two wake-ups, and more than as
  // much again for the cache lines that the recorder has read, which the thread must win back.
  STOP_COST = 450 * MICROSECOND,
  LEAST_PERIOD = 200 * MICROSECOND,
  MEMORY = 8, // rounds
  EAGER_BURSTS = 300,
};

#define EAGER_OVERHEAD 1.0
#define JITTER 0.3

uint64_t sprof_pace_period(const struct sprof_pace *pace) {
  double overhead = pace->overhead;
  if (pace->eager)
    overhead = fmax(overhead, EAGER_OVERHEAD * (1 - (double)pace->bursts / EAGER_BURSTS));
  // Rounds that find nobody running are cheap. Were they more frequent for that, a thread that
  // runs now and then would pay more than its share.
  double cost = fmax(fmax(pace->round_cost, pace->burst_cost), STOP_COST);
  return (uint64_t)fmax(cost / overhead, LEAST_PERIOD);
}

// Over time, these means add up to the values, so even a rare cost is paid for in full. The first
// values, which are the largest, are paid for at once, or a short recording would end in debt.
static void update_mean(double *mean, double value, uint64_t count) {
  *mean += (value - *mean) / (count > MEMORY ? MEMORY : 1);
}

uint64_t sprof_pace_next(struct sprof_pace *pace, struct sprof_round round) {
  double cost = (double)(MIN(round.cpu_time, round.hindrance) + round.stops * STOP_COST +
                         (pace->eager ? 0 : round.delay));
  update_mean(&pace->round_cost, cost, ++pace->rounds);
  pace->bursts += round.bursts;
  if (round.bursts)
    update_mean(&pace->burst_cost, cost / (double)round.bursts, pace->bursts);
  return (uint64_t)((double)sprof_pace_period(pace) * (1 + JITTER * (2 * erand48(pace->seed) - 1)));
}
