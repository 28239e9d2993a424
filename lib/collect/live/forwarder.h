// Passes on to the command the signals that were sent to sprof alone. One that was sent to the
// whole job or service has reached the command already, and the worker too, which is how it can be
// told.
#ifndef SPROF_COLLECT_LIVE_FORWARDER_H
#define SPROF_COLLECT_LIVE_FORWARDER_H

#include <signal.h>
#include <stdint.h>

// All zeros at first. Times are by sprof_now, and 0 for never.
struct sprof_forwarder {
  uint64_t seen_at[NSIG]; // by the worker itself
  uint64_t asked_at[NSIG];
};

// The worker has got the signal itself.
void sprof_forwarder_see(struct sprof_forwarder *forwarder, int signal);

// The caller has got it.
void sprof_forwarder_ask(struct sprof_forwarder *forwarder, int signal);

// Sends what is due. Returns the time for the next call, or UINT64_MAX.
uint64_t sprof_forwarder_send(struct sprof_forwarder *forwarder, pid_t command);

#endif
