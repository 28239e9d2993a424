#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <zlib.h>

#include "llvm.h"

enum { MAX_SECTIONS = 64 };

// All sections together may unpack to this factor of the file's size, and this many bytes more.
enum { MAX_EXPANSION = 100, FREE_EXPANSION = 4 << 20 };

struct section {
  uint64_t type;
  uint32_t common_flags, flags;
  struct sprof_cursor data;
  uint8_t *unpacked; // holds the data, if it was compressed
};

struct reader {
  struct import import;
  SPROF_VECTOR(struct section) sections;
  SPROF_VECTOR(struct frame) frames;
  SPROF_VECTOR(size_t) context_ends; // in `frames`
  bool has_vtables;
  bool has_attributes; // they come last, so the functions must be kept until then
};

bool sprof_is_llvm_binary(const void *data, size_t size) {
  struct sprof_cursor in = sprof_cursor_over(data, size);
  return sprof_read_uleb(&in) >> 8 == LLVM_MAGIC >> 8;
}

static void skip_summary(struct sprof_cursor *in) {
  for (int figures = 5; figures; figures--)
    sprof_read_uleb(in);
  for (size_t n = 3 * sprof_read_count(in, 3); n; n--)
    sprof_read_uleb(in);
}

static const char *read_hash(struct sprof_pool *pool, struct sprof_cursor *in, bool fixed_size) {
  char text[sizeof "18446744073709551615"];
  int length = snprintf(text, sizeof text, "%" PRIu64,
                        fixed_size ? sprof_read_fixed(in, 8) : sprof_read_uleb(in));
  return sprof_pool_string(pool, text, (size_t)length);
}

static void read_names(struct reader *reader, struct sprof_cursor *in, uint32_t flags) {
  struct import *import = &reader->import;
  bool is_md5 = flags & LLVM_NAMES_MD5;
  for (size_t n = sprof_read_count(in, 1); n && !in->failure; n--)
    sprof_push(&import->names,
               {.text = is_md5 ? read_hash(import->profile->pool, in, flags & LLVM_NAMES_FIXED_SIZE)
                               : sprof_read_string(in),
                .is_md5 = is_md5});
  // Plain names show it by themselves.
  if (is_md5 && flags & LLVM_NAMES_UNIQUE)
    import->profile->llvm_flags |= LLVM_UNIQUE_NAMES;
}

static const struct sprof_symbol *read_name(struct reader *reader, struct sprof_cursor *in) {
  return sprof_import_body(&reader->import, in, sprof_read_uleb(in));
}

static struct sprof_key read_location(struct sprof_cursor *in) {
  uint64_t offset = sprof_read_uleb(in), discriminator = sprof_read_uleb(in);
  if (offset > UINT32_MAX || discriminator > UINT32_MAX)
    sprof_cursor_fail(in, "a location out of range");
  return sprof_import_key((uint16_t)offset, (uint32_t)discriminator);
}

static void read_contexts(struct reader *reader, struct sprof_cursor *in) {
  for (size_t n = sprof_read_count(in, 4); n && !in->failure; n--) {
    size_t depth = sprof_read_count(in, 3);
    if (!depth || depth > SPROF_MAX_DEPTH)
      sprof_cursor_fail(in, depth ? SPROF_TOO_DEEP : "an empty context");
    for (struct sprof_key site = {0}; depth && !in->failure; depth--) {
      sprof_push(&reader->frames, {read_name(reader, in), site});
      site = read_location(in);
    }
    sprof_push(&reader->context_ends, reader->frames.count);
  }
}

static bool has_contexts(const struct reader *reader) {
  return reader->import.profile->llvm_flags & LLVM_CONTEXT_SENSITIVE;
}

