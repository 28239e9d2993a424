#include "layout.h"
#include "raw.h"
#include "screen.h"
#include "support/packing.h"
#include "support/search.h"
#include "support/table.h"

enum { PACKING_LEVEL = 3 };

struct tallies {
  struct sprof_tally *items;
  size_t count, capacity;
};

static int by_ends(const void *left, const void *right) {
  const struct sprof_tally *a = left, *b = right;
  return a->from != b->from ? SPROF_ORDER(a->from, b->from) : SPROF_ORDER(a->to, b->to);
}

static int by_place(const void *left, const void *right) {
  const struct sprof_address_note *a = left, *b = right;
  return a->address != b->address ? SPROF_ORDER(a->address, b->address)
                                  : sprof_note_compare(&a->note, &b->note);
}

static int by_value(const void *a, const void *b) {
  return SPROF_ORDER(*(const uint64_t *)a, *(const uint64_t *)b);
}

// Only the order of the times is kept, which is all that a profile needs.
static void write_tallies(const struct sprof_table *table, bool has_times,
                          struct sprof_buffer *out) {
  SPROF_AUTO struct tallies tallies = {0};
  SPROF_AUTO SPROF_VECTOR(uint64_t) times = {0};
  for (size_t i = 0; i < sprof_table_count(table); i++) {
    const struct sprof_tally *tally = sprof_table_value(table, i);
    sprof_push(&tallies, *tally);
    if (has_times)
      sprof_push(&times, tally->first_seen);
  }
  sprof_sort(&tallies, by_ends);
  sprof_sort_unique(&times, by_value);
  sprof_write_uleb(out, tallies.count);
  sprof_address previous = 0;
  sprof_foreach (tally, &tallies) {
    sprof_write_uleb(out, tally->from - previous);
    sprof_write_signed(out, (int64_t)(tally->to - tally->from));
    sprof_write_uleb(out, tally->count);
    if (has_times)
      sprof_write_uleb(out, 2 * sprof_lower_bound(time, &times, *time < tally->first_seen) +
                                (tally->last_seen != tally->first_seen));
    previous = tally->from;
  }
}

static void write_notes(const struct sprof_recording *recording, bool is_screened,
                        struct sprof_buffer *out) {
  SPROF_AUTO struct sprof_address_notes notes = {0};
  for (size_t i = 0; i < sprof_table_count(recording->notes); i++)
    sprof_push(&notes, *(const struct sprof_address_note *)sprof_table_value(recording->notes, i));
  sprof_sort(&notes, by_place);
  if (!is_screened)
    sprof_screen_notes(recording, &notes);
  sprof_write_uleb(out, notes.count);
  sprof_address previous = 0;
  sprof_foreach (seen, &notes) {
    sprof_write_uleb(out, seen->address - previous);
    sprof_write_uleb(out, seen->note.kind);
    sprof_write_uleb(out, seen->note.value);
    sprof_write_uleb(out, seen->note.count);
    previous = seen->address;
  }
}

static struct sprof_error *write_file(const struct sprof_recording *recording, bool is_screened,
                                      struct sprof_buffer *out) {
  SPROF_AUTO struct sprof_buffer contents = {0};
  sprof_write_uleb(&contents, recording->source);
  sprof_write_uleb(&contents, recording->grain);
  sprof_write_uleb(&contents, recording->samples);
  sprof_write_uleb(&contents, recording->period.since);
  sprof_write_uleb(&contents, recording->period.until);
  sprof_write_uleb(&contents, recording->objects.count - 1);
  for (size_t i = 1; i < recording->objects.count; i++) {
    const struct sprof_object *object = &recording->objects.items[i];
    sprof_write_string(&contents, object->path);
    sprof_write_uleb(&contents, object->build_id_size);
    sprof_write_bytes(&contents, object->build_id, object->build_id_size);
  }
  for (int kind = 0; kind < SPROF_TALLY_KINDS; kind++)
    write_tallies(recording->tallies[kind], kind != SPROF_BRANCH, &contents);
  write_notes(recording, is_screened, &contents);
  if (contents.count > RAW_MAX_SIZE || recording->objects.count > RAW_MAX_OBJECTS)
    return sprof_error_create("the recording is too large for one raw file; give --every");
  sprof_write_bytes(out, RAW_MAGIC, RAW_MAGIC_SIZE);
  sprof_write_fixed(out, RAW_VERSION, RAW_VERSION_SIZE);
  sprof_pack(&contents, PACKING_LEVEL, out);
  sprof_write_fixed(out, sprof_hash(out->items, out->count, 0), sizeof(uint64_t));
  return NULL;
}

struct sprof_error *sprof_raw_write(const struct sprof_recording *recording,
                                    struct sprof_buffer *out) {
  return write_file(recording, false, out);
}

struct sprof_error *sprof_raw_write_screened(const struct sprof_recording *recording,
                                             struct sprof_buffer *out) {
  return write_file(recording, true, out);
}
