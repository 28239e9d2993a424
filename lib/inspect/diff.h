// How two profiles differ. A location is a function's name stem, its source and a key, wherever
// the function was inlined; its share is its count over the sum of the profile's.
#ifndef SPROF_INSPECT_DIFF_H
#define SPROF_INSPECT_DIFF_H

#include "profile/profile.h"

// A function's part in the difference. All figures are percentages of a whole profile.
struct sprof_change {
  const struct sprof_symbol *symbol; // one of its bodies, in the second profile if it is there
  double before, after;
  double moved;           // half the sum of its locations' changes; all add to 100 - overlap
  struct sprof_key place; // the location that changed most
  double place_before, place_after;
};

struct sprof_diff {
  double overlap;                            // the sum of each location's smaller share
  double drift;                              // the sum of each location's sprof_drift
  SPROF_VECTOR(struct sprof_change) changes; // most moved first, and none that did not; free these
};

// Both profiles have samples, and must outlive the result.
struct sprof_diff sprof_diff_of(const struct sprof_profile *before,
                                const struct sprof_profile *after);

#endif