// Reads what names a top-level entry, and returns its number of frames, which is 0 on failure.
// A plain name is a single frame, which is kept in *single.
static size_t read_frames(struct reader *reader, struct sprof_cursor *in, struct frame *single,
                          const struct frame **ret) {
  if (!has_contexts(reader)) {
    *single = (struct frame){.symbol = read_name(reader, in)};
    *ret = single;
    return !in->failure;
  }
  size_t index = sprof_read_index(in, reader->context_ends.count);
  if (in->failure || !reader->context_ends.items)
    return 0;
  size_t first = index ? reader->context_ends.items[index - 1] : 0;
  *ret = reader->frames.items + first;
  return reader->context_ends.items[index] - first;
}

static void read_record(struct reader *reader, struct sprof_cursor *in,
                        struct sprof_instance *instance) {
  struct sprof_key key = read_location(in);
  struct sprof_record *record = sprof_import_record(instance, key, sprof_read_uleb(in));
  for (size_t n = sprof_read_count(in, 2); n && !in->failure; n--) {
    const struct sprof_symbol *callee =
        sprof_import_callee(&reader->import, in, sprof_read_uleb(in));
    sprof_push(&record->targets, {callee, sprof_read_uleb(in)});
  }
}

// The types of the objects at each virtual call. GCC goes by the calls' targets alone.
static void skip_vtables(struct reader *reader, struct sprof_cursor *in) {
  for (size_t sites = sprof_read_count(in, 3); sites && !in->failure; sites--) {
    read_location(in);
    for (size_t n = sprof_read_count(in, 2); n && !in->failure; n--) {
      sprof_read_index(in, reader->import.names.count);
      sprof_read_uleb(in);
    }
  }
}

static void read_body(struct reader *reader, struct sprof_cursor *in,
                      struct sprof_instance *instance, size_t depth) {
  if (depth > SPROF_MAX_DEPTH)
    sprof_cursor_fail(in, SPROF_TOO_DEEP);
  size_t records = sprof_read_count(in, 4);
  sprof_reserve(&instance->records, instance->records.count + records);
  for (; records && !in->failure; records--)
    read_record(reader, in, instance);
  for (size_t n = sprof_read_count(in, 6); n && !in->failure; n--) {
    struct sprof_key site = read_location(in);
    struct sprof_instance *child = sprof_import_child(instance, site, read_name(reader, in));
    child->total = sprof_read_uleb(in);
    read_body(reader, in, child, depth + 1);
  }
  if (reader->has_vtables)
    skip_vtables(reader, in);
}

static void read_functions(struct reader *reader, struct sprof_cursor *in) {
  while (sprof_cursor_left(in)) {
    uint64_t head = sprof_read_uleb(in);
    struct frame single;
    const struct frame *frames;
    size_t depth = read_frames(reader, in, &single, &frames);
    if (!depth)
      return;
    struct sprof_instance *instance =
        sprof_import_context(&reader->import, frames, depth, sprof_read_uleb(in));
    instance->head = sprof_add(instance->head, head);
    if (has_contexts(reader))
      instance->flags |= SPROF_IS_CONTEXT;
    read_body(reader, in, instance, depth);
    if (!reader->has_attributes)
      sprof_import_pass_on(&reader->import, frames->symbol);
  }
}

static void read_symbol_list(struct sprof_profile *profile, struct sprof_cursor *in) {
  while (sprof_cursor_left(in)) {
    const char *name = sprof_read_string(in);
    sprof_push(&profile->listed_names, sprof_pool_string(profile->pool, name, strlen(name)));
  }
}

static struct sprof_instance *child_of(const struct sprof_instance *parent, struct sprof_key site,
                                       const struct sprof_symbol *symbol) {
  return parent ? sprof_instance_find_child(parent, site, symbol) : NULL;
}

// `instance` is NULL if the attributes are of something that has no counts.
static void read_attributes(struct reader *reader, struct sprof_cursor *in,
                            struct sprof_instance *instance, size_t depth) {
  if (depth > SPROF_MAX_DEPTH)
    sprof_cursor_fail(in, SPROF_TOO_DEEP);
  uint32_t attributes = (uint32_t)sprof_read_uleb(in);
  if (instance)
    instance->llvm_attributes |= attributes;
  for (size_t n = has_contexts(reader) ? 0 : sprof_read_count(in, 4); n && !in->failure; n--) {
    struct sprof_key site = read_location(in);
    read_attributes(reader, in, child_of(instance, site, read_name(reader, in)), depth + 1);
  }
}

