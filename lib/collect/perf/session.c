#include "session.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
  MAX_OBJECTS = 1 << 20,
  BUILD_ID_SIZE = 20, // the most that perf keeps
  MISC_BUILD_ID_SIZE = 1 << 15,
  UNPACK_SIZE = 1 << 17, // more than a record
  // Compressed data may grow by this factor, and by this many bytes more.
  MAX_EXPANSION = 2000,
  FREE_EXPANSION = 16 << 20,
};

static const char kernel_name[] = "[kernel.kallsyms]";

void sprof_session_init(struct session *session) {
  *session = (struct session){.recording = sprof_recording_create(SPROF_SOURCE_TIME),
                              .build_ids = sprof_table_create(sizeof(struct sprof_object))};
  sprof_events_init(&session->events);
  sprof_timeline_init(&session->timeline, &session->events, session->recording);
}

void sprof_session_deinit(struct session *session) {
  sprof_timeline_deinit(&session->timeline);
  sprof_events_deinit(&session->events);
  sprof_table_destroy(session->build_ids);
  sprof_recording_destroy(session->recording);
  ZSTD_freeDStream(session->zstd.stream);
  free(session->zstd.unread.items);
}

static struct sprof_error *check_record(const struct perf_record *record) {
  if (!record->body.failure)
    return NULL;
  return sprof_error_create("damaged: a record of type %" PRIu32 " is too short; record it again",
                            record->header.type);
}

static struct sprof_error *add_sample(struct session *session, struct perf_record *record) {
  if (!session->events.list.count)
    return sprof_error_create("damaged: a sample comes before any event; record it again");
  struct timeline_item item = {.kind = ITEM_SAMPLE};
  const struct branch_entry *stack =
      sprof_events_read_sample(&session->events, &record->body, &item.stamp, &item.sample);
  SPROF_TRY(check_record(record));
  session->facts.samples++;
  session->facts.branches += item.sample.depth;
  if (session->event &&
      !sprof_event_is_called(&session->events.list.items[item.sample.event], session->event))
    return NULL;
  return sprof_timeline_add(&session->timeline, &item, stack);
}

// Reads the process id with which records of changes begin. One without a time keeps its place.
static struct stamp read_stamp(const struct session *session, struct perf_record *record) {
  uint64_t time = sprof_events_time_of(&session->events, record->body, session->timeline.latest);
  return (struct stamp){time, (uint32_t)sprof_read_fixed(&record->body, 4)};
}

static struct sprof_error *add_change(struct session *session, const struct perf_record *record,
                                      const struct timeline_item *item) {
  SPROF_TRY(check_record(record));
  return sprof_timeline_add(&session->timeline, item, NULL);
}

static void set_build_id(struct sprof_object *object, const uint8_t *id, size_t size) {
  object->build_id_size = size < BUILD_ID_SIZE ? size : BUILD_ID_SIZE;
  memcpy(object->build_id, id, object->build_id_size);
}

static bool is_of_guest(const struct perf_record *record) {
  unsigned mode = record->header.misc & PERF_RECORD_MISC_CPUMODE_MASK;
  return mode == PERF_RECORD_MISC_GUEST_KERNEL || mode == PERF_RECORD_MISC_GUEST_USER;
}

// Sets the mapping's object, unless its code is in no file.
static void identify(struct session *session, struct sprof_object *object,
                     struct mapping *mapping) {
  if (!strncmp(object->path, kernel_name, strlen(kernel_name))) {
    // The name ends in a symbol, and the offset is that symbol's address, unless it is secret.
    if (!mapping->offset)
      return;
    object->addressing = SPROF_KERNEL_OFFSETS;
    object->from_stext = !strcmp(object->path + strlen(kernel_name), "_stext");
    object->path = kernel_name;
    // Old files have it begin at 0, over all processes.
    if (mapping->start < mapping->offset)
      mapping->start = mapping->offset;
    mapping->offset = mapping->start - mapping->offset;
  } else if (object->path[0] != '/' || object->path[1] == '/') {
    return;
  }
  mapping->object = sprof_recording_object(session->recording, object);
}

