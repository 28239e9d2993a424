// A loop shows as a backward branch that is taken again and again, and then passed over. Only the
// latest such branch is followed, which is that of an innermost loop.
#include "trips.h"

#include "profile/note.h"

#define NEAR 1024 // bytes. The body of a loop whose trips matter is smaller

struct streak {
  uint64_t head, branch;
  uint32_t taken;
  bool is_whole; // the burst saw it begin
};

// Executions of one length mostly follow each other, and are reported together.
static void add(struct sprof_observation *pending, const struct streak *streak,
                sprof_observer *observer, void *context) {
  uint32_t trips = streak->taken + 1;
  if (!streak->is_whole || trips > SPROF_MAX_TRIPS)
    return;
  if (pending->address != streak->branch || pending->value != trips) {
    if (pending->count)
      observer(context, pending);
    *pending = (struct sprof_observation){streak->branch, trips, SPROF_NOTE_TRIPS, 0};
  }
  pending->count += trips;
}

void sprof_observe_trips(const struct sprof_run *runs, size_t run_count, sprof_observer *observer,
                         void *context) {
  struct sprof_observation pending = {0};
  struct streak streak = {0};
  bool is_first = true;
  for (const struct sprof_run *run = runs; run + 1 < runs + run_count; run++) {
    uint64_t target = run[1].begin;
    if (run->last == streak.branch) {
      streak.taken++;
      continue;
    }
    if (run->begin <= streak.branch && streak.branch < run->last) {
      add(&pending, &streak, observer, context);
      streak = (struct streak){0};
    }
    if (run->end != SPROF_RUN_JUMP || run->last - target >= NEAR)
      continue;
    // Code that was laid out after the loop jumps back into it.
    if (streak.head < target && target <= streak.branch && streak.branch < run->last)
      continue;
    streak = (struct streak){target, run->last, 1, !is_first};
    is_first = false;
  }
  if (pending.count)
    observer(context, &pending);
}
