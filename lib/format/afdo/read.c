#include <inttypes.h>
#include <limits.h>

#include "afdo.h"
#include "format/common/import.h"

// create_gcov's default, "407*", has the layout of version 1.
#define VERSION_407 UINT32_C(0x3430372a)

// The least that each takes in a file, in bytes.
enum {
  STRING_SIZE = 4,
  POSITION_SIZE = 16,
  TARGET_SIZE = 20,
  INSTANCE_SIZE = 16,
  CUTOFF_SIZE = 20
};

struct reader {
  struct sprof_cursor in;
  uint32_t version;
  struct import import;
};

static uint32_t read_word(struct sprof_cursor *in) {
  return (uint32_t)sprof_read_fixed(in, 4);
}

// Instrumented programs write the same magic, but with GCC's version in four characters.
bool sprof_is_afdo(const void *data, size_t size) {
  struct sprof_cursor in = sprof_cursor_over(data, size);
  uint32_t magic = read_word(&in), version = read_word(&in);
  return magic == AFDO_MAGIC && (version == VERSION_407 || version <= UINT16_MAX);
}

static size_t read_count(struct sprof_cursor *in, size_t width, size_t item_size) {
  uint64_t count = sprof_read_fixed(in, width);
  if (count <= sprof_cursor_left(in) / item_size)
    return count;
  sprof_cursor_fail(in, "cut off");
  return 0;
}

static void expect_tag(struct sprof_cursor *in, uint32_t tag) {
  if (read_word(in) != tag)
    sprof_cursor_fail(in, "a section is missing");
}

// `unit` is the size of what a string's length counts.
static const char *read_text(struct sprof_cursor *in, size_t unit) {
  size_t size = unit * read_count(in, 4, unit);
  const uint8_t *text = sprof_read_bytes(in, size);
  if (!text || !size)
    return "";
  if (!text[size - 1])
    return (const char *)text;
  sprof_cursor_fail(in, "a name without an end");
  return "";
}

static void skip_summary(struct sprof_cursor *in) {
  expect_tag(in, AFDO_TAG_SUMMARY);
  sprof_read_bytes(in, 5 * sizeof(uint64_t));
  sprof_read_bytes(in, CUTOFF_SIZE * read_count(in, 8, CUTOFF_SIZE));
}

// Reads up to and including the tag of the functions.
static void read_names(struct reader *reader, size_t unit) {
  struct sprof_cursor *in = &reader->in;
  SPROF_AUTO SPROF_VECTOR(const char *) files = {0};
  for (size_t n = reader->version == 3 ? read_count(in, 4, STRING_SIZE) : 0; n; n--) {
    sprof_push(&files, read_text(in, unit));
    if (strlen(files.items[files.count - 1]) >= PATH_MAX)
      sprof_cursor_fail(in, "a path too long");
  }
  reader->import.names.count = 0;
  for (size_t n = read_count(in, 4, STRING_SIZE); n && !in->failure; n--) {
    struct import_name name = {.text = read_text(in, unit)};
    uint32_t file = reader->version == 3 ? read_word(in) : AFDO_NO_FILE;
    if (file < files.count)
      name.path = files.items[file];
    else if (file != AFDO_NO_FILE)
      sprof_cursor_fail(in, "a file that is not in the table");
    sprof_push(&reader->import.names, name);
  }
  expect_tag(in, AFDO_TAG_FUNCTIONS);
}

// Lengths count bytes from version 2 on, but create_gcov 0.19 counts words in every version.
static void read_name_table(struct reader *reader) {
  expect_tag(&reader->in, AFDO_TAG_NAMES);
  read_word(&reader->in); // a length, which writers get wrong
  struct sprof_cursor start = reader->in;
  read_names(reader, reader->version == 1 ? 4 : 1);
  if (reader->version == 2 && reader->in.failure) {
    struct sprof_cursor first_failure = reader->in;
    reader->in = start;
    read_names(reader, 4);
    if (reader->in.failure && first_failure.at > reader->in.at)
      reader->in = first_failure;
  }
}

static struct sprof_key read_location(struct sprof_cursor *in) {
  uint32_t location = read_word(in);
  return sprof_import_key((uint16_t)(location >> 16), location & 0xffff);
}

static void read_position(struct reader *reader, struct sprof_instance *instance) {
  struct sprof_cursor *in = &reader->in;
  struct sprof_key key = read_location(in);
  size_t targets = read_count(in, 4, TARGET_SIZE);
  struct sprof_record *record = sprof_import_record(instance, key, sprof_read_fixed(in, 8));
  for (; targets && !in->failure; targets--) {
    read_word(in); // the kind of histogram
    const struct sprof_symbol *callee =
        sprof_import_callee(&reader->import, in, sprof_read_fixed(in, 8));
    sprof_push(&record->targets, {callee, sprof_read_fixed(in, 8)});
  }
}

static const struct sprof_symbol *read_name(struct reader *reader) {
  return sprof_import_body(&reader->import, &reader->in, read_word(&reader->in));
}

static void read_body(struct reader *reader, struct sprof_instance *instance, unsigned depth) {
  struct sprof_cursor *in = &reader->in;
  if (depth > SPROF_MAX_DEPTH)
    sprof_cursor_fail(in, SPROF_TOO_DEEP);
  size_t positions = read_count(in, 4, POSITION_SIZE);
  size_t sites = read_count(in, 4, INSTANCE_SIZE);
  sprof_reserve(&instance->records, instance->records.count + positions);
  for (; positions && !in->failure; positions--)
    read_position(reader, instance);
  for (; sites && !in->failure; sites--) {
    struct sprof_key site = read_location(in);
    read_body(reader, sprof_import_child(instance, site, read_name(reader)), depth + 1);
  }
}

static void read_function(struct reader *reader) {
  uint64_t head = sprof_read_fixed(&reader->in, 8);
  uint64_t timestamp = reader->version == 3 ? sprof_read_fixed(&reader->in, 8) : 0;
  struct sprof_function *function = sprof_import_function(&reader->import, read_name(reader));
  function->root->head = sprof_add(function->root->head, head);
  sprof_function_ran_at(function, timestamp);
  read_body(reader, function->root, 1);
}

static struct sprof_error *read_header(struct reader *reader) {
  read_word(&reader->in); // the magic
  uint32_t version = read_word(&reader->in);
  read_word(&reader->in);
  reader->version = version == VERSION_407 ? 1 : version;
  if (reader->in.failure || (reader->version >= 1 && reader->version <= 3))
    return NULL;
  return sprof_error_create("AutoFDO version %" PRIu32 " is not known; write version 1, 2 or 3",
                            version);
}

struct sprof_error *sprof_afdo_read(const void *data, size_t size, struct sprof_profile *profile) {
  struct reader reader = {.in = sprof_cursor_over(data, size)};
  SPROF_TRY(read_header(&reader));
  sprof_import_init(&reader.import, profile, SPROF_KEYS_GCC);
  if (reader.version == 3)
    skip_summary(&reader.in);
  read_name_table(&reader);
  read_word(&reader.in); // another length
  for (size_t n = read_count(&reader.in, 4, INSTANCE_SIZE); n && !reader.in.failure; n--)
    read_function(&reader);
  // GCC 12 reads no further. Anything but the next section means that the count was wrong.
  if (sprof_cursor_left(&reader.in))
    expect_tag(&reader.in, AFDO_TAG_MODULES);
  sprof_import_settle(&reader.import);
  sprof_foreach (function, &profile->functions)
    sprof_instance_sum((*function)->root);
  sprof_import_deinit(&reader.import);
  return sprof_import_error(&reader.in, "GCC");
}
