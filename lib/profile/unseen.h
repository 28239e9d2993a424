// What to expect of code that bursts did not see (docs/plugin.md#unseen-code).
#ifndef SPROF_PROFILE_UNSEEN_H
#define SPROF_PROFILE_UNSEEN_H

#include "profile.h"

// How often code that has this count is taken to have run in ways that the bursts missed.
double sprof_missed_count(double count, double grain);

// From the stem of each function's name that has no counts but is called from code that has, to a
// double: how often it is taken to be called. The caller destroys it.
struct sprof_table *sprof_unseen_callees(const struct sprof_profile *profile);

#endif
