// CPU profiles for pprof. Only the innermost address of each sample is used, as a tick.
#ifndef SPROF_COLLECT_PPROF_PPROF_H
#define SPROF_COLLECT_PPROF_PPROF_H

#include "collect/recording.h"

// A file that sprof_is_pprof accepts. It gives a recording if it has addresses, and else a
// profile; the other stays as it is. `event` may be NULL.
struct sprof_error *sprof_pprof_parse(const void *data, size_t size, const char *event,
                                      struct sprof_recording **recording,
                                      struct sprof_profile **profile);

// The older form, which gperftools' profiler writes.
bool sprof_gperftools_recognize(const void *data, size_t size);

// Fills an empty recording of time.
struct sprof_error *sprof_gperftools_parse(const void *data, size_t size,
                                           struct sprof_recording *recording);

#endif
