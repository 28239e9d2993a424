// Samples that are still to be added to the recording. Adding takes longer than copying, so it is
// left until the sampled thread has its processor back, and may be done on another.
#ifndef SPROF_COLLECT_LIVE_BACKLOG_H
#define SPROF_COLLECT_LIVE_BACKLOG_H

#include "collect/emulate/burst.h"
#include "maps.h"

// Its parts follow those of the entry before, in the backlog's vectors.
struct sprof_backlog_entry {
  size_t run_count, observation_count, vma_count;
  bool is_plain;
  double weight;
  uint64_t time; // by sprof_now
};

// All zeros is empty.
struct sprof_backlog {
  SPROF_VECTOR(struct sprof_backlog_entry) entries;
  SPROF_VECTOR(struct sprof_run) runs;
  SPROF_VECTOR(struct sprof_observation) observations;
  SPROF_VECTOR(struct sprof_vma) vmas; // that an entry's code lay in; they hold references
};

void sprof_backlog_deinit(struct sprof_backlog *backlog);

void sprof_backlog_clear(struct sprof_backlog *backlog);

// Copies a burst of thread `tid`, with what `maps` have at its addresses.
void sprof_backlog_add(struct sprof_backlog *backlog, const struct sprof_burst *burst,
                       struct sprof_maps *maps, pid_t tid);

// The same for a plain sample, which is kept as a run of one instruction.
void sprof_backlog_add_tick(struct sprof_backlog *backlog, uint64_t address, double weight,
                            struct sprof_maps *maps, pid_t tid);

#endif
