// Stops a thread by ptrace, at a moment when that disturbs neither it nor its siblings.
#ifndef SPROF_COLLECT_LIVE_STOP_H
#define SPROF_COLLECT_LIVE_STOP_H

#include "collect/emulate/registers.h"
#include "family.h"

enum sprof_stop_outcome {
  SPROF_STOP_TAKEN,
  SPROF_STOP_MISSED,    // the thread has run again, or has ended
  SPROF_STOP_ABANDONED, // the same, but it is attached until the calling thread ends
  SPROF_STOP_REFUSED,   // it may not be traced, or runs code of another kind
};

// For a thread that has waited for the caller's processor, in user mode, since before its last
// scan. Calls `take` with its registers, and lets it go.
enum sprof_stop_outcome sprof_stop(const struct sprof_thread *thread,
                                   void (*take)(void *context, const struct sprof_registers *),
                                   void *context);

#endif
