// The names of events, for choosing one.
#include <libiberty/libiberty.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <sys/param.h>

#include "events.h"

// As perf spells them. Files from a pipe may lack the names that the user gave.
static const struct usual_event {
  const char *name;
  uint32_t type;
  uint64_t counter;
} usual_events[] = {
    {"cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
    {"cpu-cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
    {"instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS},
    {"ref-cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_REF_CPU_CYCLES},
    {"branches", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS},
    {"branch-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES},
    {"cache-references", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_REFERENCES},
    {"cache-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES},
    {"cpu-clock", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK},
    {"task-clock", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK},
    {"page-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS},
};

// "cycles:u" and "cpu-clock/period=1000/" have modifiers.
static bool has_stem(const char *name, const char *stem) {
  size_t length = strlen(stem);
  return !strncmp(name, stem, length) && strchr(":/", name[length]);
}

static bool is_usual(const struct event *event, const struct usual_event *usual) {
  return event->type == usual->type && event->counter == usual->counter;
}

static void set_name(struct event *event, const char *name, size_t size) {
  snprintf(event->name, sizeof event->name, "%.*s",
           (int)strnlen(name, MIN(size, sizeof event->name)), name);
}

struct event sprof_event_from_name(const char *name) {
  struct event event = {.type = PERF_TYPE_RAW, .quality = QUALITY_OTHER, .all_branches = true};
  set_name(&event, name, sizeof event.name);
  for (size_t i = 0; i < ARRAY_SIZE(usual_events); i++)
    if (has_stem(name, usual_events[i].name))
      event.quality = sprof_event_quality(usual_events[i].type, usual_events[i].counter);
  return event;
}

bool sprof_event_is_called(const struct event *event, const char *name) {
  for (const struct usual_event *usual = usual_events;
       usual < usual_events + ARRAY_SIZE(usual_events); usual++)
    if (is_usual(event, usual) &&
        (*event->name ? !strcmp(name, usual->name) : has_stem(name, usual->name)))
      return true;
  return has_stem(event->name, name);
}

static const char *name_of(const struct event *event) {
  for (size_t i = 0; !*event->name && i < ARRAY_SIZE(usual_events); i++)
    if (is_usual(event, &usual_events[i]))
      return usual_events[i].name;
  return *event->name ? event->name : "one without a name";
}

struct sprof_error *sprof_event_missing(const struct event_list *events, const char *name) {
  enum { MOST_LISTED = 16 };
  SPROF_AUTO char *names = xstrdup("");
  for (size_t i = 0; i < events->count && i < MOST_LISTED; i++)
    names = reconcat(names, names, i ? ", " : "", name_of(&events->items[i]), NULL);
  return sprof_error_create("has no samples of an event '%s'; its events are: %s", name, names);
}

// Their number and the size of a perf_event_attr; then each one's attributes, number of ids, name
// and ids.
void sprof_events_read_names(struct events *events, struct sprof_cursor in) {
  uint64_t count = sprof_read_fixed(&in, 4), attribute_size = sprof_read_fixed(&in, 4);
  for (size_t i = 0; i < count && i < events->list.count; i++) {
    sprof_read_bytes(&in, attribute_size);
    uint64_t ids = sprof_read_fixed(&in, 4), size = sprof_read_fixed(&in, 4);
    const char *name = (const char *)sprof_read_bytes(&in, size);
    if (!name)
      return;
    set_name(&events->list.items[i], name, size);
    sprof_read_bytes(&in, ids * sizeof(uint64_t));
  }
}
