// Makes a profile small enough to keep with a package.
#ifndef SPROF_PROFILE_TRIM_H
#define SPROF_PROFILE_TRIM_H

#include "profile.h"

// Drops the coldest functions, which together hold at most `percent` (below 100) of the total.
// They become unknown, not cold: one that was also inlined into a function that stays is kept, and
// names are no longer listed.
void sprof_trim(struct sprof_profile *profile, double percent);

#endif
