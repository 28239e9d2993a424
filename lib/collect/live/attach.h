// Opens and closes the perf events of threads, cgroups or the machine.
#ifndef SPROF_COLLECT_LIVE_ATTACH_H
#define SPROF_COLLECT_LIVE_ATTACH_H

#include "sampler.h"

struct perf_event_attr sprof_events_attributes(const struct sprof_events *events, uint64_t period);

// On all processors or on none. False, with errno set, on failure. `target` is a thread, or for
// wide events a cgroup's descriptor or -1.
bool sprof_events_attach(struct sprof_events *events, const struct perf_event_attr *attributes,
                         int target);

// Those from this index of `fds` on.
void sprof_events_close_from(struct sprof_events *events, size_t first);

// Sets `is_wide` if the scope can have such events, and they are allowed.
void sprof_events_try_wide(struct sprof_events *events);

// The rest need the lock.

// Gives events to all in the scope that has none.
void sprof_events_sweep(struct sprof_events *events);

// Closes them all.
void sprof_events_detach(struct sprof_events *events);

// Keeps the events of threads that fork often from going to their children.
void sprof_events_anchor_parents(struct sprof_events *events);

// Those that were set before `time`.
void sprof_events_expire_breakpoints(struct sprof_events *events, uint64_t time);

#endif
