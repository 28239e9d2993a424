// Finds the base of a thread's own variables, which a perf sample lacks.
#ifndef SPROF_COLLECT_EMULATE_X86_64_THREAD_POINTER_H
#define SPROF_COLLECT_EMULATE_X86_64_THREAD_POINTER_H

#include <sys/types.h>

#include "collect/emulate/pages.h"

// The FS base of a thread, from what its C library tells the kernel; UNKNOWN_BASE if it is not
// found.
uint64_t sprof_find_thread_pointer(pid_t tid, struct pages *pages);

#endif