static void read_metadata(struct reader *reader, struct sprof_cursor *in) {
  while (sprof_cursor_left(in)) {
    struct frame single;
    const struct frame *frames;
    size_t depth = read_frames(reader, in, &single, &frames);
    if (!depth)
      return;
    struct sprof_instance *instance = sprof_import_function(&reader->import, frames->symbol)->root;
    for (size_t i = 1; i < depth; i++)
      instance = child_of(instance, frames[i].site, frames[i].symbol);
    read_attributes(reader, in, instance, depth);
  }
}

static void read_section(struct reader *reader, struct section *section) {
  struct sprof_cursor *in = &section->data;
  if (section->type == LLVM_SUMMARY) {
    reader->import.profile->llvm_flags |= section->flags & LLVM_SUMMARY_FLAGS;
    reader->has_vtables = section->flags & LLVM_SUMMARY_VTABLES;
  }
  if (!sprof_cursor_left(in))
    return;
  if (section->type == LLVM_NAMES)
    read_names(reader, in, section->flags);
  else if (section->type == LLVM_CONTEXTS)
    read_contexts(reader, in);
  else if (section->type == LLVM_FUNCTIONS)
    read_functions(reader, in);
  else if (section->type == LLVM_SYMBOL_LIST)
    read_symbol_list(reader->import.profile, in);
  else if (section->type == LLVM_METADATA && section->flags & LLVM_METADATA_ATTRIBUTES)
    read_metadata(reader, in);
}

static struct sprof_error *check_flags(const struct section *section) {
  if (section->type == LLVM_METADATA && section->flags & LLVM_METADATA_PROBES)
    return sprof_error_create(LLVM_PROBE_REFUSAL);
  uint32_t known = 0;
  if (section->type == LLVM_SUMMARY)
    known = LLVM_SUMMARY_FLAGS | LLVM_SUMMARY_VTABLES;
  else if (section->type == LLVM_NAMES)
    known = LLVM_NAMES_MD5 | LLVM_NAMES_FIXED_SIZE | LLVM_NAMES_UNIQUE;
  else if (section->type == LLVM_METADATA)
    known = LLVM_METADATA_ATTRIBUTES;
  if (section->flags & ~known || section->common_flags & ~(uint32_t)(LLVM_COMPRESSED | LLVM_FLAT))
    return sprof_error_create("section %" PRIu64 " has flags of a newer LLVM; convert the profile "
                              "with 'llvm-profdata merge --sample --text'",
                              section->type);
  return NULL;
}

// *budget is how many bytes may still be unpacked.
static struct sprof_error *unpack(struct section *section, uint64_t *budget) {
  struct sprof_cursor *in = &section->data;
  bool compressed = section->common_flags & LLVM_COMPRESSED && sprof_cursor_left(in);
  uLongf size = compressed ? sprof_read_uleb(in) : sprof_cursor_left(in);
  if (__builtin_sub_overflow(*budget, size, budget))
    return sprof_error_create("it unpacks to more than %d times its size; write it without "
                              "compression",
                              MAX_EXPANSION);
  if (!compressed)
    return NULL;
  uint64_t packed_size = sprof_read_uleb(in);
  const uint8_t *packed = sprof_read_bytes(in, packed_size);
  uLongf got = size;
  section->unpacked = SPROF_NEW(uint8_t, size + 1);
  if (packed && (uncompress(section->unpacked, &got, packed, packed_size) != Z_OK || got != size))
    sprof_cursor_fail(in, "bad compressed data");
  SPROF_TRY(sprof_import_error(in, "LLVM"));
  *in = sprof_cursor_over(section->unpacked, size);
  return NULL;
}

