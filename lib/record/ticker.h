// Plain samples, from the kernel's perf events: where a timer found a thread. They measure time
// rather than executions, but need neither ptrace nor a decoder for the processor.
#ifndef SPROF_RECORD_TICKER_H
#define SPROF_RECORD_TICKER_H

#include "maps.h"

// Of CPU time between samples, in nanoseconds. A sample costs a few microseconds.
#define SPROF_TICK_PERIOD 500000

struct sprof_ticker;

// Starts sampling one thread. NULL, with errno set, on failure.
struct sprof_ticker *sprof_ticker_create(pid_t tid);

// Accepts NULL.
void sprof_ticker_destroy(struct sprof_ticker *ticker);

// Moves the waiting samples to the recording, and returns their number.
uint64_t sprof_ticker_drain(struct sprof_ticker *ticker, struct sprof_maps *maps);

#endif