static struct sprof_error *add_mapping(struct session *session, struct perf_record *record) {
  struct sprof_cursor *in = &record->body;
  struct timeline_item item = {.stamp = read_stamp(session, record), .kind = ITEM_MAP};
  sprof_read_fixed(in, 4); // the thread
  item.mapping.start = sprof_read_fixed(in, 8);
  item.mapping.end = sprof_add(item.mapping.start, sprof_read_fixed(in, 8));
  item.mapping.offset = sprof_read_fixed(in, 8);
  struct sprof_object object = {.fd = -1};
  if (record->header.type == PERF_RECORD_MMAP2) {
    const uint8_t *file = sprof_read_bytes(in, 32);
    if (file && record->header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID)
      set_build_id(&object, file + 4, file[0]);
  }
  object.path = sprof_read_string(in);
  if (!(record->header.misc & PERF_RECORD_MISC_MMAP_DATA))
    identify(session, &object, &item.mapping);
  if (item.mapping.object > MAX_OBJECTS)
    return sprof_error_create("more than %d files of code; record fewer processes", MAX_OBJECTS);
  return add_change(session, record, &item);
}

static struct sprof_error *add_fork(struct session *session, struct perf_record *record) {
  struct timeline_item item = {.stamp = read_stamp(session, record), .kind = ITEM_FORK};
  item.parent = (uint32_t)sprof_read_fixed(&record->body, 4);
  // perf makes up such records for processes that ran already, and lists their mappings itself.
  if (record->header.misc & PERF_RECORD_MISC_FORK_EXEC)
    return NULL;
  return add_change(session, record, &item);
}

static struct sprof_error *add_exec(struct session *session, struct perf_record *record) {
  if (!(record->header.misc & PERF_RECORD_MISC_COMM_EXEC))
    return NULL;
  struct timeline_item item = {.stamp = read_stamp(session, record), .kind = ITEM_EXEC};
  return add_change(session, record, &item);
}

static struct sprof_error *add_attribute(struct session *session, struct perf_record *record) {
  struct sprof_cursor head = record->body;
  size_t size = sprof_read_fixed(&head, 8) >> 32;
  SPROF_TRY(sprof_events_add(&session->events,
                             sprof_read_part(&record->body, size ? size : PERF_ATTR_SIZE_VER0)));
  while (sprof_cursor_left(&record->body) >= 8)
    SPROF_TRY(sprof_events_add_id(&session->events, sprof_read_fixed(&record->body, 8)));
  return NULL;
}

// Old files pad a 16-byte or 8-byte ID with zeros, and do not say so.
static size_t unpadded_size(const uint8_t *id) {
  static const uint8_t zeros[BUILD_ID_SIZE];
  if (!memcmp(id + 8, zeros, BUILD_ID_SIZE - 8))
    return memcmp(id, zeros, 8) ? 8 : 0;
  return memcmp(id + 16, zeros, BUILD_ID_SIZE - 16) ? BUILD_ID_SIZE : 16;
}

static struct sprof_error *add_build_id(struct session *session, struct perf_record *record) {
  sprof_read_fixed(&record->body, 4); // a process
  const uint8_t *id = sprof_read_bytes(&record->body, 24);
  const char *path = sprof_read_string(&record->body);
  SPROF_TRY(check_record(record));
  if (is_of_guest(record))
    return NULL;
  // Where perf found the kernel's file, it gives that name instead.
  unsigned mode = record->header.misc & PERF_RECORD_MISC_CPUMODE_MASK;
  if (mode == PERF_RECORD_MISC_KERNEL && path[0] == '/' && !strstr(path, ".ko"))
    path = kernel_name;
  set_build_id(sprof_table_get(session->build_ids, path, strlen(path), NULL), id,
               record->header.misc & MISC_BUILD_ID_SIZE ? id[BUILD_ID_SIZE] : unpadded_size(id));
  return NULL;
}

static struct sprof_error *add_loss(struct perf_record *record, size_t skip, uint64_t *sum) {
  sprof_read_bytes(&record->body, skip);
  *sum = sprof_add(*sum, sprof_read_fixed(&record->body, 8));
  return check_record(record);
}

