// The files that commands write. Each appears whole or not at all, and takes the place only of an
// empty file or one of its own kind. Links are followed. A stream (a pipe, a character device, or
// an inherited descriptor such as /dev/stdout) is written where it stands.
#ifndef SPROF_SUPPORT_OUTPUT_H
#define SPROF_SUPPORT_OUTPUT_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

#include "error.h"

struct sprof_output_kind {
  const char *name; // with its article
  // Whether the data, which is not empty, is of this kind, even if damaged.
  bool (*recognize)(const void *data, size_t size);
};

// Tells, before long work, whether sprof_output_write would succeed. Changes nothing.
struct sprof_error *sprof_output_check(const char *path, const struct sprof_output_kind *kind);

// After a failure or a kill, an existing file is as it was. If `path` may not be written, the data
// goes to a new file, which the error names.
struct sprof_error *sprof_output_write(const char *path, const struct sprof_output_kind *kind,
                                       const void *data, size_t size);

// For one of many files: the name must be free, the file outlasts a crash, and after a failure
// the data is nowhere.
struct sprof_error *sprof_output_create(const char *path, const void *data, size_t size);

// A stream can be written only once.
bool sprof_output_is_stream(const char *path);

// A copy of what an output held at first. It starts as zeros, and may lie in shared memory.
struct sprof_backup {
  bool taken;
  char path[PATH_MAX]; // empty if there is no copy
};

// Copies the file that writing to `path` would replace, unless the backup has been taken.
struct sprof_error *sprof_backup_take(struct sprof_backup *backup, const char *path,
                                      const struct sprof_output_kind *kind);

// Removes the copy, unless it is `wanted` and differs from what `path` holds. True if it stays.
bool sprof_backup_settle(const struct sprof_backup *backup, const char *path, bool wanted);

#endif
