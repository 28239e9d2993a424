#include "container.h"

#include <inttypes.h>
#include <stdlib.h>

#include "native.h"
#include "support/parameter.h"

// The first and last bytes show up a transfer as text.
static const char magic[] = "\x89sprof\r\n";

enum {
  MAGIC_SIZE = sizeof magic - 1,
  VERSION = 1,
  HEADER_SIZE = 32,
  ROW_SIZE = 24,
  REQUIRED = 1, // a row's flag: a reader that does not know the section must refuse the file
  CHUNK_SIZE = 4096,
  CHECKSUM_SIZE = 8,
};

// Up to the usual value, that takes less time than starting a compiler.
static SPROF_PARAMETER(
    small_file, "store.verify-whole-bytes", 1 << 20, 0, 1e12,
    "A profile of up to this size has all its checksums verified when it is opened");

#define REMEDY "restore it from a good copy, or record it again"
#define NEWER "use a newer sprof"

static bool is_list(enum section section) {
  return section == SECTION_STRINGS || section == SECTION_BODIES || section == SECTION_TARGETS ||
         section == SECTION_PROGRAMS || section == SECTION_UNITS || section == SECTION_CONDITIONS;
}

static uint64_t chunks_in(uint64_t size) {
  return (size + CHUNK_SIZE - 1) / CHUNK_SIZE;
}

// The seed shows up chunks that have changed places.
static uint64_t hash_chunk(const uint8_t *data, uint64_t covered, uint64_t chunk) {
  uint64_t left = covered - chunk * CHUNK_SIZE;
  return sprof_hash(data + chunk * CHUNK_SIZE, left < CHUNK_SIZE ? left : CHUNK_SIZE, chunk);
}

uint32_t sprof_section_end_entry(struct section_draft *section) {
  sprof_push(&section->ends, (uint32_t)section->bytes.count);
  return (uint32_t)section->ends.count - 1;
}

// A list ends with the ends of its entries and their number.
static void finish_list(struct section_draft *list) {
  sprof_write_bytes(&list->bytes, list->ends.items, list->ends.count * WORD_SIZE);
  sprof_write_fixed(&list->bytes, list->ends.count, WORD_SIZE);
  free(list->ends.items);
}

static bool is_left_out(const struct section_draft *sections, enum section section) {
  return section >= REQUIRED_SECTIONS && !sections[section].bytes.count;
}

void sprof_container_write(struct section_draft sections[SECTIONS], struct sprof_buffer *out) {
  uint64_t count = 0, covered = HEADER_SIZE, checksum = 0;
  for (enum section i = 0; i < SECTIONS; i++) {
    if (is_left_out(sections, i)) {
      free(sections[i].ends.items);
      continue;
    }
    if (is_list(i))
      finish_list(&sections[i]);
    count++;
    covered += ROW_SIZE + sections[i].bytes.count;
    if (i < SECTION_SUMMARY || i == SECTION_CONDITIONS)
      checksum = sprof_hash(sections[i].bytes.items, sections[i].bytes.count, checksum);
  }

  size_t start = out->count;
  sprof_reserve(out, start + covered + chunks_in(covered) * CHECKSUM_SIZE);
  sprof_write_bytes(out, magic, MAGIC_SIZE);
  sprof_write_fixed(out, VERSION, 4);
  sprof_write_fixed(out, count, 4);
  sprof_write_fixed(out, covered, 8);
  sprof_write_fixed(out, checksum | 1, 8);
  uint64_t offset = HEADER_SIZE + count * ROW_SIZE;
  for (enum section i = 0; i < SECTIONS; offset += sections[i++].bytes.count) {
    if (is_left_out(sections, i))
      continue;
    sprof_write_fixed(out, i, 4);
    sprof_write_fixed(out, i < REQUIRED_SECTIONS ? REQUIRED : 0, 4);
    sprof_write_fixed(out, offset, 8);
    sprof_write_fixed(out, sections[i].bytes.count, 8);
  }
  for (enum section i = 0; i < SECTIONS; i++) {
    sprof_write_bytes(out, sections[i].bytes.items, sections[i].bytes.count);
    free(sections[i].bytes.items);
  }
  for (uint64_t chunk = 0; chunk < chunks_in(covered); chunk++)
    sprof_write_fixed(out, hash_chunk(out->items + start, covered, chunk), CHECKSUM_SIZE);
}

bool sprof_is_native(const void *data, size_t size) {
  return size && !memcmp(data, magic, size < MAGIC_SIZE ? size : MAGIC_SIZE);
}

bool sprof_container_accept(struct container *file, const struct sprof_cursor *in) {
  if (!file->damage.failure && in->failure)
    file->damage = *in;
  return !file->damage.failure;
}

static struct sprof_cursor fail(struct container *file, uint64_t offset, const char *phrase) {
  const uint8_t *at = file->data + offset;
  sprof_container_accept(file, &(struct sprof_cursor){file->data, at, at, phrase});
  return file->damage;
}

struct sprof_error *sprof_container_error(const struct container *file) {
  if (!file->damage.failure)
    return NULL;
  return sprof_error_create("the profile is damaged (%s at byte %td); " REMEDY,
                            file->damage.failure, file->damage.at - file->data);
}

static bool fits(struct extent part, uint64_t size) {
  return part.offset <= size && part.size <= size - part.offset;
}

