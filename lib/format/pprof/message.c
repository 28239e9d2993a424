#include "message.h"

#include <libiberty/libiberty.h>
#include <stdlib.h>
#include <sys/param.h>
#define ZLIB_CONST
#include <zlib.h>

#include "support/table.h"

enum { MAX_EXPANSION = 100, FREE_EXPANSION = 4 << 20, MAX_SIZE = 1 << 28, STEP = 1 << 16 };
enum { GZIP_ONLY = 16 + MAX_WBITS, SNIFFED_SIZE = 256, NANOSECONDS = 1000000000 };

static bool is_gzip(const void *data, size_t size) {
  return size >= 2 && !memcmp(data, "\x1f\x8b", 2);
}

// True if the data ends properly before `limit` bytes have come out.
static bool gunzip(const void *data, size_t size, size_t limit, struct sprof_buffer *out) {
  z_stream stream = {.next_in = data, .avail_in = (uInt)MIN(size, MAX_SIZE)};
  int status = inflateInit2(&stream, GZIP_ONLY);
  while (status == Z_OK && out->count < limit) {
    sprof_reserve(out, out->count + STEP);
    stream.next_out = out->items + out->count;
    stream.avail_out = STEP;
    status = inflate(&stream, Z_NO_FLUSH);
    out->count += STEP - stream.avail_out;
  }
  inflateEnd(&stream);
  return status == Z_STREAM_END;
}

// Protocol buffers have no magic number, so this looks for several fields of a profile in a row.
static bool begins_like_profile(struct sprof_cursor in) {
  enum { NUMBER = 0, BYTES = 2, LAST_LIST = 6, COMMENT = 13, LAST_FIELD = 15, ENOUGH = 4 };
  bool has_control_byte = false;
  for (int fields = 0; fields < ENOUGH; fields++) {
    uint64_t tag = sprof_read_uleb(&in), value = sprof_read_uleb(&in);
    uint64_t field = tag >> 3, type = tag & 7;
    bool is_bytes = field <= LAST_LIST || field == 11 || field == LAST_FIELD;
    if (!field || field > LAST_FIELD || (type != (is_bytes ? BYTES : NUMBER) && field != COMMENT))
      return false;
    has_control_byte |= value < '\t';
    if (type == BYTES && !sprof_read_bytes(&in, value))
      return has_control_byte && fields;
  }
  return has_control_byte && !in.failure;
}

bool sprof_is_pprof(const void *data, size_t size) {
  if (!is_gzip(data, size))
    return begins_like_profile(sprof_cursor_over(data, size));
  SPROF_AUTO struct sprof_buffer head = {0};
  gunzip(data, size, SNIFFED_SIZE, &head);
  return begins_like_profile(sprof_cursor_over(head.items, head.count));
}

const char *sprof_pprof_string(const struct sprof_pprof *file, uint64_t index) {
  return index < file->strings.count ? file->strings.items[index] : "";
}

const void *sprof_pprof_find(const struct sprof_table *table, uint64_t id) {
  const void *const *found = sprof_table_find(table, &id, sizeof id);
  return found ? *found : NULL;
}

