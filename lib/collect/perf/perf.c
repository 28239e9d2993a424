// The two containers of perf's records: a file with a header, and a pipe without.
#include "perf.h"

#include <inttypes.h>
#include <stdarg.h>
#include <sys/param.h>

#include "session.h"
#include "window.h"

enum { PIPE_HEADER_SIZE = 16, MAX_ATTRIBUTE_SIZE = 4096 };
enum { BATCH_SIZE = 1 << 17 }; // more than a record

#define UNTIL_THE_END UINT64_MAX

struct section {
  uint64_t offset, size;
};

struct file_header {
  uint64_t magic, size, attribute_size;
  struct section attributes, data, unused;
  uint64_t features; // the first of them; a bit for each
};

static bool has_magic(const void *data, const char *magic) {
  return !memcmp(data, magic, SPROF_PERF_MAGIC_SIZE);
}

bool sprof_perf_recognize(const void *data, size_t size) {
  return size >= SPROF_PERF_MAGIC_SIZE &&
         (has_magic(data, "PERFILE2") || has_magic(data, "2ELIFREP") ||
          has_magic(data, "PERFFILE"));
}

static struct sprof_error *fetch(struct window *window, uint64_t offset, void *ret, size_t size) {
  struct sprof_cursor view;
  SPROF_TRY(sprof_window_view(window, offset, size, &view));
  memcpy(ret, view.at, size);
  return NULL;
}

static struct sprof_error *damaged(const char *what, uint64_t offset) {
  return sprof_error_create("damaged: %s at byte %" PRIu64 "; copy or record it again", what,
                            offset);
}

// Bytes that belong to a record, but which its size leaves out.
static uint64_t appendix_size(struct perf_record record) {
  if (record.header.type == RECORD_HARDWARE_TRACE)
    return sprof_read_fixed(&record.body, 8);
  if (record.header.type == RECORD_TRACING_DATA)
    return (sprof_read_fixed(&record.body, 4) + 7) & ~(uint64_t)7;
  return 0;
}

// Reads the records that are in view at *offset, and moves that past them. A `type` other than 0
// replaces theirs.
static struct sprof_error *read_batch(struct sprof_cursor batch, uint32_t type, uint64_t *offset,
                                      struct session *session) {
  uint64_t appendix = 0;
  for (struct perf_record record; !appendix && sprof_perf_record_take(&batch, &record);) {
    record.header.type = type ? type : record.header.type;
    appendix = appendix_size(record);
    SPROF_TRY(sprof_session_add(session, &record));
  }
  *offset += (uint64_t)(batch.at - batch.start);
  if (batch.failure)
    return damaged(batch.failure, *offset);
  *offset = sprof_add(*offset, appendix);
  return NULL;
}

static struct sprof_error *read_records(struct window *window, uint64_t offset, uint64_t end,
                                        uint32_t type, struct session *session) {
  while (offset < end) {
    uint64_t start = offset;
    size_t size = end - offset < BATCH_SIZE ? end - offset : BATCH_SIZE;
    struct sprof_cursor batch;
    SPROF_TRY(sprof_window_peek(window, offset, size, &batch));
    if (end == UNTIL_THE_END && !sprof_cursor_left(&batch))
      break;
    SPROF_TRY(read_batch(batch, type, &offset, session));
    if (offset == start) {
      SPROF_TRY(sprof_window_view(window, offset, size, &batch));
      return damaged("a record of impossible size", offset);
    }
  }
  return NULL;
}

// `ids_left` keeps events from sharing one long list, which would take quadratic time.
static struct sprof_error *read_event(struct window *window, uint64_t offset, size_t size,
                                      uint64_t *ids_left, struct events *events) {
  struct section ids;
  struct sprof_cursor entry;
  SPROF_TRY(sprof_window_view(window, offset, size, &entry));
  memcpy(&ids, entry.end - sizeof ids, sizeof ids);
  SPROF_TRY(sprof_events_add(events, sprof_read_part(&entry, size - sizeof ids)));
  if (__builtin_sub_overflow(*ids_left, ids.size, ids_left))
    return damaged("an event with too many counters", offset);
  for (uint64_t id, done = 0; ids.size - done >= sizeof id; done += sizeof id) {
    SPROF_TRY(fetch(window, sprof_add(ids.offset, done), &id, sizeof id));
    SPROF_TRY(sprof_events_add_id(events, id));
  }
  return NULL;
}

static struct sprof_error *read_events(struct window *window, const struct file_header *header,
                                       struct events *events) {
  uint64_t size = header->attribute_size;
  if (size < sizeof(struct section) || size > MAX_ATTRIBUTE_SIZE)
    return damaged("events of impossible size", offsetof(struct file_header, attribute_size));
  uint64_t ids_left = window->file_size ? window->file_size : WINDOW_SIZE;
  for (uint64_t done = 0; header->attributes.size - done >= size; done += size)
    SPROF_TRY(
        read_event(window, sprof_add(header->attributes.offset, done), size, &ids_left, events));
  return NULL;
}

// A table of the features' sections follows the data. One that the file lacks is empty.
static struct sprof_error *find_feature(struct window *window, uint64_t features, uint64_t table,
                                        unsigned feature, struct section *ret) {
  *ret = (struct section){0};
  size_t rank = (size_t)__builtin_popcountll(features & ((1U << feature) - 1));
  return features >> feature & 1
             ? fetch(window, sprof_add(table, rank * sizeof *ret), ret, sizeof *ret)
             : NULL;
}

