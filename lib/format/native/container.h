// The frame of a native profile: a header, a table of sections, and a checksum for each chunk.
// docs/profile-format.md has the layout. Released numbers here never change.
#ifndef SPROF_FORMAT_NATIVE_CONTAINER_H
#define SPROF_FORMAT_NATIVE_CONTAINER_H

#include "support/bytes.h"

enum section {
  // What a profile says.
  SECTION_PROPERTIES,
  SECTION_STRINGS,
  SECTION_BODIES,
  SECTION_TARGETS,
  SECTION_FUNCTIONS,
  SECTION_PROGRAMS,
  SECTION_UNITS,
  SECTION_LISTED_NAMES,
  // What follows from that, so that a compile need not read it all.
  SECTION_SUMMARY,
  SECTION_BY_NAME,
  SECTION_BY_FILE,
  SECTION_BY_GRAPH,
  SECTION_BY_ID,
  SECTION_UNITS_BY_FILE,
  // Optional, and left out if they are empty.
  SECTION_CONDITIONS,
  SECTION_COSTS,
  SECTION_SAMPLING,
  SECTION_PERIOD,
  SECTION_BUILDS,
  SECTION_RANKS,
  SECTION_UNSEEN_CALLS,
  SECTIONS,
  REQUIRED_SECTIONS = SECTION_CONDITIONS
};

// Lists hold offsets of this size, and indexes hold entry numbers of this size after each key.
enum { WORD_SIZE = 4, KEY_SIZE = 8 };

// A section under construction. It is a list if its entries are ended, and plain bytes otherwise.
struct section_draft {
  struct sprof_buffer bytes;
  SPROF_VECTOR(uint32_t) ends;
};

// Makes an entry of the bytes written since the last one, and returns its number.
uint32_t sprof_section_end_entry(struct section_draft *section);

// Appends the file to `out`, and frees the drafts.
void sprof_container_write(struct section_draft sections[SECTIONS], struct sprof_buffer *out);

struct extent {
  uint64_t offset, size;
};

// The first damage sticks, and every cursor handed out after it is empty and has failed.
struct container {
  const uint8_t *data;
  uint64_t covered; // the bytes before the checksums
  uint64_t checksum;
  struct extent sections[SECTIONS]; // of a list, only the entries
  struct extent ends[SECTIONS];     // of a list; else empty
  bool *verified;                   // for each chunk
  struct sprof_cursor damage;
};

// `data` must outlive the container, which is to be deinitialized even after an error.
struct sprof_error *sprof_container_init(struct container *file, const void *data, size_t size);
void sprof_container_deinit(struct container *file);

void sprof_container_verify_all(struct container *file);

// Takes over the failure of a cursor that has been read. True if the file shows no damage so far.
bool sprof_container_accept(struct container *file, const struct sprof_cursor *in);

// NULL if the file shows no damage so far.
struct sprof_error *sprof_container_error(const struct container *file);

// Each of these verifies the bytes that it hands out.
struct sprof_cursor sprof_container_part(struct container *file, enum section section,
                                         struct extent part);
struct sprof_cursor sprof_container_section(struct container *file, enum section section);
struct sprof_cursor sprof_container_entry(struct container *file, enum section list,
                                          uint64_t number);

static inline size_t sprof_container_count(const struct container *file, enum section list) {
  return file->ends[list].size / WORD_SIZE;
}

#endif
