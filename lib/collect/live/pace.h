// Keeps the recorder's cost within a share of the program's time: that time earns credit, and each
// cost spends it.
#ifndef SPROF_COLLECT_LIVE_PACE_H
#define SPROF_COLLECT_LIVE_PACE_H

#include <stdbool.h>
#include <stdint.h>

// Times are in nanoseconds.
struct sprof_pace {
  double overhead;
  bool is_eager; // the first samples matter more than the overhead
  uint64_t samples;
  double credit;
  double deferred; // costs that are paid off bit by bit, so that sampling goes on meanwhile
};

// Whether it is eager, and has few samples so far.
bool sprof_pace_is_hurrying(const struct sprof_pace *pace);

// The share of the program's time that sampling may cost for now.
double sprof_pace_share(const struct sprof_pace *pace);

double sprof_pace_most_credit(const struct sprof_pace *pace);

// Threads may wait for each other, so a pause of one may hold up all. Hence time that several spend
// side by side earns no more than that of one.
void sprof_pace_earn(struct sprof_pace *pace, uint64_t wall_time, uint64_t cpu_time);

void sprof_pace_spend(struct sprof_pace *pace, uint64_t cost);

// What it costs a thread to give up its processor for a burst that takes `time`.
uint64_t sprof_pause_cost(uint64_t time);

#endif
