// Whole files: mapped for reading, and replaced whole or not at all.
#ifndef SPROF_FILE_H
#define SPROF_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/stat.h>

#include "sprof/error.h"

struct sprof_file {
  const uint8_t *data;
  size_t size;
  bool mapped;
};

// Maps a regular file, or reads a pipe to its end.
struct sprof_error *sprof_file_init(struct sprof_file *file, const char *path);

// The same for an open file, of which just the `size` bytes at `head` have been read. False, with
// errno set, on failure.
bool sprof_file_init_rest(struct sprof_file *file, int fd, const void *head, size_t size);

// Accepts a file of all zeros.
void sprof_file_deinit(struct sprof_file *file);

// Tells, before long work, whether sprof_file_replace could create `path`. Changes nothing.
struct sprof_error *sprof_file_check_writable(const char *path);

// After a failure or a kill, an existing file is as it was. Links are followed; a device or a pipe
// is written in place.
struct sprof_error *sprof_file_replace(const char *path, const void *data, size_t size);

// Whether `path` leads to the file that has this status.
bool sprof_path_names(const char *path, const struct stat *file);

// How many final components two paths share.
unsigned sprof_path_common_tail(const char *a, const char *b);

// `path` as seen from the absolute `folder`, without "." and "..". The caller frees it.
char *sprof_path_absolute(const char *path, const char *folder);

// A path that says nothing of where a build ran: `path`, as seen from the absolute `folder`, made
// relative to that folder and stripped of leading "../". The caller frees it.
char *sprof_path_portable(const char *path, const char *folder);

#endif
