#include "events.h"

#include <linux/perf_event.h>
#include <stdlib.h>

enum { MAX_EVENTS = 1 << 16, MAX_IDS = 1 << 21 };

// Newer than some kernel headers.
enum { FORMAT_LOST = 1 << 4, BRANCH_HW_INDEX = 1 << 17 };

// Each of these keeps only some kinds of branch, unless "any" is set too.
#define BRANCH_FILTERS                                                                             \
  (PERF_SAMPLE_BRANCH_ANY_CALL | PERF_SAMPLE_BRANCH_ANY_RETURN | PERF_SAMPLE_BRANCH_IND_CALL |     \
   PERF_SAMPLE_BRANCH_COND | PERF_SAMPLE_BRANCH_IND_JUMP | PERF_SAMPLE_BRANCH_CALL)

void sprof_events_init(struct events *events) {
  *events = (struct events){.by_id = sprof_table_create(sizeof(uint32_t))};
}

void sprof_events_deinit(struct events *events) {
  free(events->list.items);
  sprof_table_destroy(events->by_id);
}

enum quality sprof_event_quality(uint32_t type, uint64_t counter) {
  if (type == PERF_TYPE_SOFTWARE)
    return counter == PERF_COUNT_SW_CPU_CLOCK || counter == PERF_COUNT_SW_TASK_CLOCK
               ? QUALITY_TIME
               : QUALITY_OTHER;
  if (type != PERF_TYPE_HARDWARE)
    return QUALITY_OTHER;
  if (counter == PERF_COUNT_HW_INSTRUCTIONS)
    return QUALITY_INSTRUCTIONS;
  return counter == PERF_COUNT_HW_CPU_CYCLES || counter == PERF_COUNT_HW_REF_CPU_CYCLES
             ? QUALITY_TIME
             : QUALITY_OTHER;
}

static bool has_all_branches(uint64_t branch_type) {
  return !(branch_type & PERF_SAMPLE_BRANCH_CALL_STACK) &&
         (branch_type & PERF_SAMPLE_BRANCH_ANY || !(branch_type & BRANCH_FILTERS));
}

struct sprof_error *sprof_events_add(struct events *events, struct sprof_cursor attribute) {
  size_t size = sprof_cursor_left(&attribute);
  if (size < PERF_ATTR_SIZE_VER0)
    return sprof_error_create("damaged: an event's description is too short");
  if (events->list.count == MAX_EVENTS)
    return sprof_error_create("more than %d events; record fewer", MAX_EVENTS);
  struct perf_event_attr known = {0};
  memcpy(&known, attribute.at, size < sizeof known ? size : sizeof known);
  // The upper half of a generic hardware event names the kind of core.
  uint64_t counter = known.type == PERF_TYPE_HARDWARE ? (uint32_t)known.config : known.config;
  sprof_push(&events->list, {.sample_type = known.sample_type,
                             .read_format = known.read_format,
                             .branch_type = known.branch_sample_type,
                             .counter = counter,
                             .type = known.type,
                             .quality = sprof_event_quality(known.type, counter),
                             .all_branches = has_all_branches(known.branch_sample_type),
                             .has_trailer = known.sample_id_all});
  return NULL;
}

struct sprof_error *sprof_events_add_id(struct events *events, uint64_t id) {
  if (sprof_table_count(events->by_id) == MAX_IDS)
    return sprof_error_create("more than %d counters; record fewer events or threads", MAX_IDS);
  uint32_t *index = sprof_table_get(events->by_id, &id, sizeof id, NULL);
  *index = (uint32_t)events->list.count - 1;
  return NULL;
}

// The size of one word for each of `fields` that `present` has.
static size_t words(uint64_t present, uint64_t fields) {
  size_t size = 0;
  for (uint64_t left = present & fields; left; left &= left - 1)
    size += sizeof(uint64_t);
  return size;
}