static bool is_needed(uint64_t type) {
  return (type >= LLVM_SUMMARY && type <= LLVM_CONTEXTS && type != LLVM_OFFSETS) ||
         type == LLVM_FUNCTIONS;
}

static struct sprof_error *read_section_table(struct reader *reader, struct sprof_cursor *in) {
  size_t file_size = (size_t)(in->end - in->start);
  uint64_t count = sprof_read_fixed(in, 8), budget = FREE_EXPANSION + MAX_EXPANSION * file_size;
  if (count > MAX_SECTIONS)
    sprof_cursor_fail(in, "too many sections");
  for (; count && !in->failure; count--) {
    struct section section = {.type = sprof_read_fixed(in, 8)};
    section.common_flags = (uint32_t)sprof_read_fixed(in, 4);
    section.flags = (uint32_t)sprof_read_fixed(in, 4);
    struct sprof_cursor file = sprof_cursor_over(in->start, file_size);
    sprof_read_bytes(&file, sprof_read_fixed(in, 8));
    section.data = sprof_read_part(&file, sprof_read_fixed(in, 8));
    SPROF_TRY(sprof_import_error(&file, "LLVM"));
    if (in->failure || !is_needed(section.type))
      continue;
    SPROF_TRY(check_flags(&section));
    reader->has_attributes |= section.type == LLVM_METADATA && section.flags;
    sprof_push(&reader->sections, section);
    SPROF_TRY(unpack(&reader->sections.items[reader->sections.count - 1], &budget));
  }
  return sprof_import_error(in, "LLVM");
}

static struct sprof_error *read_sections(struct reader *reader, enum llvm_section type) {
  sprof_foreach (section, &reader->sections)
    if (section->type == type) {
      read_section(reader, section);
      SPROF_TRY(sprof_import_error(&section->data, "LLVM"));
    }
  return NULL;
}

static struct sprof_error *read_extensible(struct reader *reader, struct sprof_cursor *in) {
  static const enum llvm_section order[] = {LLVM_SUMMARY, LLVM_NAMES, LLVM_CONTEXTS, LLVM_FUNCTIONS,
                                            LLVM_SYMBOL_LIST};
  SPROF_TRY(read_section_table(reader, in));
  for (size_t i = 0; i < sizeof order / sizeof *order; i++)
    SPROF_TRY(read_sections(reader, order[i]));
  sprof_import_settle(&reader->import);
  return read_sections(reader, LLVM_METADATA);
}

static struct sprof_error *read_raw(struct reader *reader, struct sprof_cursor *in) {
  skip_summary(in);
  read_names(reader, in, 0);
  read_functions(reader, in);
  sprof_import_settle(&reader->import);
  return sprof_import_error(in, "LLVM");
}

static void reader_deinit(struct reader *reader) {
  sprof_import_deinit(&reader->import);
  sprof_foreach (section, &reader->sections)
    free(section->unpacked);
  free(reader->sections.items);
  free(reader->frames.items);
  free(reader->context_ends.items);
}

struct sprof_error *sprof_llvm_binary_read(const void *data, size_t size,
                                           struct sprof_profile *profile) {
  struct sprof_cursor in = sprof_cursor_over(data, size);
  uint8_t form = (uint8_t)sprof_read_uleb(&in);
  uint64_t version = sprof_read_uleb(&in);
  SPROF_TRY(sprof_import_error(&in, "LLVM"));
  if (version != LLVM_VERSION || (form != LLVM_RAW && form != LLVM_EXTENSIBLE))
    return sprof_error_create("LLVM's binary form %u, version %" PRIu64 ", is not known; convert "
                              "it with 'llvm-profdata merge --sample --text'",
                              form, version);
  SPROF_CLEANUP(reader_deinit) struct reader reader = {0};
  sprof_import_init(&reader.import, profile, SPROF_KEYS_LLVM);
  return form == LLVM_RAW ? read_raw(&reader, &in) : read_extensible(&reader, &in);
}