#define INDEX_BY_ID(message, list)                                                                 \
  ({                                                                                               \
    struct sprof_table *table_ = sprof_table_create(sizeof(void *));                               \
    for (size_t i_ = 0; i_ < (message)->n_##list; i_++)                                            \
      *(void **)sprof_table_get(table_, &(message)->list[i_]->id, sizeof(uint64_t), NULL) =        \
          (message)->list[i_];                                                                     \
    table_;                                                                                        \
  })

// Profiles of the heap, of locks and of waiting threads have the same form.
static bool measures_work(const char *name) {
  static const char *const prefixes[] = {"sample",     "cpu",          "cycles",
                                         "task-clock", "instructions", "executions"};
  for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
    if (!strncmp(name, prefixes[i], strlen(prefixes[i])))
      return true;
  return false;
}

static struct sprof_error *choose_measure(const struct sprof_pprof *file, const char *wanted,
                                          size_t *ret) {
  enum { MOST_LISTED = 16 };
  SPROF_AUTO char *names = xstrdup("");
  for (*ret = 0; *ret < file->message->n_measures; ++*ret) {
    const char *name = sprof_pprof_string(file, file->message->measures[*ret]->name);
    if (wanted ? !strcmp(name, wanted) : measures_work(name))
      return NULL;
    if (*ret < MOST_LISTED)
      names = reconcat(names, names, *ret ? ", " : "", name, NULL);
  }
  if (wanted)
    return sprof_error_create("has no event '%s', only: %s", wanted, names);
  return sprof_error_create("is a pprof profile of %s, not of the processor's time; give a CPU "
                            "profile, or name a kind of value with --event",
                            *names ? names : "nothing");
}

// Times and weighted counts are brought back to numbers of samples.
static void count_samples(struct sprof_pprof *file, const Pprof__Measure *measure) {
  if (!strcmp(sprof_pprof_string(file, measure->unit), "count"))
    return;
  uint64_t least = UINT64_MAX;
  sprof_foreach (leaf, &file->leaves)
    least = MIN(least, leaf->count);
  sprof_foreach (leaf, &file->leaves)
    leaf->count = sprof_scale(leaf->count, (struct sprof_ratio){1, least});
}

static struct sprof_error *find_leaves(struct sprof_pprof *file, size_t measure) {
  for (size_t i = 0; i < file->message->n_samples; i++) {
    const Pprof__Sample *sample = file->message->samples[i];
    if (sample->n_values != file->message->n_measures)
      return sprof_error_create("damaged: sample %zu has the wrong number of values", i + 1);
    if (sample->values[measure] < 0)
      return sprof_error_create("has negative values, as a difference of two profiles does; give "
                                "one of those");
    if (!sample->values[measure] || !sample->n_stack)
      continue;
    const Pprof__Location *location = sprof_pprof_find(file->locations, sample->stack[0]);
    if (!location)
      return sprof_error_create("damaged: sample %zu is at an unknown location", i + 1);
    sprof_push(&file->leaves, {location, (uint64_t)sample->values[measure]});
  }
  count_samples(file, file->message->measures[measure]);
  return file->leaves.count ? NULL : sprof_error_create("holds no samples; record a longer run");
}

struct sprof_error *sprof_pprof_init(struct sprof_pprof *file, const void *data, size_t size,
                                     const char *measure) {
  *file = (struct sprof_pprof){.pool = sprof_pool_create()};
  SPROF_AUTO struct sprof_buffer unpacked = {0};
  size_t limit = MIN(FREE_EXPANSION + MAX_EXPANSION * size, MAX_SIZE);
  bool is_whole = !is_gzip(data, size) || gunzip(data, size, limit, &unpacked);
  if (unpacked.count >= limit || size > MAX_SIZE)
    return sprof_error_create("the pprof profile has more than %zu bytes when unpacked; split it",
                              limit);
  if (is_whole)
    file->message = pprof__profile__unpack(NULL, unpacked.items ? unpacked.count : size,
                                           unpacked.items ? unpacked.items : data);
  const Pprof__Profile *message = file->message;
  if (!message || !message->n_strings)
    return sprof_error_create("the pprof profile is damaged or cut off; copy it again");
  for (size_t i = 0; i < message->n_strings; i++) {
    const char *text = message->strings[i].len ? (const char *)message->strings[i].data : "";
    sprof_push(&file->strings,
               sprof_pool_string(file->pool, text, strnlen(text, message->strings[i].len)));
  }
  file->mappings = INDEX_BY_ID(message, mappings);
  file->locations = INDEX_BY_ID(message, locations);
  file->functions = INDEX_BY_ID(message, functions);
  if (message->start >= NANOSECONDS && message->duration >= 0)
    file->period = (struct sprof_period){(uint64_t)message->start / NANOSECONDS,
                                         ((uint64_t)message->start + (uint64_t)message->duration) /
                                             NANOSECONDS};
  size_t chosen;
  SPROF_TRY(choose_measure(file, measure, &chosen));
  return find_leaves(file, chosen);
}

void sprof_pprof_deinit(struct sprof_pprof *file) {
  if (file->message)
    pprof__profile__free_unpacked(file->message, NULL);
  sprof_pool_destroy(file->pool);
  sprof_table_destroy(file->mappings);
  sprof_table_destroy(file->locations);
  sprof_table_destroy(file->functions);
  free((void *)file->strings.items);
  free(file->leaves.items);
}
