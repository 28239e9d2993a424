#include "aggregator.h"

#include <math.h>
#include <stdlib.h>

#include "support/table.h"
#include "system.h"
#include "trips.h"

struct sprof_aggregator {
  struct sprof_record_progress *progress;
  uint64_t start;
  struct sum {
    uint64_t samples;
    double weight;
  } bursts, plain;
  uint64_t earlier_samples; // in slices before this one
  // For the entry at hand.
  struct sprof_recording *recording;
  uint64_t count; // of executions that one in the burst stands for
  const struct sprof_vma *vmas;
  size_t vma_count;
  uint64_t start_of_latest, size_of_latest; // of the VMA that was found last
  sprof_address latest;                     // where that starts in its file
};

struct sprof_aggregator *sprof_aggregator_create(struct sprof_record_progress *progress) {
  struct sprof_aggregator *aggregator = SPROF_NEW(struct sprof_aggregator, 1);
  aggregator->progress = progress;
  aggregator->start = sprof_now();
  return aggregator;
}

void sprof_aggregator_destroy(struct sprof_aggregator *aggregator) {
  free(aggregator);
}

static sprof_address translate(struct sprof_aggregator *aggregator, uint64_t address) {
  if (address - aggregator->start_of_latest < aggregator->size_of_latest)
    return aggregator->latest + address - aggregator->start_of_latest;
  for (const struct sprof_vma *vma = aggregator->vmas;
       vma < aggregator->vmas + aggregator->vma_count; vma++) {
    if (address - vma->start >= vma->end - vma->start || !vma->file)
      continue;
    uint32_t object = sprof_mapped_file_object(vma->file, aggregator->recording);
    if (sprof_address_of(object, vma->offset + vma->end - vma->start)) {
      aggregator->start_of_latest = vma->start;
      aggregator->size_of_latest = vma->end - vma->start;
      aggregator->latest = sprof_address_of(object, vma->offset);
    }
    return sprof_address_of(object, address - vma->start + vma->offset);
  }
  return 0;
}

// Those of most calls are no sizes, and go no further than the symbolizer. A library function is
// reached by an indirect branch, or by a stub whose only instruction, besides endbr64, is one.
static void add_size(struct sprof_aggregator *aggregator, const struct sprof_run *run,
                     uint64_t count) {
  enum { ENDBR_SIZE = 4, FAR = 1 << 20 };
  if (run->third_argument > SPROF_MAX_SIZE)
    return;
  bool leaves = run[1].begin - run->last + FAR > 2 * (uint64_t)FAR;
  bool enters_stub = run[1].last - run[1].begin <= ENDBR_SIZE && run[1].end == SPROF_RUN_JUMP;
  if (leaves || enters_stub)
    sprof_recording_add_note(aggregator->recording, translate(aggregator, run->last),
                             (struct sprof_note){SPROF_NOTE_SIZE, run->third_argument, count});
}

static void add_observation(void *context, const struct sprof_observation *seen) {
  struct sprof_aggregator *aggregator = context;
  sprof_recording_add_note(
      aggregator->recording, translate(aggregator, seen->address),
      (struct sprof_note){seen->kind, seen->value, seen->count * aggregator->count});
}

static void add_burst(struct sprof_aggregator *aggregator, const struct sprof_backlog_entry *entry,
                      const struct sprof_run *runs, const struct sprof_observation *seen,
                      uint64_t count) {
  sprof_address begin = translate(aggregator, runs->begin);
  for (size_t i = 0; i < entry->run_count; i++) {
    sprof_address last = translate(aggregator, runs[i].last);
    if (sprof_address_object(begin) == sprof_address_object(last) && begin <= last)
      sprof_recording_add(aggregator->recording, SPROF_RANGE, begin, last, count);
    if (i + 1 == entry->run_count)
      break;
    begin = translate(aggregator, runs[i + 1].begin);
    if (runs[i].end == SPROF_RUN_RETURN)
      continue;
    if (last || begin)
      sprof_recording_add(aggregator->recording, SPROF_BRANCH, last, begin, count);
    add_size(aggregator, &runs[i], count);
  }
  aggregator->count = count;
  for (size_t i = 0; i < entry->observation_count; i++)
    add_observation(aggregator, &seen[i]);
  sprof_observe_trips(runs, entry->run_count, add_observation, aggregator);
  aggregator->progress->branches += entry->run_count - 1;
}

bool sprof_aggregator_is_plain(const struct sprof_aggregator *aggregator) {
  enum { PLAIN_SAMPLES_PER_BURST = 9 };
  return aggregator->plain.samples > PLAIN_SAMPLES_PER_BURST * aggregator->bursts.samples;
}

static struct sum chosen_sum(const struct sprof_aggregator *aggregator) {
  return sprof_aggregator_is_plain(aggregator) ? aggregator->plain : aggregator->bursts;
}

void sprof_aggregator_add(struct sprof_aggregator *aggregator, const struct sprof_backlog *backlog,
                          struct sprof_recording *recording) {
  const struct sprof_run *runs = backlog->runs.items;
  size_t observation = 0, vma = 0;
  aggregator->recording = recording;
  uint64_t earlier = chosen_sum(aggregator).samples;
  sprof_foreach (entry, &backlog->entries) {
    aggregator->vmas = entry->vma_count ? &backlog->vmas.items[vma] : NULL;
    aggregator->vma_count = entry->vma_count;
    aggregator->size_of_latest = 0;
    recording->now = 1 + (entry->time - aggregator->start) / MICROSECOND;
    // Never 0: what was seen has run.
    uint64_t count = (uint64_t)fmax(entry->weight + 0.5, 1);
    if (entry->is_plain) {
      sprof_address place = translate(aggregator, runs->begin);
      sprof_recording_add(recording, SPROF_TICK, place, place, count);
    } else {
      add_burst(aggregator, entry, runs,
                entry->observation_count ? &backlog->observations.items[observation] : NULL, count);
    }
    runs += entry->run_count;
    observation += entry->observation_count;
    vma += entry->vma_count;
    struct sum *sum = entry->is_plain ? &aggregator->plain : &aggregator->bursts;
    *sum = (struct sum){sum->samples + 1, sum->weight + (double)count};
  }
  aggregator->progress->samples = aggregator->earlier_samples + chosen_sum(aggregator).samples;
  recording->samples += chosen_sum(aggregator).samples - earlier;
}

void sprof_aggregator_restart(struct sprof_aggregator *aggregator) {
  aggregator->earlier_samples = aggregator->progress->samples;
  aggregator->bursts = aggregator->plain = (struct sum){0};
}

void sprof_aggregator_settle(const struct sprof_aggregator *aggregator,
                             struct sprof_recording *recording) {
  struct sum sum = chosen_sum(aggregator);
  recording->grain = sum.samples ? (uint64_t)ceil(sum.weight / (double)sum.samples) : 1;
  if (!sprof_aggregator_is_plain(aggregator)) {
    sprof_recording_clear(recording, SPROF_TICK);
    return;
  }
  recording->source = SPROF_SOURCE_TIME;
  sprof_recording_clear(recording, SPROF_RANGE);
  sprof_recording_clear(recording, SPROF_BRANCH);
  sprof_table_destroy(recording->notes);
  recording->notes = sprof_table_create(sizeof(struct sprof_address_note));
}
