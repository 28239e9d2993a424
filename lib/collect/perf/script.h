// The text that `perf script` prints.
#ifndef SPROF_COLLECT_PERF_SCRIPT_H
#define SPROF_COLLECT_PERF_SCRIPT_H

#include "perf.h"

bool sprof_script_recognize(const void *data, size_t size);

// Fills an empty recording, and sets its source. Without mapping events, a sample is placed by its
// symbol, for which the file is read: the one of `binaries` that has its name, or else the one at
// its path. Bare addresses are taken for those of the only binary.
struct sprof_error *sprof_script_parse(const void *data, size_t size,
                                       const struct sprof_perf_options *options,
                                       const char *const *binaries, size_t binary_count,
                                       struct sprof_recording *recording);

#endif
