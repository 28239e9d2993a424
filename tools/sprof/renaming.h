// The option --remap of the commands that read whole profiles.
#ifndef SPROF_RENAMING_H
#define SPROF_RENAMING_H

#include "apply/remap/remap.h"
#include "command.h"

enum { OPTION_REMAP = 512 };

#define REMAP_OPTION                                                                               \
  { "remap", OPTION_REMAP, "FILE", .doc = "Rename functions by the rules in FILE, from old to new" }

struct renaming {
  const char *path; // NULL without the option
  struct sprof_remap *rules;
};

// Call renaming_deinit after a failure too.
struct sprof_error *renaming_init(struct renaming *renaming, const char *path);
void renaming_deinit(struct renaming *renaming);

// Replaces the profile, which was read from `name`, if there are rules.
void renaming_apply(const struct renaming *renaming, const char *name,
                    struct sprof_profile **profile);

#endif
