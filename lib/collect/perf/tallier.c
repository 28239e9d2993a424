#include "tallier.h"

#include "support/parameter.h"

static SPROF_PARAMETER(longest_range, "perf.longest-range", 1 << 20, 0, 1 << 30,
                       "bytes that can run without a taken branch");
static SPROF_PARAMETER(longest_tight_loop, "perf.longest-tight-loop", 4096, 0, 1 << 30,
                       "bytes of a loop with only one taken branch");

void sprof_tallier_finish(struct tallier *tallier) {
  tallier->recording->source =
      tallier->quality == QUALITY_BRANCH_STACK ? SPROF_SOURCE_BRANCH_RECORDS : SPROF_SOURCE_TIME;
}

static inline void count(struct tallier *tallier, enum sprof_tally_kind kind, sprof_address from,
                         sprof_address to) {
  sprof_recording_add(tallier->recording, kind, from, to, 1);
}

static void count_range(struct tallier *tallier, sprof_address first, sprof_address last) {
  if (sprof_address_object(first) == sprof_address_object(last) &&
      last - first <= (uint32_t)longest_range)
    count(tallier, SPROF_RANGE, first, last);
  else
    tallier->impossible++;
}

static bool was_on_wrong_path(const struct branch_entry *branch) {
  return (branch->flags >> 24 & 3) == 1;
}

static bool leaves_kernel(const struct branch_entry *branch) {
  return (branch->from & ~branch->to) >> 63;
}

// Some processors report the newest branch twice.
static bool repeats_newest(const struct branch_entry *stack, size_t depth) {
  return depth > 1 && stack[0].from == stack[1].from && stack[0].to == stack[1].to &&
         stack[0].from - stack[0].to > (uint32_t)longest_tight_loop;
}

static void count_stack(struct tallier *tallier, struct locator *locator,
                        const struct branch_entry *stack, size_t depth) {
  size_t repeated = repeats_newest(stack, depth);
  tallier->impossible += repeated;
  bool has_newer = false;
  sprof_address newer_from = 0;
  for (const struct branch_entry *branch = stack + repeated; branch < stack + depth; branch++) {
    if (!branch->from && !branch->to) {
      tallier->impossible++;
      has_newer = false;
    } else if (was_on_wrong_path(branch)) {
      tallier->impossible++;
    } else {
      sprof_address to = sprof_locator_address(locator, branch->to);
      sprof_address from = sprof_locator_address(locator, branch->from);
      if (has_newer)
        count_range(tallier, to, newer_from);
      if (!leaves_kernel(branch))
        count(tallier, SPROF_BRANCH, from, to);
      has_newer = true;
      newer_from = from;
    }
  }
}

// Whether the sample is to be counted. One of a better event starts the tallies afresh; of events
// that are equally good, the first that was asked for is better.
static bool admit(struct tallier *tallier, enum quality quality, const struct event *event,
                  uint32_t rank) {
  if (tallier->kept && quality == tallier->quality &&
      (quality == QUALITY_BRANCH_STACK ||
       (event->type == tallier->event.type && event->counter == tallier->event.counter)))
    return true;
  if (tallier->kept &&
      (quality < tallier->quality || (quality == tallier->quality && rank > tallier->event_rank)))
    return false;
  if (tallier->kept)
    sprof_recording_clear(tallier->recording, SPROF_TICK);
  tallier->kept = 0;
  tallier->quality = quality;
  tallier->event = *event;
  tallier->event_rank = rank;
  return true;
}

void sprof_tallier_add(struct tallier *tallier, struct locator *locator, const struct event *event,
                       const struct sample *sample, const struct branch_entry *stack) {
  bool has_ranges = sample->depth > 1 && event->all_branches && !tallier->ignore_stacks;
  if (!admit(tallier, has_ranges ? QUALITY_BRANCH_STACK : event->quality, event, sample->event))
    return;
  tallier->kept++;
  if (has_ranges) {
    count_stack(tallier, locator, stack, sample->depth);
  } else {
    sprof_address address = sprof_locator_address(locator, sample->ip);
    count(tallier, SPROF_TICK, address, address);
  }
}
