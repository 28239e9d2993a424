#include <inttypes.h>

#include "layout.h"
#include "raw.h"
#include "support/packing.h"

enum { MAX_EXPANSION = 100, FREE_EXPANSION = 1 << 20, FILE_BITS = 20 };

bool sprof_raw_recognize(const void *data, size_t size) {
  return size >= RAW_MAGIC_SIZE && !memcmp(data, RAW_MAGIC, RAW_MAGIC_SIZE);
}

const struct sprof_output_kind sprof_raw_kind = {"a raw recording", sprof_raw_recognize};

// The contents are read twice: to check them, and then with a sum.
struct reader {
  struct sprof_cursor in;
  struct sprof_sum_part *part; // or NULL
  uint64_t file;               // a few bits of its checksum
  size_t object_count;
  uint32_t *numbers; // of the objects, in the part
};

static void read_objects(struct reader *reader) {
  struct sprof_cursor *in = &reader->in;
  for (size_t i = 1; i < reader->object_count && !in->failure; i++) {
    struct sprof_object object = {.path = sprof_read_string(in)};
    object.build_id_size = sprof_read_index(in, SPROF_MAX_BUILD_ID + 1);
    const uint8_t *id = sprof_read_bytes(in, object.build_id_size);
    if (id && reader->part) {
      memcpy(object.build_id, id, object.build_id_size);
      reader->numbers[i] = sprof_sum_object(reader->part, &object);
    }
  }
}

static sprof_address renumber(struct reader *reader, sprof_address address) {
  uint64_t object = address >> SPROF_OFFSET_BITS;
  if (object < reader->object_count)
    return sprof_address_of(reader->numbers[object], sprof_address_offset(address));
  sprof_cursor_fail(&reader->in, "an address in no object");
  return 0;
}

static void read_tallies(struct reader *reader, enum sprof_tally_kind kind) {
  struct sprof_cursor *in = &reader->in;
  sprof_address from = 0;
  for (size_t count = sprof_read_count(in, 3); count && !in->failure; count--) {
    from += sprof_read_uleb(in);
    struct sprof_tally tally = {.from = renumber(reader, from)};
    tally.to = renumber(reader, from + (uint64_t)sprof_unzigzag(sprof_read_uleb(in)));
    tally.count = sprof_read_uleb(in);
    if (kind != SPROF_BRANCH) {
      // The samples of different files must have different times, for the lone counts.
      uint64_t seen = sprof_read_u32(in);
      tally.first_seen = (seen / 2 + 1) << FILE_BITS | reader->file;
      tally.last_seen = tally.first_seen + seen % 2;
    }
    if (reader->part)
      sprof_sum_tally(reader->part, kind, &tally);
  }
}

static void read_notes(struct reader *reader) {
  struct sprof_cursor *in = &reader->in;
  sprof_address at = 0;
  for (size_t count = sprof_read_count(in, 4); count && !in->failure; count--) {
    at += sprof_read_uleb(in);
    sprof_address address = renumber(reader, at);
    struct sprof_note note = {.kind = sprof_read_u32(in)};
    note.value = sprof_read_uleb(in);
    note.count = sprof_read_uleb(in);
    if (reader->part)
      sprof_recording_add_note(reader->part->recording, address, note);
  }
}

static struct sprof_error *read_contents(struct sprof_cursor contents, uint64_t checksum,
                                         struct sprof_sum *sum) {
  struct reader reader = {.in = contents, .file = checksum >> (64 - FILE_BITS)};
  struct sprof_cursor *in = &reader.in;
  uint64_t source = sprof_read_uleb(in), grain = sprof_read_uleb(in), samples = sprof_read_u32(in);
  struct sprof_period period = {.since = sprof_read_uleb(in)};
  period.until = sprof_read_uleb(in);
  reader.object_count = 1 + sprof_read_count(in, 2);
  if ((source != SPROF_SOURCE_BURSTS && source != SPROF_SOURCE_TIME) ||
      !sprof_period_is_possible(period) || reader.object_count > RAW_MAX_OBJECTS)
    sprof_cursor_fail(in, "an impossible heading");
  SPROF_TRY(sprof_cursor_error(in));
  SPROF_AUTO uint32_t *numbers = SPROF_NEW(uint32_t, reader.object_count);
  reader.numbers = numbers;
  if (sum)
    reader.part = sprof_sum_begin(sum, (enum sprof_source)source, grain, samples, period);
  read_objects(&reader);
  for (int kind = 0; kind < SPROF_TALLY_KINDS; kind++)
    read_tallies(&reader, kind);
  read_notes(&reader);
  return sprof_cursor_error(in);
}

static struct sprof_error *unpack(struct sprof_cursor packed, struct sprof_buffer *out) {
  uint64_t limit = FREE_EXPANSION + MAX_EXPANSION * sprof_cursor_left(&packed);
  return sprof_unpack(packed, limit < RAW_MAX_SIZE ? limit : RAW_MAX_SIZE, out);
}

struct sprof_error *sprof_raw_read(const void *data, size_t size, struct sprof_sum *sum) {
  struct sprof_cursor in = sprof_cursor_over(data, size);
  sprof_read_bytes(&in, RAW_MAGIC_SIZE);
  uint64_t version = sprof_read_fixed(&in, RAW_VERSION_SIZE);
  if (version > RAW_VERSION)
    return sprof_error_create("the raw recording has version %" PRIu64 ", and this sprof reads up "
                              "to version %d; use a newer sprof",
                              version, RAW_VERSION);
  struct sprof_cursor packed = sprof_read_part(&in, sprof_cursor_left(&in) - sizeof(uint64_t));
  uint64_t checksum = sprof_read_fixed(&in, sizeof checksum);
  if (in.failure || checksum != sprof_hash(data, size - sizeof checksum, 0))
    return sprof_error_create("the raw recording is damaged or cut off; copy it again");
  SPROF_AUTO struct sprof_buffer unpacked = {0};
  SPROF_TRY(sprof_error_prefix(unpack(packed, &unpacked), "not a sound raw recording"));
  struct sprof_cursor contents = sprof_cursor_over(unpacked.items, unpacked.count);
  SPROF_TRY(
      sprof_error_prefix(read_contents(contents, checksum, NULL), "not a sound raw recording"));
  return read_contents(contents, checksum, sum);
}
