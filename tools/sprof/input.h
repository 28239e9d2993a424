// An INPUT argument: a profile, a perf.data or callgrind's output, told apart by its contents.
#ifndef SPROF_INPUT_H
#define SPROF_INPUT_H

#include "collect/perf/perf.h"

struct input {
  const char *name; // for messages
  struct sprof_profile *profile;
  struct sprof_recording *recording; // NULL if the input is a profile
  bool is_perf;
  struct sprof_perf_facts perf;
};

// "-" is standard input. Shows the progress of a long recording on a terminal. Call input_deinit
// after a failure too.
struct sprof_error *input_init(struct input *input, const char *path, bool ignore_branch_stacks);
void input_deinit(struct input *input);

// Gives a recording its profile; does nothing to a profile. `binaries` may be empty.
struct sprof_error *input_symbolize(struct input *input, const char *const *binaries, size_t count);

#endif
