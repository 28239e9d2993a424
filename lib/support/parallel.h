// Work on all processors.
#ifndef SPROF_SUPPORT_PARALLEL_H
#define SPROF_SUPPORT_PARALLEL_H

#include <stddef.h>

// How many processors the caller may run on.
size_t sprof_count_cpus(void);

// Calls `work` with each item's number below `count`, from up to `threads` threads, which have
// numbers too. Thread 0 is the caller.
void sprof_parallel_for(size_t count, size_t threads,
                        void (*work)(void *context, size_t item, size_t thread), void *context);

#endif
