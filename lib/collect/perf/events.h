// The events that a recording sampled, and the layout that each gives to its records.
#ifndef SPROF_COLLECT_PERF_EVENTS_H
#define SPROF_COLLECT_PERF_EVENTS_H

#include "support/bytes.h"
#include "support/table.h"

// How much samples say about where code ran; more is better.
enum quality { QUALITY_OTHER, QUALITY_TIME, QUALITY_INSTRUCTIONS, QUALITY_BRANCH_STACK };

struct event {
  uint64_t sample_type, read_format, branch_type;
  uint64_t counter; // equal for events that count the same, as on both kinds of a hybrid's cores
  uint32_t type;
  enum quality quality; // of a sample's own address
  bool all_branches;    // its branch stacks hold every taken branch
  bool has_trailer;     // other records end in the fields that identify a sample
  char name[96];        // "" if it is unknown
};

struct event_list {
  struct event *items;
  size_t count, capacity;
};

enum quality sprof_event_quality(uint32_t type, uint64_t counter);

// For text, which has only the name.
struct event sprof_event_from_name(const char *name);

// `name` may lack the modifiers.
bool sprof_event_is_called(const struct event *event, const char *name);

// Says that none with samples has that name, and lists them.
struct sprof_error *sprof_event_missing(const struct event_list *events, const char *name);

struct events {
  struct event_list list;
  struct sprof_table *by_id; // values are indexes into `list`
};

// A branch-stack entry as the kernel writes it, at any alignment.
struct __attribute__((packed, may_alias)) branch_entry {
  uint64_t from, to, flags;
};

struct sample {
  uint64_t ip;
  uint32_t event; // an index
  uint32_t depth; // of the branch stack
};

// Who a record is about, and when; 0 where the recording does not say.
struct stamp {
  uint64_t time;
  uint32_t pid;
};

void sprof_events_init(struct events *events);
void sprof_events_deinit(struct events *events);

// Adds the event of a perf_event_attr of any size.
struct sprof_error *sprof_events_add(struct events *events, struct sprof_cursor attribute);

// From the feature that describes the events. What is damaged is left out.
void sprof_events_read_names(struct events *events, struct sprof_cursor in);

// Gives the latest event one more id.
struct sprof_error *sprof_events_add_id(struct events *events, uint64_t id);

// Reads a sample record's body, and returns its branch stack, newest first. Failures go to `in`.
const struct branch_entry *sprof_events_read_sample(const struct events *events,
                                                    struct sprof_cursor *in, struct stamp *stamp,
                                                    struct sample *ret);

// The time in the trailer of any other record of the kernel's, or else `otherwise`.
uint64_t sprof_events_time_of(const struct events *events, struct sprof_cursor body,
                              uint64_t otherwise);

#endif
