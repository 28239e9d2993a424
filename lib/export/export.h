// Writes any profile in any format. A profile without samples is an error.
#ifndef SPROF_EXPORT_EXPORT_H
#define SPROF_EXPORT_EXPORT_H

#include "format/format.h"

// Sorts the profile, and fills the empty buffer.
struct sprof_error *sprof_profile_format(struct sprof_profile *profile, enum sprof_format format,
                                         struct sprof_buffer *out);

// What a file of this format may replace. A view cannot take the place of a profile.
const struct sprof_output_kind *sprof_format_kind(enum sprof_format format);

// Writes to a file, as sprof_output_write.
struct sprof_error *sprof_profile_write(struct sprof_profile *profile, enum sprof_format format,
                                        const char *path);

#endif
