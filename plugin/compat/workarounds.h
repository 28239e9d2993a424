// Ways round faults of GCC's releases.
#ifndef SPROF_PLUGIN_COMPAT_WORKAROUNDS_H
#define SPROF_PLUGIN_COMPAT_WORKAROUNDS_H

#include "gcc.h"

// Gives each argument the whole value that the command line has.
void mend_arguments(plugin_name_args *plugin);

// These are passes.
unsigned keep_recursion_whole(function *);
unsigned guess_rounded_zeros(function *fn);
unsigned avoid_half_vectors(function *fn);

#endif
