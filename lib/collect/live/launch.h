// Starts the command, with the signal state that the recorder itself was started with.
#ifndef SPROF_COLLECT_LIVE_LAUNCH_H
#define SPROF_COLLECT_LIVE_LAUNCH_H

#include <signal.h>

#include "support/error.h"

struct sprof_signal_state {
  sigset_t blocked;
  struct sigaction on_child;
};

void sprof_signal_state_restore(const struct sprof_signal_state *state);

// A child process that waits for leave to run the command.
struct sprof_launch {
  const char *name;
  pid_t pid;
  int socket;
};

struct sprof_error *sprof_launch_prepare(struct sprof_launch *launch, char *const *command,
                                         const struct sprof_signal_state *signals);

// One of these must follow. The child is reaped unless the command runs.
struct sprof_error *sprof_launch_start(const struct sprof_launch *launch);
void sprof_launch_cancel(const struct sprof_launch *launch);

#endif
