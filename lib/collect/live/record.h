// Recording a running program, from the first sample to the profile on disk.
#ifndef SPROF_COLLECT_LIVE_RECORD_H
#define SPROF_COLLECT_LIVE_RECORD_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "support/error.h"
#include "support/output.h"

// With fewer samples than the first, no profile is written. With fewer than the second, only the
// hottest code is known well.
enum { SPROF_LEAST_SAMPLES = 10, SPROF_AMPLE_SAMPLES = 500 };

struct sprof_record_progress {
  uint64_t samples;       // bursts, or plain samples
  uint64_t branches;      // seen in all bursts
  uint64_t elapsed;       // nanoseconds
  uint64_t cost;          // nanoseconds of the recorder's own CPU time
  uint64_t longest_pause; // nanoseconds for which a thread was held
};

struct sprof_record_options {
  char *const *command; // to start; or NULL, and
  pid_t pid;            // a process that runs already
  const char *output;
  double overhead; // the most slow-down, as a fraction; 0 for the default
  double seconds;  // 0 to go on until the program ends
  // Both are called in another process, and neither may be NULL.
  void (*notice)(const char *message);
  void (*progress)(const struct sprof_record_progress *progress);
};

struct sprof_record_result {
  int status; // the command's, as from waitpid; 0 if none ran
  struct sprof_record_progress progress;
  struct sprof_backup backup; // of the profile that a command's replaced; the caller settles it
};

// Records the program with all its threads and descendants, and writes a native profile, now and
// then and at the end. Sets *ret even on failure. The caller must have one thread. Signals that ask
// it to end go to the command, or else end the recording.
struct sprof_error *sprof_record(const struct sprof_record_options *options,
                                 struct sprof_record_result *ret);

#endif
