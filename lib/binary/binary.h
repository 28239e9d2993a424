// An ELF program or library, together with its separate debug file.
#ifndef SPROF_BINARY_BINARY_H
#define SPROF_BINARY_BINARY_H

#include "support/bytes.h"

struct sprof_binary;

struct sprof_error *sprof_binary_open(const char *path, struct sprof_binary **ret);

// Accepts NULL.
void sprof_binary_destroy(struct sprof_binary *binary);

// The named section, unpacked, from the file or else from its debug file. It is empty if there is
// none, and lasts as long as the binary.
struct sprof_error *sprof_binary_section(struct sprof_binary *binary, const char *name,
                                         struct sprof_cursor *ret);

#endif