static struct sprof_error *add_plain(struct session *session, struct perf_record *record) {
  switch (record->header.type) {
  case PERF_RECORD_SAMPLE:
    return add_sample(session, record);
  case PERF_RECORD_MMAP:
  case PERF_RECORD_MMAP2:
    return is_of_guest(record) ? NULL : add_mapping(session, record);
  case PERF_RECORD_FORK:
    return add_fork(session, record);
  case PERF_RECORD_COMM:
    return add_exec(session, record);
  case PERF_RECORD_LOST:
    return add_loss(record, 8, &session->lost_records);
  case PERF_RECORD_LOST_SAMPLES:
    return add_loss(record, 0, &session->lost_samples);
  case RECORD_ATTRIBUTE:
    return add_attribute(session, record);
  case RECORD_BUILD_ID:
    return add_build_id(session, record);
  case RECORD_FEATURE:
    if (sprof_read_fixed(&record->body, 8) == FEATURE_EVENT_NAMES)
      sprof_events_read_names(&session->events, record->body);
    return NULL;
  case RECORD_FINISHED_ROUND:
    return sprof_timeline_end_round(&session->timeline);
  case RECORD_HARDWARE_TRACE:
    session->has_hardware_trace = true;
    return NULL;
  default:
    return NULL;
  }
}

// Leaves only the beginning of a record whose end has not been unpacked yet.
static struct sprof_error *add_unpacked(struct session *session, struct sprof_buffer *unread) {
  struct sprof_cursor in = sprof_cursor_over(unread->items, unread->count);
  for (struct perf_record record; sprof_perf_record_take(&in, &record);)
    SPROF_TRY(add_plain(session, &record));
  if (in.failure)
    return sprof_error_create("damaged: %s, when unpacked; record it again", in.failure);
  memmove(unread->items, in.at, unread->count = sprof_cursor_left(&in));
  return NULL;
}

static struct sprof_error *add_compressed(struct session *session, struct sprof_cursor packed) {
  struct sprof_buffer *unread = &session->zstd.unread;
  if (!session->zstd.stream && !(session->zstd.stream = ZSTD_createDStream()))
    return sprof_error_create("out of memory");
  sprof_reserve(unread, UNPACK_SIZE);
  ZSTD_inBuffer in = {packed.at, sprof_cursor_left(&packed), 0};
  session->zstd.packed += in.size;
  for (bool was_full = false; in.pos < in.size || was_full;) {
    ZSTD_outBuffer out = {unread->items + unread->count, UNPACK_SIZE - unread->count, 0};
    size_t status = ZSTD_decompressStream(session->zstd.stream, &out, &in);
    if (ZSTD_isError(status))
      return sprof_error_create("damaged compressed data (%s); record it again",
                                ZSTD_getErrorName(status));
    was_full = out.pos == out.size;
    unread->count += out.pos;
    session->zstd.unpacked += out.pos;
    if (session->zstd.unpacked > FREE_EXPANSION + MAX_EXPANSION * session->zstd.packed)
      return sprof_error_create("its data unpacks to more than %d times its size; record it again "
                                "without -z",
                                MAX_EXPANSION);
    SPROF_TRY(add_unpacked(session, unread));
  }
  return NULL;
}

struct sprof_error *sprof_session_add(struct session *session, struct perf_record *record) {
  if (record->header.type == RECORD_COMPRESSED)
    return add_compressed(session, record->body);
  if (record->header.type != RECORD_COMPRESSED2)
    return add_plain(session, record);
  struct sprof_cursor packed = sprof_read_part(&record->body, sprof_read_fixed(&record->body, 8));
  SPROF_TRY(check_record(record));
  return add_compressed(session, packed);
}

struct sprof_error *sprof_session_finish(struct session *session) {
  if (session->zstd.unread.count)
    return sprof_error_create("cut off within a compressed record; copy or record it again");
  SPROF_TRY(sprof_timeline_finish(&session->timeline));
  // A file lists its build IDs after its samples.
  sprof_foreach (object, &session->recording->objects) {
    const struct sprof_object *listed =
        sprof_table_find(session->build_ids, object->path, strlen(object->path));
    if (listed && !object->build_id_size)
      set_build_id(object, listed->build_id, listed->build_id_size);
  }
  // Newer releases of perf report a full buffer in both ways.
  session->facts.lost =
      session->lost_records > session->lost_samples ? session->lost_records : session->lost_samples;
  session->facts.impossible = session->timeline.tallier.impossible;
  return NULL;
}
