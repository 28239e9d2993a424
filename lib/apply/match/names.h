// Compares the names in a profile with those in a build, and remembers what that took.
#ifndef SPROF_APPLY_MATCH_NAMES_H
#define SPROF_APPLY_MATCH_NAMES_H

#include "apply/remap/remap.h"
#include "support/table.h"

struct sprof_names {
  const struct sprof_remap *remap; // may be NULL
  struct sprof_table *known;
};

void sprof_names_init(struct sprof_names *names, const struct sprof_remap *remap);
void sprof_names_deinit(struct sprof_names *names);

// As sprof_remap_key.
struct sprof_remap_key sprof_names_key(struct sprof_names *names, const char *name);

bool sprof_names_equal(struct sprof_names *names, const char *a, const char *b);

// The name without scope, template arguments and parameters, as DWARF has it for a function that
// is given no linkage name: "operator()", "~vector". Lives as long as `names`.
const char *sprof_names_plain(struct sprof_names *names, const char *name);

// LLVM's hash of the name, in decimal. Lives as long as `names`.
const char *sprof_names_md5(struct sprof_names *names, const char *name);

// Whether a symbol of the profile may be the function that this build calls `name`.
bool sprof_names_agree(struct sprof_names *names, const struct sprof_symbol *symbol,
                       const char *name);

#endif
