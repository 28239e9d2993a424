// When the worker saves, and what it says then. Saving takes a while, so a copy of it does that.
#ifndef SPROF_COLLECT_LIVE_SAVES_H
#define SPROF_COLLECT_LIVE_SAVES_H

#include "aggregator.h"
#include "forwarder.h"
#include "recorder.h"
#include "worker.h"

enum { LEAST_SAMPLES = 10 };

struct worker {
  const struct sprof_worker_setup *setup;
  const struct sprof_record_options *options;
  struct sprof_record_progress *progress;
  struct sprof_recorder recorder;
  struct sprof_backlog backlog; // taken over from the recorder
  struct sprof_aggregator *aggregator;
  struct sprof_recording *recording;
  struct sprof_forwarder forwarder;
  pid_t command, saver; // 0 unless they run
  enum sprof_save occasion;
  int saver_status;
  bool is_ending, has_mentioned_losses;
  uint64_t start, next_chores, next_save;
  uint64_t own_time, saver_time, own_preemptions; // as far as they are accounted for
};

// For the caller. Takes over `error`, which may be NULL.
void sprof_keep_error(const struct worker *worker, struct sprof_error *error);

// In place of the one so far.
void sprof_start_recording(struct worker *worker);

// False, with errno set, if there is no process for it.
bool sprof_start_saving(struct worker *worker, enum sprof_save occasion);

// `is_full` is as sprof_files_are_full says.
void sprof_save_if_due(struct worker *worker, uint64_t now, bool is_full);

void sprof_cancel_interim_save(const struct worker *worker);

bool sprof_has_enough_to_save(const struct sprof_record_progress *progress);

// Of samples that were refused or too old; only once.
void sprof_mention_losses(struct worker *worker);

#endif
