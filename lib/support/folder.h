// The files in a folder.
#ifndef SPROF_SUPPORT_FOLDER_H
#define SPROF_SUPPORT_FOLDER_H

#include "error.h"
#include "memory.h"

// It owns its strings.
struct sprof_paths {
  char **items;
  size_t count, capacity;
};

void sprof_paths_deinit(struct sprof_paths *paths);

bool sprof_is_folder(const char *path);

// Appends the files at any depth, in order of name, and links to files. Hidden ones are left out,
// as they may be drafts. The error is about the first folder that could not be read.
struct sprof_error *sprof_folder_list(const char *folder, struct sprof_paths *paths);

#endif
