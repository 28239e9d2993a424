// Finds files by build ID and by debug link. Each function gives NULL if it finds none.
#ifndef SPROF_BINARY_LOOKUP_H
#define SPROF_BINARY_LOOKUP_H

#include "elf_file.h"

enum sprof_reach {
  SPROF_REACH_LOCAL,
  SPROF_REACH_SERVERS, // also those in DEBUGINFOD_URLS
};

// Has all searches by build ID look through this folder too, as through those of SPROF_DEBUG_PATH.
// Call it before the first, with a string that lasts.
void sprof_lookup_add_folder(const char *path);

// The program or library itself.
struct sprof_elf *sprof_lookup_code(struct sprof_build_id id, enum sprof_reach reach);

// The separate debug file of `file`.
struct sprof_elf *sprof_lookup_debug(const struct sprof_elf *file, enum sprof_reach reach);

// Opens the separate debug file of the binary `fd`, as a process whose root folder is `root` would
// find it, for which the binary is at `path`. Returns -1 if there is none, or no need of one.
int sprof_lookup_debug_in_root(const char *path, int fd, const char *root);

// The file into which dwz moved what `file` shares with others; `name` and `id` are from its link.
struct sprof_elf *sprof_lookup_shared(const struct sprof_elf *file, const char *name,
                                      struct sprof_build_id id);

#endif
