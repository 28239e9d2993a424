#include "forwarder.h"

#include <sys/param.h>
#include <unistd.h>

#include "system.h"

// A service manager signals one process after the other.
#define LONGEST_SPREAD (50 * MILLISECOND)
// On a busy machine, the caller may take this long to tell of its own signal.
#define LONGEST_LAG (2 * SECOND)

void sprof_forwarder_see(struct sprof_forwarder *forwarder, int signal) {
  forwarder->seen_at[signal] = sprof_now();
}

void sprof_forwarder_ask(struct sprof_forwarder *forwarder, int signal) {
  if (signal > 0 && signal < NSIG && !forwarder->asked_at[signal])
    forwarder->asked_at[signal] = sprof_now();
}

uint64_t sprof_forwarder_send(struct sprof_forwarder *forwarder, pid_t command) {
  uint64_t now = sprof_now(), next = UINT64_MAX;
  for (int signal = 1; signal < NSIG; signal++) {
    if (!forwarder->asked_at[signal])
      continue;
    uint64_t due = forwarder->asked_at[signal] + LONGEST_SPREAD, seen = forwarder->seen_at[signal];
    if (now < due) {
      next = MIN(next, due);
      continue;
    }
    // A command that has left the job missed it. Signals that come close together merge anyway.
    if (!seen || seen + LONGEST_LAG < forwarder->asked_at[signal] || getpgid(command) != getpgrp())
      kill(command, signal);
    forwarder->asked_at[signal] = 0;
    forwarder->seen_at[signal] = 0;
  }
  return next;
}
