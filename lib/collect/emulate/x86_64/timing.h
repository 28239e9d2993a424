// Estimates how long a processor takes over a trace, by a small model of an out-of-order core.
// Only the ratios between estimates matter to a profile.
#ifndef SPROF_COLLECT_EMULATE_X86_64_TIMING_H
#define SPROF_COLLECT_EMULATE_X86_64_TIMING_H

#include "caches.h"
#include "machine.h"
#include "predictor.h"

// Starts as all zeros, and learns from one trace to the next.
struct timing {
  struct predictor predictor;
  struct caches caches;
};

// In nanoseconds; at least 1. Also lists the burst's mispredictions.
uint64_t sprof_timing_estimate(struct timing *timing, const struct machine *machine,
                               struct sprof_burst *burst);

#endif
