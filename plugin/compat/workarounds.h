// Passes that steer round faults of some of GCC's releases.
#ifndef SPROF_PLUGIN_COMPAT_WORKAROUNDS_H
#define SPROF_PLUGIN_COMPAT_WORKAROUNDS_H

#include "gcc.h"

unsigned keep_recursion_whole(function *);
unsigned guess_rounded_zeros(function *fn);
unsigned avoid_half_vectors(function *fn);

#endif
