// From address counts to a profile, by each binary's block map, or else by its DWARF.
#ifndef SPROF_SYMBOLIZE_SYMBOLIZE_H
#define SPROF_SYMBOLIZE_SYMBOLIZE_H

#include "collect/recording.h"

struct sprof_symbolize_options {
  // If any are given: files to use in place of the recorded paths, and the only ones to keep.
  const char *const *binaries;
  size_t binary_count;
  // Gets what the user should know although the work succeeded. May be NULL.
  void (*notice)(const char *message);
  size_t threads; // that may work on different binaries at once; 0 means 1
};

// Leaves the recording as it is. It is an error, which says what to do, if no sample finds a place.
struct sprof_error *sprof_symbolize(const struct sprof_recording *recording,
                                    const struct sprof_symbolize_options *options,
                                    struct sprof_profile **ret);

#endif
