// Exact counts, from Valgrind's callgrind.
#ifndef SPROF_COLLECT_CALLGRIND_CALLGRIND_H
#define SPROF_COLLECT_CALLGRIND_CALLGRIND_H

#include "collect/recording.h"

// Whether the data begins like callgrind's output.
bool sprof_callgrind_recognize(const void *data, size_t size);

// Adds one output file to `recording`.
struct sprof_error *sprof_callgrind_parse(const void *data, size_t size,
                                          struct sprof_recording *recording);

// Runs `command` and all its children under callgrind. *status is as from waitpid.
struct sprof_error *sprof_callgrind_record(char *const *command, struct sprof_recording *recording,
                                           int *status);

#endif
