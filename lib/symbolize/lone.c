// The share of the counted code that only one sample saw: see profile/coverage.h.
#include "dso.h"

// Where a range begins or ends.
struct boundary {
  sprof_address address;
  const struct sprof_tally *range;
  int step; // 1 or -1
};

static int by_address(const void *a, const void *b) {
  return SPROF_ORDER(((const struct boundary *)a)->address, ((const struct boundary *)b)->address);
}

// Of the ranges that hold an address. Wrapping does these sums no harm.
struct overlap {
  uint64_t count, sightings, times, squared_times;
};

static void add_sighting(struct overlap *overlap, uint64_t time, int step) {
  overlap->sightings += (uint64_t)step;
  overlap->times += (uint64_t)step * time;
  overlap->squared_times += (uint64_t)step * time * time;
}

// The times are all equal if their variance is 0.
static bool is_lone(const struct overlap *overlap) {
  return overlap->sightings * overlap->squared_times == overlap->times * overlap->times;
}

double sprof_dsos_lone_share(const struct sprof_dsos *dsos) {
  SPROF_AUTO SPROF_VECTOR(struct boundary) boundaries = {0};
  sprof_foreach (dso, dsos)
    if (dso->placed > 0)
      sprof_foreach (range, &dso->tallies[SPROF_RANGE]) {
        sprof_push(&boundaries, {range->from, range, 1});
        sprof_push(&boundaries, {range->to + 1, range, -1});
      }
  sprof_sort(&boundaries, by_address);
  struct overlap overlap = {0};
  double lone = 0, all = 0;
  for (size_t i = 0; i + 1 < boundaries.count; i++) {
    const struct boundary *at = &boundaries.items[i];
    overlap.count += (uint64_t)at->step * at->range->count;
    add_sighting(&overlap, at->range->first_seen, at->step);
    add_sighting(&overlap, at->range->last_seen, at->step);
    double weight = (double)overlap.count * (double)(at[1].address - at->address);
    all += weight;
    lone += is_lone(&overlap) ? weight : 0;
  }
  return all > 0 ? lone / all : -1;
}
