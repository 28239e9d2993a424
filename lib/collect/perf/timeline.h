// perf writes each processor's records in turn, so a sample may precede the mapping that it lies
// in. The timeline holds records back, in bounded memory, and applies them in order of time.
#ifndef SPROF_COLLECT_PERF_TIMELINE_H
#define SPROF_COLLECT_PERF_TIMELINE_H

#include "tallier.h"

struct timeline_item {
  struct stamp stamp;
  enum { ITEM_SAMPLE, ITEM_MAP, ITEM_FORK, ITEM_EXEC } kind;
  union {
    struct {
      struct sample sample;
      size_t first_branch; // set by the timeline
    };
    struct mapping mapping;
    uint32_t parent;
  };
};

struct timeline {
  const struct events *events;
  struct spaces spaces;
  struct locator locator; // of the latest sample; without a process after any change
  struct tallier tallier;
  SPROF_VECTOR(struct timeline_item) waiting; // as they came
  SPROF_VECTOR(struct branch_entry) branches;
  uint64_t latest, latest_of_last_round; // times
};

void sprof_timeline_init(struct timeline *timeline, const struct events *events,
                         struct sprof_recording *recording);
void sprof_timeline_deinit(struct timeline *timeline);

// `stack` is a sample's, and is copied.
struct sprof_error *sprof_timeline_add(struct timeline *timeline, const struct timeline_item *item,
                                       const struct branch_entry *stack);

// perf has emptied every processor's buffer once more.
struct sprof_error *sprof_timeline_end_round(struct timeline *timeline);

// Applies all that waits, and brings the recording up to date.
struct sprof_error *sprof_timeline_finish(struct timeline *timeline);

#endif
