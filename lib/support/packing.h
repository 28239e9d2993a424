// Compression, as Zstandard frames.
#ifndef SPROF_SUPPORT_PACKING_H
#define SPROF_SUPPORT_PACKING_H

#include "bytes.h"

// Appends a frame. Like every allocation, this ends the process if memory runs out.
void sprof_pack(const struct sprof_buffer *contents, int level, struct sprof_buffer *out);

// Replaces *ret with the contents of a frame, unless they are larger than `limit`.
struct sprof_error *sprof_unpack(struct sprof_cursor frame, uint64_t limit,
                                 struct sprof_buffer *ret);

#endif
