#include "timeline.h"

#include <stdlib.h>

// Bytes. Only a recording without rounds, or of hundreds of busy processors, gets this far.
enum { MAX_WAITING = 48 << 20 };

void sprof_timeline_init(struct timeline *timeline, const struct events *events,
                         struct sprof_recording *recording) {
  *timeline = (struct timeline){.events = events};
  sprof_spaces_init(&timeline->spaces);
  timeline->tallier.recording = recording;
}

void sprof_timeline_deinit(struct timeline *timeline) {
  sprof_spaces_deinit(&timeline->spaces);
  free(timeline->waiting.items);
  free(timeline->branches.items);
}

static void count_sample(struct timeline *timeline, const struct timeline_item *item) {
  const struct sample *sample = &item->sample;
  if (!timeline->locator.process || timeline->locator.pid != item->stamp.pid)
    timeline->locator = sprof_spaces_locator(&timeline->spaces, item->stamp.pid);
  timeline->tallier.recording->now = item->stamp.time;
  sprof_tallier_add(&timeline->tallier, &timeline->locator,
                    &timeline->events->list.items[sample->event], sample,
                    sample->depth ? &timeline->branches.items[item->first_branch] : NULL);
}

static bool apply(struct timeline *timeline, const struct timeline_item *item) {
  if (item->kind != ITEM_SAMPLE)
    timeline->locator.process = NULL;
  switch (item->kind) {
  case ITEM_MAP:
    return sprof_spaces_map(&timeline->spaces, item->stamp.pid, item->mapping);
  case ITEM_FORK:
    return sprof_spaces_fork(&timeline->spaces, item->stamp.pid, item->parent);
  case ITEM_EXEC:
    sprof_spaces_exec(&timeline->spaces, item->stamp.pid);
    break;
  case ITEM_SAMPLE:
    count_sample(timeline, item);
    break;
  }
  return true;
}

// Then by arrival.
static int by_time(const void *left, const void *right) {
  const struct timeline_item *a = *(const struct timeline_item *const *)left,
                             *b = *(const struct timeline_item *const *)right;
  return a->stamp.time != b->stamp.time ? SPROF_ORDER(a->stamp.time, b->stamp.time)
                                        : SPROF_ORDER(a, b);
}

static void keep_only_after(struct timeline *timeline, uint64_t time) {
  size_t items = 0, branches = 0;
  sprof_foreach (item, &timeline->waiting) {
    if (item->stamp.time <= time)
      continue;
    if (item->kind == ITEM_SAMPLE && item->sample.depth) {
      memmove(&timeline->branches.items[branches], &timeline->branches.items[item->first_branch],
              item->sample.depth * sizeof(struct branch_entry));
      item->first_branch = branches;
      branches += item->sample.depth;
    }
    timeline->waiting.items[items++] = *item;
  }
  timeline->waiting.count = items;
  timeline->branches.count = branches;
}

static struct sprof_error *apply_until(struct timeline *timeline, uint64_t time) {
  uint64_t last_change = 0;
  sprof_foreach (item, &timeline->waiting)
    if (item->kind != ITEM_SAMPLE && item->stamp.time <= time && item->stamp.time > last_change)
      last_change = item->stamp.time;
  SPROF_AUTO SPROF_VECTOR(const struct timeline_item *) due = {0};
  sprof_foreach (item, &timeline->waiting)
    if (item->stamp.time <= last_change)
      sprof_push(&due, item);
  sprof_sort(&due, by_time);
  // From there on, samples give the same counts in any order.
  sprof_foreach (item, &timeline->waiting)
    if (item->stamp.time > last_change && item->stamp.time <= time)
      sprof_push(&due, item);
  sprof_foreach (item, &due)
    if (!apply(timeline, *item))
      return sprof_error_create("too many mappings of code; record fewer processes at a time");
  keep_only_after(timeline, time);
  return NULL;
}

static uint64_t median_time(const struct timeline *timeline) {
  SPROF_AUTO SPROF_VECTOR(const struct timeline_item *) all = {0};
  sprof_foreach (item, &timeline->waiting)
    sprof_push(&all, item);
  sprof_sort(&all, by_time);
  return all.count ? all.items[all.count / 2]->stamp.time : 0;
}

struct sprof_error *sprof_timeline_add(struct timeline *timeline, const struct timeline_item *item,
                                       const struct branch_entry *stack) {
  sprof_push(&timeline->waiting, *item);
  if (item->kind == ITEM_SAMPLE && item->sample.depth) {
    size_t first = timeline->branches.count;
    sprof_reserve(&timeline->branches, first + item->sample.depth);
    memcpy(&timeline->branches.items[first], stack, item->sample.depth * sizeof *stack);
    timeline->branches.count += item->sample.depth;
    timeline->waiting.items[timeline->waiting.count - 1].first_branch = first;
  }
  if (item->stamp.time > timeline->latest)
    timeline->latest = item->stamp.time;
  size_t size = timeline->waiting.count * sizeof *item + timeline->branches.count * sizeof *stack;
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