// `whole` lies in the covered bytes, and `part` counts from its start.
static struct sprof_cursor verified_part(struct container *file, struct extent whole,
                                         struct extent part) {
  if (!fits(part, whole.size))
    return fail(file, whole.offset, "an offset out of range");
  uint64_t start = whole.offset + part.offset, end = start + part.size;
  for (uint64_t chunk = start / CHUNK_SIZE; chunk < chunks_in(end); chunk++) {
    if (file->verified[chunk])
      continue;
    uint64_t hash = hash_chunk(file->data, file->covered, chunk);
    if (memcmp(&hash, file->data + file->covered + chunk * CHECKSUM_SIZE, CHECKSUM_SIZE) != 0)
      return fail(file, chunk * CHUNK_SIZE, "a wrong checksum for the chunk");
    file->verified[chunk] = true;
  }
  if (file->damage.failure)
    return file->damage;
  return (struct sprof_cursor){file->data, file->data + start, file->data + end, NULL};
}

static struct sprof_cursor verified_range(struct container *file, uint64_t offset, uint64_t size) {
  return verified_part(file, (struct extent){0, file->covered}, (struct extent){offset, size});
}

void sprof_container_verify_all(struct container *file) {
  verified_range(file, 0, file->covered);
}

static uint64_t read_word(struct container *file, struct extent whole, uint64_t offset) {
  struct sprof_cursor in = verified_part(file, whole, (struct extent){offset, WORD_SIZE});
  return sprof_read_fixed(&in, WORD_SIZE);
}

static void split_list(struct container *file, enum section section) {
  struct extent *list = &file->sections[section];
  uint64_t size = WORD_SIZE * read_word(file, *list, list->size - WORD_SIZE);
  if (size + WORD_SIZE > list->size) {
    fail(file, list->offset, "a list longer than its section");
    return;
  }
  list->size -= size + WORD_SIZE;
  file->ends[section] = (struct extent){list->offset + list->size, size};
}

static struct sprof_error *read_sections(struct container *file, uint64_t count) {
  struct sprof_cursor in = verified_range(file, HEADER_SIZE, count * ROW_SIZE);
  uint32_t seen = 0;
  while (sprof_cursor_left(&in)) {
    uint64_t kind = sprof_read_fixed(&in, 4), flags = sprof_read_fixed(&in, 4);
    struct extent extent = {.offset = sprof_read_fixed(&in, 8)};
    extent.size = sprof_read_fixed(&in, 8);
    if (kind >= SECTIONS && flags & REQUIRED)
      return sprof_error_create("the profile needs a section of kind %" PRIu64
                                ", which this sprof does not know; " NEWER,
                                kind);
    if (kind >= SECTIONS)
      continue;
    if (!fits(extent, file->covered) || seen & 1U << kind) {
      sprof_cursor_fail(&in, "a misplaced section");
      break;
    }
    seen |= 1U << kind;
    file->sections[kind] = extent;
    if (is_list(kind))
      split_list(file, kind);
  }
  if (~seen & ((1U << REQUIRED_SECTIONS) - 1))
    sprof_cursor_fail(&in, "a missing section");
  sprof_container_accept(file, &in);
  return sprof_container_error(file);
}

struct sprof_error *sprof_container_init(struct container *file, const void *data, size_t size) {
  *file = (struct container){.data = data};
  struct sprof_cursor in = sprof_cursor_over(data, size);
  sprof_read_bytes(&in, MAGIC_SIZE);
  uint64_t version = sprof_read_fixed(&in, 4);
  if (version > VERSION)
    return sprof_error_create("the profile has version %" PRIu64
                              " of the format, and this sprof reads up to version %d; " NEWER,
                              version, VERSION);
  uint64_t section_count = sprof_read_fixed(&in, 4), covered = sprof_read_fixed(&in, 8);
  file->checksum = sprof_read_fixed(&in, 8) | 1;
  uint64_t whole = covered + chunks_in(covered) * CHECKSUM_SIZE;
  if (in.failure || covered > size || whole > size)
    return sprof_error_create("the profile is cut off after %zu bytes; " REMEDY, size);
  if (whole < size) {
    fail(file, whole, "data after its end");
    return sprof_container_error(file);
  }
  file->covered = covered;
  file->verified = SPROF_NEW(bool, chunks_in(covered));
  verified_range(file, 0, (double)size <= small_file ? covered : HEADER_SIZE);
  return read_sections(file, section_count);
}

void sprof_container_deinit(struct container *file) {
  free(file->verified);
}

struct sprof_cursor sprof_container_part(struct container *file, enum section section,
                                         struct extent part) {
  return verified_part(file, file->sections[section], part);
}

struct sprof_cursor sprof_container_section(struct container *file, enum section section) {
  return sprof_container_part(file, section, (struct extent){0, file->sections[section].size});
}

struct sprof_cursor sprof_container_entry(struct container *file, enum section list,
                                          uint64_t number) {
  if (number >= sprof_container_count(file, list))
    return fail(file, file->ends[list].offset, "a number beyond the list");
  uint64_t start = number ? read_word(file, file->ends[list], (number - 1) * WORD_SIZE) : 0;
  uint64_t end = read_word(file, file->ends[list], number * WORD_SIZE);
  return sprof_container_part(file, list, (struct extent){start, end - start});
}
