// The process that records. The caller of sprof_record only waits for it, and so stays free to be
// stopped with the shell's job, or killed.
#ifndef SPROF_COLLECT_LIVE_WORKER_H
#define SPROF_COLLECT_LIVE_WORKER_H

#include "launch.h"
#include "record.h"

// From the caller, with a signal that it got as the value.
#define SPROF_FORWARDED_SIGNAL SIGRTMIN

// In memory that the caller, the worker and its children share.
struct sprof_worker_result {
  struct sprof_record_result recorded;
  bool is_complete;
  bool has_warned;  // that saving fails
  char error[8192]; // empty if there is none
};

struct sprof_worker_setup {
  const struct sprof_record_options *options;
  pid_t caller;
  struct sprof_signal_state signals; // as the caller had them
  sigset_t awaited;                  // blocked in both processes
  struct sprof_worker_result *result;
};

// Completes the result.
void sprof_worker_run(const struct sprof_worker_setup *setup);

#endif
