// A recording as a file: address counts by build ID (docs/raw-format.md).
#ifndef SPROF_COLLECT_RAW_RAW_H
#define SPROF_COLLECT_RAW_RAW_H

#include "collect/sum.h"
#include "support/output.h"

// Whether the data begins like a raw recording, even if it is damaged.
bool sprof_raw_recognize(const void *data, size_t size);

// A raw recording may replace only another.
extern const struct sprof_output_kind sprof_raw_kind;

// Leaves out the notes that could be the program's data, for which it reads the objects' files.
struct sprof_error *sprof_raw_write(const struct sprof_recording *recording,
                                    struct sprof_buffer *out);

// The same, for notes that have been through that.
struct sprof_error *sprof_raw_write_screened(const struct sprof_recording *recording,
                                             struct sprof_buffer *out);

// Adds all of the file, or after an error nothing. Errors lack the file's name.
struct sprof_error *sprof_raw_read(const void *data, size_t size, struct sprof_sum *sum);

#endif