// 0 if it lies outside.
static uint64_t word_at(struct sprof_cursor body, size_t offset) {
  sprof_read_bytes(&body, offset);
  return sprof_read_fixed(&body, 8);
}

// Records that perf makes up have no known id, and follow the first event.
static uint32_t event_with_id(const struct events *events, uint64_t id) {
  const uint32_t *index = id ? sprof_table_find(events->by_id, &id, sizeof id) : NULL;
  return index ? *index : 0;
}

// perf sees to it that all events have their id in one place.
static uint32_t event_of_sample(const struct events *events, struct sprof_cursor body) {
  uint64_t type = events->list.items[0].sample_type;
  if (events->list.count == 1 || !(type & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID)))
    return 0;
  size_t before =
      words(type, PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR);
  return event_with_id(events, word_at(body, type & PERF_SAMPLE_IDENTIFIER ? 0 : before));
}

// A word that counts items of `size` bytes, which must fit in what is left.
static size_t read_length(struct sprof_cursor *in, size_t size) {
  uint64_t count = sprof_read_fixed(in, 8);
  if (count <= sprof_cursor_left(in) / size)
    return count;
  sprof_cursor_fail(in, "cut off");
  return 0;
}

static void skip_counter_values(struct sprof_cursor *in, uint64_t format) {
  size_t each = 8 + words(format, PERF_FORMAT_ID | FORMAT_LOST);
  size_t count = format & PERF_FORMAT_GROUP ? read_length(in, each) : 1;
  sprof_read_bytes(in, count * each + words(format, PERF_FORMAT_TOTAL_TIME_ENABLED |
                                                        PERF_FORMAT_TOTAL_TIME_RUNNING));
}

const struct branch_entry *sprof_events_read_sample(const struct events *events,
                                                    struct sprof_cursor *in, struct stamp *stamp,
                                                    struct sample *ret) {
  *ret = (struct sample){.event = event_of_sample(events, *in)};
  const struct event *event = &events->list.items[ret->event];
  uint64_t type = event->sample_type;
  sprof_read_bytes(in, words(type, PERF_SAMPLE_IDENTIFIER));
  ret->ip = type & PERF_SAMPLE_IP ? sprof_read_fixed(in, 8) : 0;
  stamp->pid = type & PERF_SAMPLE_TID ? (uint32_t)sprof_read_fixed(in, 8) : 0;
  stamp->time = type & PERF_SAMPLE_TIME ? sprof_read_fixed(in, 8) : 0;
  if (!(type & PERF_SAMPLE_BRANCH_STACK))
    return NULL;
  sprof_read_bytes(in, words(type, PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID |
                                       PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD));
  if (type & PERF_SAMPLE_READ)
    skip_counter_values(in, event->read_format);
  if (type & PERF_SAMPLE_CALLCHAIN)
    sprof_read_bytes(in, 8 * read_length(in, 8));
  if (type & PERF_SAMPLE_RAW)
    sprof_read_bytes(in, sprof_read_fixed(in, 4));
  ret->depth = (uint32_t)read_length(in, sizeof(struct branch_entry));
  sprof_read_bytes(in, words(event->branch_type, BRANCH_HW_INDEX));
  return (const struct branch_entry *)sprof_read_bytes(in,
                                                       ret->depth * sizeof(struct branch_entry));
}

uint64_t sprof_events_time_of(const struct events *events, struct sprof_cursor body,
                              uint64_t otherwise) {
  if (!events->list.count || !events->list.items[0].has_trailer)
    return otherwise;
  size_t size = sprof_cursor_left(&body);
  // Without an identifier, perf gives all events the same trailer.
  uint64_t type = events->list.items[0].sample_type;
  if (type & PERF_SAMPLE_IDENTIFIER)
    type = events->list.items[event_with_id(events, word_at(body, size - 8))].sample_type;
  size_t from_end = words(type, PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID |
                                    PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER);
  return type & PERF_SAMPLE_TIME ? word_at(body, size - from_end) : otherwise;
}
