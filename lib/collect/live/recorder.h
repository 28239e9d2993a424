// What the methods of taking samples share, and how the worker drives them.
#ifndef SPROF_COLLECT_LIVE_RECORDER_H
#define SPROF_COLLECT_LIVE_RECORDER_H

#include "backlog.h"
#include "family.h"
#include "pace.h"
#include "record.h"

struct sprof_recorder {
  struct sprof_scope scope;
  // What to try a method on: the command, which has not yet called exec; the first root; or else
  // the recorder itself.
  pid_t pid;
  bool is_command;
  bool is_frugal; // it runs all the time, and so has one small engine
  size_t descriptor_limit;

  pthread_mutex_t lock; // for all below, but for the counts that the aggregator keeps in `progress`
  struct sprof_pace pace;
  struct sprof_files files;
  struct sprof_family family;
  struct sprof_backlog backlog;
  struct sprof_record_progress *progress;

  // Those of the method that was chosen. All are called without the lock.
  void *state;
  // Does what is due, and returns the time for the next call. Since the last, the worker's own work
  // may have taken `own_cost` nanoseconds from the program.
  uint64_t (*advance)(void *state, uint64_t own_cost);
  // In a forked process: closes what would otherwise keep the program sampled. May be NULL.
  void (*disown)(void *state);
  // Ends sampling, with all samples in the backlog, and frees the state.
  void (*destroy)(void *state);
};

// Takes the lock, if it can without a sleep, which would give a sampled thread its processor back.
void sprof_recorder_lock_awake(struct sprof_recorder *recorder);

// Sets up the method, or for SPROF_METHOD_AUTO the best that is allowed and harmless. The error, or
// a notice if only plain samples can be taken, says what to grant.
struct sprof_error *sprof_recorder_choose_method(struct sprof_recorder *recorder,
                                                 enum sprof_method method,
                                                 void (*notice)(const char *message));

#endif
