#include <libiberty/demangle.h>
#include <sys/param.h>
#define ZLIB_CONST
#include <stdlib.h>
#include <zlib.h>

#include "message.h"
#include "support/table.h"

enum { GZIP = 16 + MAX_WBITS, MEMORY_LEVEL = 8, NANOSECONDS = 1000000000, MAPPING_ID = 1 };

struct writer {
  SPROF_VECTOR(void *) parts;
  struct sprof_table *string_numbers, *function_numbers;
  SPROF_VECTOR(ProtobufCBinaryData) strings;
  SPROF_VECTOR(Pprof__Function *) functions;
  SPROF_VECTOR(Pprof__Location *) locations;
  SPROF_VECTOR(Pprof__Sample *) samples;
  SPROF_VECTOR(Pprof__Line *) sites; // around the instance at hand, outermost first
};

static void *allocate(struct writer *writer, size_t size) {
  sprof_push(&writer->parts, sprof_allocate(1, size));
  return writer->parts.items[writer->parts.count - 1];
}

#define KEEP(writer, value) memcpy(allocate(writer, sizeof(value)), &(value), sizeof(value))

static uint64_t string_number(struct writer *writer, const char *text) {
  bool added;
  const void *entry = sprof_table_get(writer->string_numbers, text, strlen(text), &added);
  if (added)
    sprof_push(&writer->strings,
               {strlen(text), (uint8_t *)sprof_table_key(writer->string_numbers, entry)});
  return sprof_table_index(entry);
}

static uint64_t function_id(struct writer *writer, const struct sprof_symbol *symbol) {
  bool added;
  uint64_t id = 1 + sprof_table_index(
                        sprof_table_get(writer->function_numbers, &symbol, sizeof(void *), &added));
  if (added) {
    SPROF_AUTO char *demangled = cplus_demangle_v3(symbol->name, DMGL_NO_OPTS);
    Pprof__Function function = PPROF__FUNCTION__INIT;
    function.id = id;
    function.name = string_number(writer, demangled ? demangled : symbol->name);
    function.linkage_name = string_number(writer, symbol->name);
    function.path = string_number(writer, symbol->path);
    function.line = symbol->line;
    sprof_push(&writer->functions, KEEP(writer, function));
  }
  return id;
}

static Pprof__Line *line_at(struct writer *writer, const struct sprof_symbol *symbol,
                            struct sprof_key key) {
  Pprof__Line line = PPROF__LINE__INIT;
  line.function = function_id(writer, symbol);
  line.line = MAX((int64_t)symbol->line + key.line, 0);
  line.column = key.column;
  return KEEP(writer, line);
}

static void add_sample(struct writer *writer, Pprof__Line *line, uint64_t count) {
  Pprof__Location location = PPROF__LOCATION__INIT;
  location.id = writer->locations.count + 1;
  location.mapping = MAPPING_ID;
  location.n_lines = writer->sites.count + 1;
  location.lines = (Pprof__Line **)allocate(writer, location.n_lines * sizeof(void *));
  location.lines[0] = line;
  for (size_t i = 0; i < writer->sites.count; i++)
    location.lines[writer->sites.count - i] = writer->sites.items[i];
  sprof_push(&writer->locations, KEEP(writer, location));
  Pprof__Sample sample = PPROF__SAMPLE__INIT;
  int64_t value = (int64_t)MIN(count, INT64_MAX);
  sample.n_stack = sample.n_values = 1;
  sample.stack = KEEP(writer, location.id);
  sample.values = KEEP(writer, value);
  sprof_push(&writer->samples, KEEP(writer, sample));
}

static void add_instance(struct writer *writer, const struct sprof_instance *instance) {
  sprof_foreach (record, &instance->records)
    if (record->count)
      add_sample(writer, line_at(writer, instance->symbol, record->key), record->count);
  sprof_foreach (child, &instance->children) {
    sprof_push(&writer->sites, line_at(writer, instance->symbol, (*child)->site));
    add_instance(writer, *child);
    writer->sites.count--;
  }
}

static struct sprof_error *pack(const Pprof__Profile *message, struct sprof_buffer *out) {
  size_t size = pprof__profile__get_packed_size(message);
  if (size > INT32_MAX)
    return sprof_error_create("pprof's files hold at most 2 GiB; trim the profile first");
  SPROF_AUTO uint8_t *plain = SPROF_NEW(uint8_t, size);
  z_stream stream = {.next_in = plain, .avail_in = (uInt)pprof__profile__pack(message, plain)};
  deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP, MEMORY_LEVEL, Z_DEFAULT_STRATEGY);
  stream.avail_out = (uInt)deflateBound(&stream, size);
  sprof_reserve(out, stream.avail_out);
  stream.next_out = out->items;
  int status = deflate(&stream, Z_FINISH);
  out->count = stream.total_out;
  deflateEnd(&stream);
  return status == Z_STREAM_END ? NULL : sprof_error_create("cannot compress: %s", zError(status));
}

static struct sprof_error *finish(struct writer *writer, const struct sprof_profile *profile,
                                  struct sprof_buffer *out) {
  Pprof__Measure measure = PPROF__MEASURE__INIT, *measures = &measure;
  measure.name = string_number(writer, "executions");
  measure.unit = string_number(writer, "count");
  // These keep a viewer from looking for the binary.
  Pprof__Mapping mapping = PPROF__MAPPING__INIT, *mappings = &mapping;
  mapping.id = MAPPING_ID;
  mapping.has_functions = mapping.has_paths = mapping.has_lines = mapping.has_inlining = true;
  if (profile->programs.count == 1)
    mapping.path = string_number(writer, profile->programs.items[0]->name);
  Pprof__Profile message = PPROF__PROFILE__INIT;
  message.n_measures = message.n_mappings = 1;
  message.measures = &measures;
  message.mappings = &mappings;
  message.n_samples = writer->samples.count;
  message.samples = writer->samples.items;
  message.n_locations = writer->locations.count;
  message.locations = writer->locations.items;
  message.n_functions = writer->functions.count;
  message.functions = writer->functions.items;
  message.n_strings = writer->strings.count;
  message.strings = writer->strings.items;
  if (profile->period.until < INT64_MAX / NANOSECONDS) {
    message.start = (int64_t)profile->period.since * NANOSECONDS;
    message.duration = (int64_t)profile->period.until * NANOSECONDS - message.start;
  }
  return pack(&message, out);
}

struct sprof_error *sprof_pprof_write(const struct sprof_profile *profile,
                                      struct sprof_buffer *out) {
  struct writer writer = {.string_numbers = sprof_table_create(0),
                          .function_numbers = sprof_table_create(0)};
  string_number(&writer, "");
  sprof_foreach (function, &profile->functions)
    add_instance(&writer, (*function)->root);
  struct sprof_error *error =
      writer.samples.count
          ? finish(&writer, profile, out)
          : sprof_error_create("the profile has totals but no counts, so pprof would show nothing");
  sprof_foreach (part, &writer.parts)
    free(*part);
  free((void *)writer.parts.items);
  sprof_table_destroy(writer.string_numbers);
  sprof_table_destroy(writer.function_numbers);
  free(writer.strings.items);
  free((void *)writer.functions.items);
  free((void *)writer.locations.items);
  free((void *)writer.samples.items);
  free((void *)writer.sites.items);
  return error;
}
