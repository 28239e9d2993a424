// The files of pprof and its viewers. The plugin does not link these, so they are not among the
// formats that sprof_profile_read knows.
#ifndef SPROF_FORMAT_PPROF_PPROF_H
#define SPROF_FORMAT_PPROF_PPROF_H

#include "profile/profile.h"

// Compressed or not.
bool sprof_is_pprof(const void *data, size_t size);

// Each record becomes a sample, whose stack is what was inlined around it.
struct sprof_error *sprof_pprof_write(const struct sprof_profile *profile,
                                      struct sprof_buffer *out);

#endif
