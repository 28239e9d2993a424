// The methods `events` and `timer`, which rest on the kernel's perf events. No thread is traced,
// signalled or woken.
//
// Each thread of the family has an event on each processor, which its new threads and processes
// inherit. The event samples it once in a period of its CPU time, if it is then in user mode, and
// tells of its context switches, forks, execs and mappings. For cgroups and the whole machine,
// one event on each processor does that for all, where it is allowed.
#ifndef SPROF_COLLECT_LIVE_EVENTS_H
#define SPROF_COLLECT_LIVE_EVENTS_H

#include "recorder.h"

// On success, takes over the engine. Without one, it takes plain samples.
struct sprof_error *sprof_events_start(struct sprof_recorder *recorder,
                                       struct sprof_engine *engine);

#endif
