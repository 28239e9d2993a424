// Plain samples, from the kernel's perf events: where a timer found a thread. They measure time
// rather than executions, but need neither ptrace nor a decoder for the processor.
#ifndef SPROF_COLLECT_LIVE_TICKER_H
#define SPROF_COLLECT_LIVE_TICKER_H

#include "maps.h"

struct sprof_ticker;

// Samples a thread once in `period` nanoseconds of its CPU time. NULL, with errno set, on failure.
struct sprof_ticker *sprof_ticker_create(pid_t tid, uint64_t period);

// Accepts NULL.
void sprof_ticker_destroy(struct sprof_ticker *ticker);

// Moves the waiting samples to the recording, and returns their number.
uint64_t sprof_ticker_drain(struct sprof_ticker *ticker, struct sprof_maps *maps);

#endif
