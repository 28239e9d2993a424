#include "timeline.h"

#include <stdlib.h>

// Bytes. Only a recording without rounds, or of hundreds of busy processors, gets this far.
enum { MAX_WAITING = 48 << 20 };

void sprof_timeline_init(struct timeline *timeline, const struct events *events,
                         struct sprof_recording *recording) {
  *timeline = (struct timeline){.events = events};
  sprof_spaces_init(&timeline->spaces);
  sprof_tallier_init(&timeline->tallier, recording);
}

void sprof_timeline_deinit(struct timeline *timeline) {
  sprof_spaces_deinit(&timeline->spaces);
  sprof_tallier_deinit(&timeline->tallier);
  free(timeline->waiting.items);
  free(timeline->branches.items);
}

static void count_sample(struct timeline *timeline, const struct moment *moment) {
  const struct sample *sample = &moment->sample;
  if (!timeline->locator.process || timeline->locator.pid != moment->stamp.pid)
    timeline->locator = sprof_spaces_locator(&timeline->spaces, moment->stamp.pid);
  timeline->tallier.recording->now = moment->stamp.time;
  sprof_tallier_add(&timeline->tallier, &timeline->locator,
                    &timeline->events->list.items[sample->event], sample,
                    sample->depth ? &timeline->branches.items[moment->first_branch] : NULL);
}

static bool apply(struct timeline *timeline, const struct moment *moment) {
  if (moment->kind != MOMENT_SAMPLE)
    timeline->locator.process = NULL;
  switch (moment->kind) {
  case MOMENT_MAP:
    return sprof_spaces_map(&timeline->spaces, moment->stamp.pid, moment->mapping);
  case MOMENT_FORK:
    return sprof_spaces_fork(&timeline->spaces, moment->stamp.pid, moment->parent);
  case MOMENT_EXEC:
    sprof_spaces_exec(&timeline->spaces, moment->stamp.pid);
    break;
  case MOMENT_SAMPLE:
    count_sample(timeline, moment);
    break;
  }
  return true;
}

// Then by arrival.
static int by_time(const void *left, const void *right) {
  const struct moment *a = *(const struct moment *const *)left,
                      *b = *(const struct moment *const *)right;
  return a->stamp.time != b->stamp.time ? SPROF_ORDER(a->stamp.time, b->stamp.time)
                                        : SPROF_ORDER(a, b);
}

static void keep_only_after(struct timeline *timeline, uint64_t time) {
  size_t moments = 0, branches = 0;
  sprof_foreach (moment, &timeline->waiting) {
    if (moment->stamp.time <= time)
      continue;
    if (moment->kind == MOMENT_SAMPLE && moment->sample.depth) {
      memmove(&timeline->branches.items[branches], &timeline->branches.items[moment->first_branch],
              moment->sample.depth * sizeof(struct branch));
      moment->first_branch = branches;
      branches += moment->sample.depth;
    }
    timeline->waiting.items[moments++] = *moment;
  }
  timeline->waiting.count = moments;
  timeline->branches.count = branches;
}

static struct sprof_error *apply_until(struct timeline *timeline, uint64_t time) {
  uint64_t last_change = 0;
  sprof_foreach (moment, &timeline->waiting)
    if (moment->kind != MOMENT_SAMPLE && moment->stamp.time <= time &&
        moment->stamp.time > last_change)
      last_change = moment->stamp.time;
  SPROF_AUTO SPROF_VECTOR(const struct moment *) due = {0};
  sprof_foreach (moment, &timeline->waiting)
    if (moment->stamp.time <= last_change)
      sprof_push(&due, moment);
  sprof_sort(&due, by_time);
  // From there on, samples give the same counts in any order.
  sprof_foreach (moment, &timeline->waiting)
    if (moment->stamp.time > last_change && moment->stamp.time <= time)
      sprof_push(&due, moment);
  sprof_foreach (moment, &due)
    if (!apply(timeline, *moment))
      return sprof_error_create("too many mappings of code; record fewer processes at a time");
  keep_only_after(timeline, time);
  return NULL;
}

static uint64_t median_time(const struct timeline *timeline) {
  SPROF_AUTO SPROF_VECTOR(const struct moment *) all = {0};
  sprof_foreach (moment, &timeline->waiting)
    sprof_push(&all, moment);
  sprof_sort(&all, by_time);
  return all.count ? all.items[all.count / 2]->stamp.time : 0;
}

struct sprof_error *sprof_timeline_add(struct timeline *timeline, const struct moment *moment,
                                       const struct branch *stack) {
  sprof_push(&timeline->waiting, *moment);
  if (moment->kind == MOMENT_SAMPLE && moment->sample.depth) {
    size_t first = timeline->branches.count;
    sprof_reserve(&timeline->branches, first + moment->sample.depth);
    memcpy(&timeline->branches.items[first], stack, moment->sample.depth * sizeof *stack);
    timeline->branches.count += moment->sample.depth;
    timeline->waiting.items[timeline->waiting.count - 1].first_branch = first;
  }
  if (moment->stamp.time > timeline->latest)
    timeline->latest = moment->stamp.time;
  size_t size = timeline->waiting.count * sizeof *moment + timeline->branches.count * sizeof *stack;
  return size < MAX_WAITING ? NULL : apply_until(timeline, median_time(timeline));
}

// Whatever is older than the newest record of the round before has arrived by now.
struct sprof_error *sprof_timeline_end_round(struct timeline *timeline) {
  uint64_t complete = timeline->latest_of_last_round;
  timeline->latest_of_last_round = timeline->latest;
  return apply_until(timeline, complete);
}

struct sprof_error *sprof_timeline_finish(struct timeline *timeline) {
  SPROF_TRY(apply_until(timeline, UINT64_MAX));
  sprof_tallier_finish(&timeline->tallier);
  return NULL;
}
