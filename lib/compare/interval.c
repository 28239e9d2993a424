#include "interval.h"

#include <math.h>

#include "support/memory.h"

// For 98%. To stop at the first narrow interval is to pick a lucky one, which costs the difference.
static const double normal_quantile = 2.33;

static int by_value(const void *a, const void *b) {
  return SPROF_ORDER(*(const double *)a, *(const double *)b);
}

struct sprof_interval sprof_interval_of(const double *ratios, size_t count) {
  size_t pairs = 0;
  SPROF_AUTO double *means = SPROF_NEW(double, (count + 1) * count / 2);
  for (size_t i = 0; i < count; i++)
    for (size_t j = i; j < count; j++)
      means[pairs++] = sqrt(ratios[i] * ratios[j]);
  sprof_sort_items(means, pairs, sizeof *means, by_value);
  double median = sqrt(means[(pairs - 1) / 2] * means[pairs / 2]);
  if (count < SPROF_LEAST_RATIOS)
    return (struct sprof_interval){median, 0, INFINITY};
  double deviation = sqrt((double)pairs * (double)(2 * count + 1) / 12);
  size_t outside = (size_t)fmax((double)pairs / 2 - normal_quantile * deviation - 0.5, 0);
  return (struct sprof_interval){median, means[outside], means[pairs - 1 - outside]};
}

double sprof_interval_margin(struct sprof_interval interval) {
  return (interval.high - interval.low) / 2 / interval.estimate;
}
