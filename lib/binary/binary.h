// An ELF program or library, together with its separate debug file.
#ifndef SPROF_BINARY_BINARY_H
#define SPROF_BINARY_BINARY_H

#include "support/bytes.h"

struct sprof_binary;

struct sprof_error *sprof_binary_open(const char *path, struct sprof_binary **ret);

// Opens the separate debug file of the binary `fd`, as a process whose root folder is `root` would
// find it, for which the binary is at `path`. Returns -1 if there is none, or no need of one.
int sprof_binary_find_debug_file(const char *path, int fd, const char *root);

// Accepts NULL.
void sprof_binary_destroy(struct sprof_binary *binary);

// The named section, unpacked, from the file or else from its debug file. It is empty if there is
// none, and lasts as long as the binary.
struct sprof_error *sprof_binary_section(struct sprof_binary *binary, const char *name,
                                         struct sprof_cursor *ret);

#endif
