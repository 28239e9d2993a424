// What a compile made of the profile. The block map stores these numbers, for `sprof check`.
#ifndef SPROF_BLOCKMAP_OUTCOME_H
#define SPROF_BLOCKMAP_OUTCOME_H

#include <stdint.h>

enum sprof_match_status {
  SPROF_MATCHED,       // the code is as it was profiled, if perhaps on other lines
  SPROF_RECOVERED,     // by stale matching
  SPROF_RENAMED,       // by a rule, or by its shape; perhaps stale too
  SPROF_TOO_DIFFERENT, // the name is here, but none of the counts were used
  SPROF_UNOPTIMIZED,   // compiled at -O0 or -Og, where no pass uses counts
  SPROF_MATCH_STATUSES
};

#define SPROF_MILLION 1000000

// What became of one body of the profile.
struct sprof_outcome {
  uint64_t body; // its id
  enum sprof_match_status status;
  uint32_t samples_placed, records_placed; // in millionths
};

#endif
