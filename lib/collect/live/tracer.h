// The method `ptrace`, for machines that forbid perf events. It looks in /proc for threads that
// run, and stops one at a time for a burst. Nothing stays attached in between, so forks, signals
// and execs go on as if nobody watched.
#ifndef SPROF_COLLECT_LIVE_TRACER_H
#define SPROF_COLLECT_LIVE_TRACER_H

#include "recorder.h"

// On success, takes over the engine.
struct sprof_error *sprof_tracer_start(struct sprof_recorder *recorder,
                                       struct sprof_engine *engine);

#endif
