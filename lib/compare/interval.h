// A ratio and its 95% interval, from ratios that were measured in pairs. The estimate is that of
// Hodges and Lehmann, and the interval that of Wilcoxon's signed ranks. They assume no distribution
// of the noise, only that it hits both sides alike, and a few wild values hardly move them.
#ifndef SPROF_COMPARE_INTERVAL_H
#define SPROF_COMPARE_INTERVAL_H

#include <stdbool.h>
#include <stddef.h>

// Fewer ratios bound nothing.
#define SPROF_LEAST_RATIOS 8

struct sprof_interval {
  double estimate, low, high; // the bounds are 0 and infinity if there are too few ratios
};

// Of at least one ratio, in O(n^2 log n). The interval holds although the caller goes on measuring
// until it is narrow enough.
struct sprof_interval sprof_interval_of(const double *ratios, size_t count);

// Half of its width, as a share of the estimate.
double sprof_interval_margin(struct sprof_interval interval);

static inline bool sprof_interval_holds_one(struct sprof_interval interval) {
  return interval.low <= 1 && interval.high >= 1;
}

#endif
