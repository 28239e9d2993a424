// The folder into which `sprof record --every` writes.
#ifndef SPROF_SLICES_H
#define SPROF_SLICES_H

#include "support/bytes.h"

// Makes it if it is missing, and checks that it takes files.
struct sprof_error *slices_prepare(const char *folder);

// Writes a file whose name is new on any machine, and sorts by time. Then removes the oldest
// slices, until `keep` are left, unless that is 0.
struct sprof_error *slices_add(const char *folder, const char *suffix,
                               const struct sprof_buffer *contents, size_t keep);

#endif
