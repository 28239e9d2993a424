// Restates any profile as a stock compiler looks it up: by name, line offset and discriminator.
#ifndef SPROF_EXPORT_PROJECT_H
#define SPROF_EXPORT_PROJECT_H

#include "profile/profile.h"

enum consumer {
  CONSUMER_GCC_2, // of AutoFDO's version 2
  CONSUMER_GCC_3,
  CONSUMER_LLVM,
  CONSUMER_LLVM_MD5, // with every name hashed
};

// Fills and sorts the empty `projection`. Its lines are taken modulo 65536, and keys have no
// columns. What the consumer cannot tell apart is added up, and is one symbol, whether as a
// function or as a target; only CONSUMER_GCC_3 gets paths. LLVM's own functions stay as they are
// for LLVM. The projection borrows the profile's listed names.
struct sprof_error *sprof_project(const struct sprof_profile *profile, enum consumer consumer,
                                  struct sprof_profile *projection);

#endif
