#include "recording.h"

#include <libiberty/libiberty.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/table.h"

void sprof_object_parse_build_id(struct sprof_object *object, const char *text) {
  size_t digits = strspn(text, "0123456789abcdefABCDEF");
  bool fits = !text[digits] && digits % 2 == 0 && digits / 2 <= SPROF_MAX_BUILD_ID;
  object->build_id_size = fits ? digits / 2 : 0;
  for (size_t i = 0; i < object->build_id_size; i++)
    object->build_id[i] = (uint8_t)(hex_value(text[2 * i]) << 4 | hex_value(text[2 * i + 1]));
}

struct sprof_recording *sprof_recording_create(enum sprof_source source) {
  struct sprof_recording *recording = SPROF_NEW(struct sprof_recording, 1);
  recording->source = source;
  recording->grain = 1;
  recording->object_numbers = sprof_table_create(0);
  for (int kind = 0; kind < SPROF_TALLY_KINDS; kind++)
    recording->tallies[kind] = sprof_table_create(sizeof(struct sprof_tally));
  recording->notes = sprof_table_create(sizeof(struct sprof_address_note));
  sprof_recording_object(recording, &(struct sprof_object){.path = "[no file]", .fd = -1});
  return recording;
}

void sprof_recording_destroy(struct sprof_recording *recording) {
  if (!recording)
    return;
  sprof_foreach (object, &recording->objects) {
    if (object->fd >= 0)
      close(object->fd);
    if (object->debug_fd)
      close(object->debug_fd);
  }
  for (int kind = 0; kind < SPROF_TALLY_KINDS; kind++)
    sprof_table_destroy(recording->tallies[kind]);
  sprof_table_destroy(recording->notes);
  sprof_table_destroy(recording->object_numbers);
  free(recording->objects.items);
  free(recording);
}

uint32_t sprof_recording_object(struct sprof_recording *recording,
                                const struct sprof_object *object) {
  SPROF_AUTO struct sprof_buffer key = {0};
  sprof_write_string(&key, object->path);
  sprof_write_uleb(&key, object->addressing);
  sprof_write_bytes(&key, object->build_id, object->build_id_size);
  bool added;
  const void *entry = sprof_table_get(recording->object_numbers, key.items, key.count, &added);
  size_t number = sprof_table_index(entry);
  if (added) {
    sprof_push(&recording->objects, *object);
    recording->objects.items[number].path = sprof_table_key(recording->object_numbers, entry);
  } else if (object->fd >= 0) {
    close(object->fd);
  }
  return (uint32_t)number;
}

struct sprof_tally *sprof_recording_tally(struct sprof_recording *recording,
                                          enum sprof_tally_kind kind, sprof_address from,
                                          sprof_address to) {
  const sprof_address key[] = {from, to};
  bool added;
  struct sprof_tally *tally = sprof_table_get(recording->tallies[kind], key, sizeof key, &added);
  if (added)
    *tally = (struct sprof_tally){from, to, 0, recording->now, recording->now};
  return tally;
}

void sprof_recording_clear(struct sprof_recording *recording, enum sprof_tally_kind kind) {
  sprof_table_destroy(recording->tallies[kind]);
  recording->tallies[kind] = sprof_table_create(sizeof(struct sprof_tally));
  memset((void *)recording->recent[kind], 0, sizeof recording->recent[kind]);
}

size_t sprof_recording_entries(const struct sprof_recording *recording) {
  size_t entries = sprof_table_count(recording->notes);
  for (int kind = 0; kind < SPROF_TALLY_KINDS; kind++)
    entries += sprof_table_count(recording->tallies[kind]);
  return entries;
}

void sprof_recording_add_note(struct sprof_recording *recording, sprof_address address,
                              struct sprof_note note) {
  if (note.value > sprof_note_kind(note.kind)->max_value)
    return;
  const uint64_t key[] = {address, note.kind, note.value};
  struct sprof_address_note *sum = sprof_table_get(recording->notes, key, sizeof key, NULL);
  note.count = sprof_add(sum->note.count, note.count);
  *sum = (struct sprof_address_note){address, note};
}
