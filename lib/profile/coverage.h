// How thin a profile is. Its coverage is the percentage of the program's executions that lie in
// code which it has seen run.
//
// By Good and Turing, the rest is about the share of the counts that only one sample saw, the
// *lone* ones. Only the recording knows that share. So a profile keeps the count, in grains, below
// which its records hold as much. That stays meaningful in a merge, which lifts the records that
// several inputs have above it.
#ifndef SPROF_PROFILE_COVERAGE_H
#define SPROF_PROFILE_COVERAGE_H

#include "profile.h"

// From this on, more samples hardly make a build faster.
#define SPROF_AMPLE_COVERAGE 99.0

// For the profile of one recording. `lone_share` is negative if that cannot tell.
void sprof_profile_set_sampling(struct sprof_profile *profile, uint64_t samples, double lone_share);

// 100 for exact counts, and 0 for none.
double sprof_profile_coverage(const struct sprof_profile *profile);

// Roughly how many times as long to record, to get from one coverage to another below 100.
double sprof_times_as_long(double coverage, double wanted);

#endif
