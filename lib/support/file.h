// Reading whole files, and comparing paths.
#ifndef SPROF_SUPPORT_FILE_H
#define SPROF_SUPPORT_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/stat.h>

#include "error.h"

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

// Whether `path` leads to the file that has this status.
bool sprof_path_names(const char *path, const struct stat *file);

// Whether `path` is `folder` or lies in it, by their text.
bool sprof_path_is_within(const char *path, const char *folder);

// How many final components two paths share.
unsigned sprof_path_common_tail(const char *a, const char *b);

// `path` as seen from the absolute `folder`, without "." and "..". The caller frees it.
char *sprof_path_absolute(const char *path, const char *folder);

// A path that says nothing of where a build ran: `path`, as seen from the absolute `folder`, made
// relative to that folder and stripped of leading "../". The caller frees it.
char *sprof_path_portable(const char *path, const char *folder);

#endif
