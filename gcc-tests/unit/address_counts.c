#include "symbolize/address_counts.h"

#include "check.h"

enum { SPACE = 60, MAX_RANGES = 12 };

static void check_span(const struct sprof_address_counts *counted, const struct sprof_tally *ranges,
                       size_t count, uint64_t begin, uint64_t end) {
  uint64_t runs = 0, earliest = UINT64_MAX, seen = 0;
  for (const struct sprof_tally *range = ranges; range < ranges + count; range++) {
    if (range->from <= begin && begin <= range->to)
      runs += range->count;
    if (range->count && begin < end && range->from < end && range->to >= begin &&
        range->first_seen < earliest)
      earliest = range->first_seen;
  }
  CHECK_EQUAL(sprof_address_count(counted, begin), runs);
  CHECK_EQUAL(sprof_address_counts_touches(counted, begin, end, &seen) ? seen : UINT64_MAX,
              earliest);
}

static void counts_agree_with_their_ranges(void) {
  for (uint64_t round = 0, seed = 1; round < 300 && !test_failed; round++) {
    struct sprof_tally ranges[MAX_RANGES];
    size_t count = random_below(&seed, MAX_RANGES);
    for (size_t i = 0; i < count; i++) {
      ranges[i].from = random_below(&seed, SPACE);
      ranges[i].to = ranges[i].from + random_below(&seed, 9);
      ranges[i].count = random_below(&seed, 5);
      ranges[i].first_seen = random_below(&seed, 20);
    }
    struct sprof_address_counts *counted = sprof_address_counts_create(ranges, count);
    for (uint64_t begin = 0; begin < SPACE + 10; begin++)
      check_span(counted, ranges, count, begin, begin + random_below(&seed, 12));
    sprof_address_counts_destroy(counted);
  }
}

static void counts_saturate(void) {
  const struct sprof_tally ranges[] = {{0, 9, UINT64_MAX - 1, 0, 0}, {5, 20, 7, 0, 0}};
  struct sprof_address_counts *counted = sprof_address_counts_create(ranges, 2);
  CHECK_EQUAL(sprof_address_count(counted, 9), UINT64_MAX);
  CHECK_EQUAL(sprof_address_count(counted, 10), 7);
  sprof_address_counts_destroy(counted);
}

int main(void) {
  RUN(counts_agree_with_their_ranges);
  RUN(counts_saturate);
}
