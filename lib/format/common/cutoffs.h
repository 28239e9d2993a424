// The summary that GCC's version 3 and LLVM's binary files begin with. Compilers trust it for
// their thresholds of hot and cold.
#ifndef SPROF_FORMAT_COMMON_CUTOFFS_H
#define SPROF_FORMAT_COMMON_CUTOFFS_H

#include "profile/profile.h"

enum { CUTOFF_COUNT = 16 };

struct cutoffs {
  uint64_t total, max_count, max_head, record_count, function_count;
  // The largest `records` counts, the least of which is `min_count`, hold that share of the total.
  struct cutoff {
    uint64_t millionths, min_count, records;
  } at[CUTOFF_COUNT];
};

struct cutoffs sprof_cutoffs_of(const struct sprof_profile *profile);

// Both formats have the same fields, but encode counts and shares each in its own way.
typedef void number_writer(struct sprof_buffer *out, uint64_t number);
void sprof_cutoffs_write(const struct cutoffs *cutoffs, number_writer *write_count,
                         number_writer *write_share, struct sprof_buffer *out);

#endif
