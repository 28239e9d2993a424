// Picks programs out of a profile that holds several.
#ifndef SPROF_INSPECT_SELECT_H
#define SPROF_INSPECT_SELECT_H

#include "profile/profile.h"

// Replaces the profile by what was sampled in builds of these binaries. If it does not say where
// that was, the functions that they define stay. A binary without samples is an error.
struct sprof_error *sprof_select_programs(struct sprof_profile **profile,
                                          const char *const *binaries, size_t count);

#endif
