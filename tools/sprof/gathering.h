// Makes one profile of many inputs, on all processors.
#ifndef SPROF_GATHERING_H
#define SPROF_GATHERING_H

#include "input.h"
#include "support/folder.h"

struct gathering_options {
  struct input_options input;
  bool skip_bad;
  bool wants_branch_stacks;
};

struct sprof_error *gather(const struct sprof_paths *paths, const struct gathering_options *options,
                           struct sprof_profile **ret);

#endif
