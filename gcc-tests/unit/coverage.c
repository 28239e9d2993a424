#include "symbolize/coverage.h"

#include "check.h"

enum { SPACE = 60, MAX_RANGES = 12 };

static void check_span(const struct sprof_coverage *coverage, const struct sprof_tally *ranges,
                       size_t count, uint64_t begin, uint64_t end) {
  uint64_t runs = 0, earliest = UINT64_MAX, seen = 0;
  for (const struct sprof_tally *range = ranges; range < ranges + count; range++) {
    if (range->from <= begin && begin <= range->to)
      runs += range->count;
    if (range->count && begin < end && range->from < end && range->to >= begin &&
        range->first_seen < earliest)
      earliest = range->first_seen;
  }
  CHECK_EQUAL(sprof_coverage_count(coverage, begin), runs);
  CHECK_EQUAL(sprof_coverage_touches(coverage, begin, end, &seen) ? seen : UINT64_MAX, earliest);
}

static void coverage_agrees_with_its_ranges(void) {
  for (uint64_t round = 0, seed = 1; round < 300 && !test_failed; round++) {
    struct sprof_tally ranges[MAX_RANGES];
    size_t count = random_below(&seed, MAX_RANGES);
    for (size_t i = 0; i < count; i++) {
      ranges[i].from = random_below(&seed, SPACE);
      ranges[i].to = ranges[i].from + random_below(&seed, 9);
      ranges[i].count = random_below(&seed, 5);
      ranges[i].first_seen = random_below(&seed, 20);
    }
    struct sprof_coverage *coverage = sprof_coverage_create(ranges, count);
    for (uint64_t begin = 0; begin < SPACE + 10; begin++)
      check_span(coverage, ranges, count, begin, begin + random_below(&seed, 12));
    sprof_coverage_destroy(coverage);
  }
}

static void coverage_saturates(void) {
  const struct sprof_tally ranges[] = {{0, 9, UINT64_MAX - 1, 0}, {5, 20, 7, 0}};
  struct sprof_coverage *coverage = sprof_coverage_create(ranges, 2);
  CHECK_EQUAL(sprof_coverage_count(coverage, 9), UINT64_MAX);
  CHECK_EQUAL(sprof_coverage_count(coverage, 10), 7);
  sprof_coverage_destroy(coverage);
}

int main(void) {
  RUN(coverage_agrees_with_its_ranges);
  RUN(coverage_saturates);
}
