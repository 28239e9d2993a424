// What each of perf's records means.
#ifndef SPROF_COLLECT_PERF_SESSION_H
#define SPROF_COLLECT_PERF_SESSION_H

#include <linux/perf_event.h>
#include <zstd.h>

#include "perf.h"
#include "timeline.h"

// Types that the perf tool adds to the kernel's.
enum {
  RECORD_ATTRIBUTE = 64,
  RECORD_TRACING_DATA = 66,
  RECORD_BUILD_ID = 67,
  RECORD_FINISHED_ROUND = 68,
  RECORD_HARDWARE_TRACE = 71,
  RECORD_FEATURE = 80,
  RECORD_COMPRESSED = 81,
  RECORD_COMPRESSED2 = 83,
};

enum { FEATURE_BUILD_IDS = 2, FEATURE_EVENT_NAMES = 12, FEATURE_FOLDER = 24 };

struct perf_record {
  struct perf_event_header header;
  struct sprof_cursor body;
};

// Takes the next record from `in`, if all of it is there. One of impossible size fails `in`.
static inline bool sprof_perf_record_take(struct sprof_cursor *in, struct perf_record *ret) {
  if (sprof_cursor_left(in) < sizeof ret->header)
    return false;
  memcpy(&ret->header, in->at, sizeof ret->header);
  if (ret->header.size < sizeof ret->header)
    sprof_cursor_fail(in, "a record of impossible size");
  if (in->failure || ret->header.size > sprof_cursor_left(in))
    return false;
  const uint8_t *body = in->at + sizeof ret->header;
  in->at += ret->header.size;
  ret->body = (struct sprof_cursor){body, body, in->at, NULL};
  return true;
}

struct session {
  struct sprof_recording *recording;
  struct sprof_perf_facts facts;
  struct events events;
  const char *event; // as in struct sprof_perf_options
  struct timeline timeline;
  struct sprof_table *build_ids; // from a path to a struct sprof_object
  uint64_t lost_records, lost_samples;
  bool has_hardware_trace;
  struct {
    ZSTD_DStream *stream; // all compressed records continue one
    struct sprof_buffer unread;
    uint64_t packed, unpacked; // bytes so far
  } zstd;
};

// The session must not move. It owns its recording until the caller clears that field.
void sprof_session_init(struct session *session);
void sprof_session_deinit(struct session *session);

struct sprof_error *sprof_session_add(struct session *session, struct perf_record *record);

// Completes the recording and the facts.
struct sprof_error *sprof_session_finish(struct session *session);

#endif
