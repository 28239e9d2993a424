// sprof's own binary format (docs/profile-format.md).
#ifndef SPROF_FORMAT_NATIVE_NATIVE_H
#define SPROF_FORMAT_NATIVE_NATIVE_H

#include "profile/profile.h"

// Equal profiles give equal bytes. Sorts the profile.
void sprof_native_write(struct sprof_profile *profile, struct sprof_buffer *out);

// Whether the data begins like a native profile, however little there is of it.
bool sprof_is_native(const void *data, size_t size);

// Checks and decodes a whole native profile into an empty one. The caller adds the file's name.
struct sprof_error *sprof_native_read(const void *data, size_t size, struct sprof_profile *profile);

// Without decoding the rest.
struct sprof_error *sprof_native_read_period(const void *data, size_t size,
                                             struct sprof_period *ret);

// Functions that should lie next to each other have near or equal ranks, from 0. This is that of
// all that the profile does not know.
enum { SPROF_LAST_RANK = 9999 };

// What the file states of each body, so that a compile need not decode its instances.
struct sprof_body_facts {
  uint64_t samples;   // in the body's own records, over all its instances
  uint32_t sources;   // of all functions that hold an instance
  uint64_t grain;     // the largest of those functions'
  uint64_t first_run; // the least of those functions'; 0 if unknown
};

#endif
