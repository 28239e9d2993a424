// The block map. Its chunks' checksums are made right, so that the decoder is reached.
#include "symbolize/map/count.h"

// Where a small program has its code.
enum { ADDRESS = 0x1000, SIZE = 1024 };

static void seal(struct sprof_buffer *section) {
  struct sprof_cursor in = sprof_cursor_over(section->items, section->count);
  while (sprof_cursor_left(&in)) {
    sprof_read_fixed(&in, 4);
    struct sprof_cursor chunk = sprof_read_part(&in, sprof_read_fixed(&in, 4));
    size_t size = sprof_read_fixed(&chunk, 4);
    if (sprof_cursor_left(&chunk) < 4 + size)
      return;
    uint32_t checksum = (uint32_t)sprof_hash(chunk.at + 4, size, 0);
    memcpy((void *)chunk.at, &checksum, sizeof checksum);
  }
}

static void count(const struct sprof_blockmap *map, struct sprof_profile *profile, bool exact) {
  struct sprof_tally ranges[SIZE];
  for (uint64_t i = 0; i < SIZE; i++)
    ranges[i] = (struct sprof_tally){ADDRESS + i, ADDRESS + i, i * i * i % 1009, 1, 1};
  struct sprof_address_counts *counted = sprof_address_counts_create(ranges, SIZE);
  for (uint64_t i = 0; i < SIZE; i += 2)
    sprof_address_counts_add_taken(counted, ADDRESS + i, i);
  static const uint32_t kinds[] = {SPROF_NOTE_SIZE, SPROF_NOTE_MISPREDICTION,
                                   SPROF_NOTE_EXPERIMENT};
  struct sprof_address_notes notes = {0};
  for (size_t i = 0; i < SIZE; i += 2)
    sprof_push(&notes, {ADDRESS + i, {kinds[i % 3], 0, ranges[i].count}});
  sprof_address_counts_set_notes(counted, notes);
  sprof_map_count(map, counted, exact, profile);
  sprof_map_add_idle(map, profile);
  sprof_address_counts_destroy(counted);
  SPROF_AUTO struct sprof_blockmap_labels labels = {0};
  for (size_t record = 0; record < sprof_blockmap_record_count(map); record++)
    sprof_blockmap_labels(map, record, &labels);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  SPROF_AUTO struct sprof_buffer section = {0};
  sprof_write_bytes(&section, data, size);
  seal(&section);
  SPROF_AUTO_PROFILE struct sprof_profile *profile = sprof_profile_create();
  struct sprof_blockmap *map = NULL;
  sprof_error_destroy(
      sprof_blockmap_read(sprof_cursor_over(section.items, size), profile->pool, &map));
  if (map)
    count(map, profile, size % 2);
  sprof_blockmap_destroy(map);
  return 0;
}
