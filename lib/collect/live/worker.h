// The process that records. The caller of sprof_record only waits for it, so that killing or
// stopping the caller, at whatever moment, leaves somebody to let the program go in good order.
#ifndef SPROF_COLLECT_LIVE_WORKER_H
#define SPROF_COLLECT_LIVE_WORKER_H

#include "collect/recording.h"
#include "launch.h"
#include "record.h"

// From the caller, with a signal that it got as the value; or from a worker that has completed its
// report but cannot end yet.
#define SPROF_MESSAGE SIGRTMIN

// In memory that the caller, the worker and its children share.
struct sprof_report {
  struct sprof_record_result result;
  bool complete;
  bool warned;      // that saving fails
  char error[8192]; // empty if there is none
};

// Takes over `error`, which may be NULL.
void sprof_report_error(struct sprof_report *report, struct sprof_error *error);

struct sprof_assignment {
  const struct sprof_record_options *options;
  pid_t caller;
  struct sprof_signal_state signals; // as the caller had them
  sigset_t awaited;                  // blocked in both processes
  struct sprof_report *report;
};

// Completes the report.
void sprof_work(const struct sprof_assignment *assignment);

// Starts a process that writes the profile as it is now, and returns its number, or -1. The last
// one gives notices, and reports its error.
pid_t sprof_save(const struct sprof_assignment *assignment, const struct sprof_recording *recording,
                 bool last);

#endif
