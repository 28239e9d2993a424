// Hot and cold across a whole profile.
#ifndef SPROF_PROFILE_SUMMARY_H
#define SPROF_PROFILE_SUMMARY_H

#include "profile.h"

#define SPROF_PERMILLE 1000

// The distribution of counts, with all instances of a function added up.
struct sprof_summary {
  uint64_t total, max_count;
  uint32_t sources; // of all functions
  uint64_t grain;   // the largest
  // The largest c such that counts of at least c hold that many thousandths of the total.
  // Never rises with the index. UINT64_MAX if there are no samples, so that nothing is hot.
  uint64_t threshold[SPROF_PERMILLE + 1];
};

void sprof_summarize(const struct sprof_profile *profile, struct sprof_summary *ret);

#endif
