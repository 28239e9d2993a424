// A trial is one run of a shell command, with its time and what it printed.
#ifndef SPROF_COMPARE_TRIAL_H
#define SPROF_COMPARE_TRIAL_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/types.h>

#include "support/error.h"

struct sprof_trial {
  const char *command;
  FILE *streams[2]; // standard output and error, while it runs
  pid_t pid;
  uint64_t started;

  // Once it has ended.
  double wall_seconds, cpu_seconds;
  uint64_t output;  // a hash of its standard output
  uint64_t printed; // bytes on both streams
  bool wrote_to_disk;
};

// Its standard input is empty. After success, the run must be finished.
struct sprof_error *sprof_trial_start(struct sprof_trial *run, const char *command);

// Waits for its end. Any but status 0 is an error, which quotes the end of its messages.
struct sprof_error *sprof_trial_finish(struct sprof_trial *run);

// Starts and finishes it, and tells whether it only computed and printed: one thread at a time was
// at work throughout, and it wrote to nothing but its own streams. The watching slows it.
struct sprof_error *sprof_trial_watched(struct sprof_trial *run, const char *command,
                                        bool *only_computes);

#endif
