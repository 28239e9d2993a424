// Turns samples into a recording's tallies. Events are not added up: the best one so far is kept.
#ifndef SPROF_COLLECT_PERF_TALLIER_H
#define SPROF_COLLECT_PERF_TALLIER_H

#include "events.h"
#include "spaces.h"

// Starts with only its recording set.
struct tallier {
  struct sprof_recording *recording;
  bool ignore_stacks;
  uint64_t kept; // samples that the tallies come from
  enum quality quality;
  struct event event;  // of those samples, unless they are branch stacks
  uint32_t event_rank; // its index
  uint64_t impossible;
};

void sprof_tallier_add(struct tallier *tallier, struct locator *locator, const struct event *event,
                       const struct sample *sample, const struct branch_entry *stack);

// Sets the recording's source.
void sprof_tallier_finish(struct tallier *tallier);

#endif