static struct sprof_error *read_names(struct window *window, uint64_t features, uint64_t table,
                                      struct events *events) {
  struct section names;
  struct sprof_cursor view;
  SPROF_TRY(find_feature(window, features, table, FEATURE_EVENT_NAMES, &names));
  SPROF_TRY(sprof_window_view(window, names.offset, MIN(names.size, WINDOW_SIZE), &view));
  sprof_events_read_names(events, view);
  return NULL;
}

static struct sprof_error *read_build_ids(struct window *window, uint64_t features, uint64_t table,
                                          struct session *session) {
  struct section list;
  SPROF_TRY(find_feature(window, features, table, FEATURE_BUILD_IDS, &list));
  return read_records(window, list.offset, sprof_add(list.offset, list.size), RECORD_BUILD_ID,
                      session);
}

static struct sprof_error *read_container(struct window *window, struct session *session) {
  struct file_header header;
  SPROF_TRY(fetch(window, 0, &header, PIPE_HEADER_SIZE));
  if (!has_magic(&header.magic, "PERFILE2"))
    return sprof_error_create("recorded on a big-endian machine, or by a perf older than 3.3; "
                              "neither is supported");
  if (header.size == PIPE_HEADER_SIZE)
    return read_records(window, PIPE_HEADER_SIZE, UNTIL_THE_END, 0, session);
  SPROF_TRY(fetch(window, 0, &header, sizeof header));
  if (header.features >> FEATURE_FOLDER & 1)
    return sprof_error_create("is part of a recording in several files; record it again without "
                              "--threads");
  if (!header.data.size)
    return sprof_error_create("perf has not finished writing it; wait, or record it again and end "
                              "perf with Ctrl-C");
  uint64_t end = sprof_add(header.data.offset, header.data.size);
  if (end == UNTIL_THE_END)
    return damaged("data of impossible size", offsetof(struct file_header, data));
  SPROF_TRY(read_events(window, &header, &session->events));
  if (session->event && window->file_size)
    SPROF_TRY(read_names(window, header.features, end, &session->events));
  SPROF_TRY(read_records(window, header.data.offset, end, 0, session));
  return read_build_ids(window, header.features, end, session);
}

SPROF_PRINTF(2)
static void tell(const struct sprof_perf_options *options, const char *format, ...) {
  if (!options->notice)
    return;
  va_list arguments;
  va_start(arguments, format);
  SPROF_AUTO char *message = sprof_vasprintf(format, arguments);
  va_end(arguments);
  options->notice(message);
}

static void report(const struct session *session, const struct sprof_perf_options *options) {
  const struct sprof_perf_facts *facts = &session->facts;
  const struct tallier *tallier = &session->timeline.tallier;
  if (facts->lost)
    tell(options,
         "perf lost %" PRIu64 " samples and kept %" PRIu64
         "; a lower rate (-F) or a larger buffer (-m) avoids that",
         facts->lost, facts->samples);
  if (facts->impossible)
    tell(options, "dropped %" PRIu64 " impossible entries or ranges among %" PRIu64 " branches",
         facts->impossible, facts->branches);
  if (tallier->quality == QUALITY_BRANCH_STACK)
    return;
  if (tallier->kept < facts->samples && !options->event)
    tell(options,
         "events cannot be added up: used only the %" PRIu64 " samples of event number %" PRIu32
         ", of %" PRIu64 " in all; --event chooses another",
         tallier->kept, tallier->event_rank + 1, facts->samples);
  if (tallier->quality == QUALITY_OTHER)
    tell(options, "the event may not measure time; record cycles or cpu-clock, or add -b");
  if (facts->branches && !options->ignore_branch_stacks)
    tell(options, "the branch stacks leave out some branches, and were not used; record with -b");
  if (session->has_hardware_trace)
    tell(options, "the hardware trace was not used; 'perf inject --itrace=i100usl --strip' turns "
                  "it into branch stacks");
}

static struct sprof_error *check_samples(const struct session *session) {
  if (session->facts.samples && !session->timeline.tallier.kept)
    return sprof_event_missing(&session->events.list, session->event);
  if (session->facts.samples)
    return NULL;
  if (session->has_hardware_trace)
    return sprof_error_create("holds only a hardware trace; turn that into branch stacks with "
                              "'perf inject --itrace=i100usl --strip -i TRACE -o FILE'");
  return sprof_error_create("holds no samples; record a longer run, or at a higher rate");
}

struct sprof_error *sprof_perf_read(int fd, const uint8_t magic[SPROF_PERF_MAGIC_SIZE],
                                    const struct sprof_perf_options *options,
                                    struct sprof_perf_facts *facts, struct sprof_recording **ret) {
  SPROF_CLEANUP(sprof_window_deinit) struct window window;
  sprof_window_init(&window, fd, magic, SPROF_PERF_MAGIC_SIZE);
  window.progress = options->progress;
  SPROF_CLEANUP(sprof_session_deinit) struct session session;
  sprof_session_init(&session);
  session.timeline.tallier.ignore_stacks = options->ignore_branch_stacks;
  session.event = options->event;
  SPROF_TRY(read_container(&window, &session));
  SPROF_TRY(sprof_session_finish(&session));
  SPROF_TRY(check_samples(&session));
  report(&session, options);
  *facts = session.facts;
  session.recording->samples = session.timeline.tallier.kept;
  *ret = session.recording;
  session.recording = NULL;
  return NULL;
}
