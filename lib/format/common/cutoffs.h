// The summary that GCC's version 3 and LLVM's binary files begin with. Compilers trust it for
// their thresholds of hot and cold.
#ifndef SPROF_FORMAT_COMMON_CUTOFFS_H
#define SPROF_FORMAT_COMMON_CUTOFFS_H

#include "profile/profile.h"

// Both formats have the same fields, but encode counts and shares each in its own way.
typedef void number_writer(struct sprof_buffer *out, uint64_t number);
void sprof_cutoffs_write(const struct sprof_profile *profile, number_writer *write_count,
                         number_writer *write_share, struct sprof_buffer *out);

#endif
