#include "sum.h"

#include <sys/param.h>
#include <unistd.h>

#include "support/table.h"

void sprof_sum_deinit(struct sprof_sum *sum) {
  for (int i = 0; i < SPROF_RECORDED_SOURCES; i++) {
    sprof_recording_destroy(sum->parts[i].recording);
    sprof_table_destroy(sum->parts[i].by_build_id);
    sprof_table_destroy(sum->parts[i].paths);
  }
  *sum = (struct sprof_sum){0};
}

struct sprof_sum_part *sprof_sum_part(struct sprof_sum *sum, enum sprof_source source) {
  struct sprof_sum_part *part = &sum->parts[__builtin_ctz(source)];
  if (!part->recording)
    *part = (struct sprof_sum_part){.recording = sprof_recording_create(source),
                                    .by_build_id = sprof_table_create(sizeof(uint32_t)),
                                    .paths = sprof_table_create(sizeof(bool))};
  return part;
}

// The grain is the mean over all samples.
static void add_facts(struct sprof_sum_part *part, unsigned __int128 grains,
                      unsigned __int128 weight, uint64_t samples, struct sprof_period period) {
  struct sprof_recording *recording = part->recording;
  part->grains += grains;
  part->samples += weight;
  recording->grain = MAX((uint64_t)(part->grains / part->samples), 1);
  recording->samples = sprof_add(recording->samples, samples);
  recording->period = sprof_period_join(recording->period, period);
}

struct sprof_sum_part *sprof_sum_begin(struct sprof_sum *sum, enum sprof_source source,
                                       uint64_t grain, uint64_t samples,
                                       struct sprof_period period) {
  struct sprof_sum_part *part = sprof_sum_part(sum, source);
  unsigned __int128 weight = MAX(samples, 1);
  add_facts(part, weight * grain, weight, samples, period);
  return part;
}

static const bool *existence_of(struct sprof_sum_part *part, const char *path) {
  bool added;
  bool *exists = sprof_table_get(part->paths, path, strlen(path), &added);
  if (added)
    *exists = !access(path, F_OK);
  return exists;
}

// The choice does not depend on the order of the recordings.
static void choose_path(struct sprof_sum_part *part, struct sprof_object *object,
                        const char *other) {
  int order = strcmp(other, object->path);
  if (!order)
    return;
  const bool *old = existence_of(part, object->path), *new = existence_of(part, other);
  if (*old != *new ? *new : order < 0)
    object->path = sprof_table_key(part->paths, new);
}

uint32_t sprof_sum_object(struct sprof_sum_part *part, const struct sprof_object *object) {
  struct sprof_object copy = *object;
  copy.fd = -1;
  copy.debug_fd = 0;
  if (!object->build_id_size || object->addressing != SPROF_FILE_OFFSETS)
    return sprof_recording_object(part->recording, &copy);
  uint32_t *number =
      sprof_table_get(part->by_build_id, object->build_id, object->build_id_size, NULL);
  if (*number)
    choose_path(part, &part->recording->objects.items[*number], object->path);
  else
    *number = sprof_recording_object(part->recording, &copy);
  return *number;
}

void sprof_sum_tally(struct sprof_sum_part *part, enum sprof_tally_kind kind,
                     const struct sprof_tally *tally) {
  struct sprof_recording *recording = part->recording;
  struct sprof_tally *sum = sprof_recording_tally(recording, kind, tally->from, tally->to);
  if (!sum->count)
    sum->first_seen = sum->last_seen = tally->first_seen;
  sum->count = sprof_add(sum->count, tally->count);
  sum->first_seen = sprof_earlier_run(sum->first_seen, tally->first_seen);
  sum->last_seen = MAX(sum->last_seen, tally->last_seen);
  recording->now = MAX(recording->now, tally->last_seen);
}

static sprof_address renumber(const uint32_t *numbers, sprof_address address) {
  return sprof_address_of(numbers[sprof_address_object(address)], sprof_address_offset(address));
}

static void add_counts(struct sprof_sum_part *part, const struct sprof_recording *recording) {
  SPROF_AUTO uint32_t *numbers = SPROF_NEW(uint32_t, recording->objects.count);
  for (size_t i = 1; i < recording->objects.count; i++)
    numbers[i] = sprof_sum_object(part, &recording->objects.items[i]);
  for (int kind = 0; kind < SPROF_TALLY_KINDS; kind++) {
    for (size_t i = 0; i < sprof_table_count(recording->tallies[kind]); i++) {
      struct sprof_tally tally =
          *(const struct sprof_tally *)sprof_table_value(recording->tallies[kind], i);
      tally.from = renumber(numbers, tally.from);
      tally.to = renumber(numbers, tally.to);
      sprof_sum_tally(part, kind, &tally);
    }
  }
  for (size_t i = 0; i < sprof_table_count(recording->notes); i++) {
    const struct sprof_address_note *seen = sprof_table_value(recording->notes, i);
    sprof_recording_add_note(part->recording, renumber(numbers, seen->address), seen->note);
  }
}

void sprof_sum_add_recording(struct sprof_sum *sum, const struct sprof_recording *recording) {
  add_counts(sprof_sum_begin(sum, recording->source, recording->grain, recording->samples,
                             recording->period),
             recording);
}

void sprof_sum_move(struct sprof_sum *into, struct sprof_sum *from) {
  for (int i = 0; i < SPROF_RECORDED_SOURCES; i++) {
    struct sprof_sum_part *term = &from->parts[i], *part = &into->parts[i];
    if (!part->recording) {
      *part = *term;
      *term = (struct sprof_sum_part){0};
    } else if (term->recording) {
      add_facts(part, term->grains, term->samples, term->recording->samples,
                term->recording->period);
      add_counts(part, term->recording);
    }
  }
  sprof_sum_deinit(from);
}

size_t sprof_sum_entries(const struct sprof_sum *sum) {
  size_t entries = 0;
  for (int i = 0; i < SPROF_RECORDED_SOURCES; i++)
    entries += sum->parts[i].recording ? sprof_recording_entries(sum->parts[i].recording) : 0;
  return entries;
}
