// An INPUT argument: a profile or a recording of any kind, told apart by its contents.
#ifndef SPROF_INPUT_H
#define SPROF_INPUT_H

#include "collect/perf/perf.h"
#include "collect/sum.h"

struct input_options {
  bool ignore_branch_stacks;
  const char *event;           // or NULL
  const char *const *binaries; // that the user named
  size_t binary_count;
  bool is_one_of_many;
};

// It has one of a profile, a recording, or an addition to the sum.
struct input {
  struct sprof_profile *profile;
  struct sprof_recording *recording;
  bool is_perf;
  struct sprof_perf_facts perf;
};

// For messages.
const char *input_name(const char *path);

// "-" is standard input. A raw recording goes straight into `sum`. Shows the progress of a long
// recording on a terminal. Call input_deinit after a failure too.
struct sprof_error *input_init(struct input *input, const char *path,
                               const struct input_options *options, struct sprof_sum *sum);
void input_deinit(struct input *input);

// Adds the recording's profile to *profile, which may be NULL.
struct sprof_error *symbolize_into(const struct sprof_recording *recording,
                                   const struct input_options *options,
                                   struct sprof_profile **profile);

// The same for each of its parts.
struct sprof_error *symbolize_sum_into(const struct sprof_sum *sum,
                                       const struct input_options *options,
                                       struct sprof_profile **profile);

// Takes over `term`.
void absorb_profile(struct sprof_profile **sum, struct sprof_profile *term);

#endif
