// How many executions each run of a burst stands for.
//
// Samples fall evenly over CPU time, so a burst weighs the time that its sample stands for, divided
// by its own length. System calls upset this. A burst cannot pass one, so the code after a call
// is in too few bursts; and if short bursts weighed more for being short, the code before a call
// would count too much. So a burst that a call cuts short keeps the weight of a whole one, and the
// time that it could not cover is owed. Samples that find the thread in the kernel pay this debt,
// with bursts that begin where the call returns. They never count the kernel's own time.
#ifndef SPROF_COLLECT_LIVE_WEIGHT_H
#define SPROF_COLLECT_LIVE_WEIGHT_H

#include <stdbool.h>
#include <stdint.h>

// All zeros at first.
struct sprof_scales {
  double whole_length; // the recent mean of bursts that no call cut short, in nanoseconds
  double owed;         // recent nanoseconds
  double offered;      // what recent bursts after calls would have paid, at one call a nanosecond
};

struct sprof_sample {
  uint64_t time;   // that it stands for, in nanoseconds
  uint64_t length; // of its burst, likewise
  bool after_call, before_call;
};

// Of the burst's first and last run; in between, the weight changes evenly.
struct sprof_weight {
  double first, last;
};

struct sprof_weight sprof_weigh(struct sprof_scales *scales, struct sprof_sample sample);

#endif
