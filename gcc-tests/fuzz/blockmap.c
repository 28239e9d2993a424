// The block map: a unit's chunk and a function's, wrapped so that their checksums hold.
#include "sprof/blockmap.h"

enum { UNIT = 1, CODE = 2, ADDRESS = 0x1000, LABELS = 256 };

static void add_chunk(struct sprof_buffer *section, unsigned kind, struct sprof_cursor payload,
                      const struct sprof_buffer *labels) {
  size_t size = sprof_cursor_left(&payload);
  sprof_write_bytes(section, "SP\1", 3);
  sprof_write_fixed(section, kind, 1);
  sprof_write_fixed(section, 8 + size + labels->count, 4);
  sprof_write_fixed(section, size, 4);
  sprof_write_fixed(section, sprof_hash(payload.at, size, 0), 4);
  sprof_write_bytes(section, payload.at, size);
  sprof_write_bytes(section, labels->items, labels->count);
}

static void count(const struct sprof_blockmap *map, struct sprof_profile *profile, bool exact) {
  struct sprof_tally ranges[LABELS];
  for (uint64_t i = 0; i < LABELS; i++)
    ranges[i] = (struct sprof_tally){ADDRESS + i, ADDRESS + i, i * i * i % 1009, 1};
  struct sprof_coverage *coverage = sprof_coverage_create(ranges, LABELS);
  for (uint64_t i = 0; i < LABELS; i += 2)
    sprof_coverage_add_taken(coverage, ADDRESS + i, i);
  sprof_blockmap_count(map, coverage, exact, profile);
  sprof_blockmap_add_idle(map, profile);
  sprof_coverage_destroy(coverage);
}

static void try_section(const void *data, size_t size) {
  SPROF_AUTO_PROFILE struct sprof_profile *profile = sprof_profile_create();
  struct sprof_blockmap *map = NULL;
  sprof_error_destroy(sprof_blockmap_read(sprof_cursor_over(data, size), profile->pool, &map));
  if (map)
    count(map, profile, size % 2);
  sprof_blockmap_destroy(map);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  try_section(data, size);

  struct sprof_cursor in = sprof_cursor_over(data, size);
  SPROF_AUTO struct sprof_buffer section = {0};
  SPROF_AUTO struct sprof_buffer labels = {0};
  add_chunk(&section, UNIT, sprof_read_part(&in, sprof_read_count(&in, 1)), &labels);
  sprof_write_fixed(&labels, ADDRESS, 8);
  for (uint64_t i = 1; i < LABELS; i++)
    sprof_write_fixed(&labels, i, 4);
  add_chunk(&section, CODE, in, &labels);
  try_section(section.items, section.count);
  return 0;
}
