// Recording a running program, from its first sample to address counts.
#ifndef SPROF_COLLECT_LIVE_RECORD_H
#define SPROF_COLLECT_LIVE_RECORD_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "collect/recording.h"
#include "support/error.h"

enum sprof_method {
  SPROF_METHOD_AUTO,
  SPROF_METHOD_EVENTS, // bursts from perf samples
  SPROF_METHOD_PTRACE, // bursts from threads that are stopped
  SPROF_METHOD_TIMER,  // plain perf samples
  SPROF_METHODS
};

// As `--method` spells it.
const char *sprof_method_name(enum sprof_method method);

struct sprof_record_progress {
  enum sprof_method method; // that was chosen
  uint64_t samples;         // bursts, or plain samples
  uint64_t branches;        // seen in all bursts
  uint64_t late;            // samples that were dropped because their thread had run on
  uint64_t refused;         // samples of threads that could not be read or stopped
  uint64_t elapsed;         // nanoseconds
  uint64_t cost;            // nanoseconds of the recorder's own CPU time
  uint64_t longest_pause;   // nanoseconds for which a thread was held up
};

enum sprof_save {
  SPROF_SAVE_INTERIM, // the recording goes on; a later save has all that this one has
  SPROF_SAVE_PART,    // the recording begins anew, to let go of files; later saves lack this part
  SPROF_SAVE_SLICE,   // likewise, with `every`, and then the only kind of save
  SPROF_SAVE_LAST,
};

// Ends an interim save that is no longer needed, unless that ignores it.
#define SPROF_CANCEL_SIGNAL SIGALRM

struct sprof_record_options {
  // One of these four.
  char *const *command; // to start
  SPROF_VECTOR(pid_t) pids;
  SPROF_VECTOR(const char *) cgroups;
  bool all;

  enum sprof_method method;
  double overhead;    // the most slow-down, as a fraction; 0 for the default
  double seconds;     // 0 to go on until the program ends
  double every;       // the seconds of a slice; 0 for one recording
  const char *output; // for messages
  bool saves_interim;
  bool is_raw; // saving needs no debug files, and can do without a binary that was overwritten
  // All are called in other processes, where the strings of main's arguments are gone, and none may
  // be NULL. Each save has a process of its own, and ends before the next begins.
  void (*notice)(const char *message);
  void (*progress)(const struct sprof_record_progress *progress);
  struct sprof_error *(*save)(void *context, const struct sprof_recording *recording,
                              enum sprof_save occasion);
  void *context;
};

struct sprof_record_result {
  int status; // the command's, as from waitpid; 0 if none ran
  struct sprof_record_progress progress;
};

// Records the program with all its threads and descendants, and saves the counts now and then and
// at the end. Sets *ret even on failure. The caller must have one thread. Signals that ask it to
// end go to the command, or else end the recording.
struct sprof_error *sprof_record(const struct sprof_record_options *options,
                                 struct sprof_record_result *ret);

#endif
