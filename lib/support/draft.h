// A file that is being written, and that vanishes unless it is given a name. Functions return
// false, with errno set, on failure.
#ifndef SPROF_SUPPORT_DRAFT_H
#define SPROF_SUPPORT_DRAFT_H

#include <stdbool.h>
#include <stddef.h>

#include "temporary.h"

struct sprof_draft {
  int fd;
  char *folder;
  struct sprof_temporary name; // zeros while it has none
};

// Creates an empty draft in the folder of `neighbor`. It needs sprof_draft_deinit in any case.
bool sprof_draft_init(struct sprof_draft *draft, const char *neighbor);

// Keeps errno.
void sprof_draft_deinit(struct sprof_draft *draft);

// Gives the draft a name in its folder. Without `replace`, EEXIST means that the name is taken.
bool sprof_draft_publish(struct sprof_draft *draft, const char *path, bool replace);

#endif
