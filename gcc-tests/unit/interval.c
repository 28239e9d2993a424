#include "compare/interval.h"

#include <math.h>

#include "check.h"

enum { MOST_RATIOS = 40, TRIALS = 1000 };

static uint64_t seed = 1;

static double uniform(void) {
  return (double)(random_below(&seed, 1 << 30) + 1) / (1 << 30);
}

// As on a shared machine: never faster than the best, and now and then much slower.
static double noisy_time(double noise) {
  return (1 - noise * log(uniform())) * (uniform() < 0.05 ? 1 + uniform() : 1);
}

static struct sprof_interval measure_until_narrow(double speedup, double noise) {
  double ratios[MOST_RATIOS];
  for (size_t count = 1;; count++) {
    ratios[count - 1] = speedup * noisy_time(noise) / noisy_time(noise);
    struct sprof_interval interval = sprof_interval_of(ratios, count);
    if (count == MOST_RATIOS || sprof_interval_margin(interval) <= 0.0075)
      return interval;
  }
}

static void equals_are_called_different_at_most_once_in_twenty(void) {
  const double noises[] = {0.001, 0.007, 0.012, 0.05};
  for (size_t i = 0; i < sizeof noises / sizeof *noises; i++) {
    int wrong = 0;
    for (int trial = 0; trial < TRIALS; trial++)
      wrong += !sprof_interval_holds_one(measure_until_narrow(1, noises[i]));
    printf("noise %g: %d of %d\n", noises[i], wrong, TRIALS);
    CHECK(wrong <= TRIALS / 20);
  }
}

static void two_percent_is_found(void) {
  int found = 0;
  for (int trial = 0; trial < 100; trial++)
    found += measure_until_narrow(1.02, 0.01).low > 1;
  CHECK(found >= 95);
}

static void few_ratios_bound_nothing(void) {
  const double ratios[] = {2, 2, 8, 8, 4, 4, 4, 4};
  struct sprof_interval interval = sprof_interval_of(ratios, SPROF_LEAST_RATIOS - 1);
  CHECK(interval.estimate == 4 && interval.low == 0 && isinf(interval.high));
  interval = sprof_interval_of(ratios, SPROF_LEAST_RATIOS);
  CHECK(interval.estimate == 4 && interval.low == 2 && interval.high == 8);
}

int main(void) {
  RUN(equals_are_called_different_at_most_once_in_twenty);
  RUN(two_percent_is_found);
  RUN(few_ratios_bound_nothing);
}
