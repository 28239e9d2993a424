#include "collect/raw/raw.h"

#include <stdlib.h>

#include "check.h"
#include "support/file.h"
#include "support/table.h"

#define AUTO_SUM SPROF_CLEANUP(sprof_sum_deinit) struct sprof_sum

static sprof_address at(uint32_t object, uint64_t offset) {
  return sprof_address_of(object, offset);
}

// inputs/profiles/version-1.raw holds this, with the path "/srv/app".
static struct sprof_buffer example(const char *path) {
  struct sprof_recording *recording = sprof_recording_create(SPROF_SOURCE_BURSTS);
  recording->grain = 50;
  recording->samples = 2;
  recording->period = (struct sprof_period){1800000000, 1800000060};
  sprof_recording_object(recording, &(struct sprof_object){path, {0xab, 0xcd}, 2, .fd = -1});
  sprof_recording_object(recording, &(struct sprof_object){.path = "/lib/other.so", .fd = -1});
  recording->now = 7;
  sprof_recording_add(recording, SPROF_RANGE, at(1, 0x1000), at(1, 0x1010), 100);
  recording->now = 9;
  sprof_recording_add(recording, SPROF_RANGE, at(1, 0x1000), at(1, 0x1010), 200);
  sprof_recording_add(recording, SPROF_RANGE, at(2, 0x20), at(2, 0x28), 40);
  sprof_recording_add(recording, SPROF_BRANCH, at(2, 0x28), at(1, 0x1000), 40);
  const struct sprof_note notes[] = {{SPROF_NOTE_TRIPS, 4, 80},
                                     {SPROF_NOTE_SIZE, 'k', 9},
                                     {SPROF_NOTE_REGISTER, sprof_register_note(0, 3), 60},
                                     {SPROF_NOTE_REGISTER, sprof_register_note(0, 5), 40},
                                     {SPROF_NOTE_REGISTER, sprof_register_note(1, 7), 50},
                                     {SPROF_NOTE_REGISTER, sprof_register_note(1, 8), 50}};
  for (size_t i = 0; i < sizeof notes / sizeof *notes; i++)
    sprof_recording_add_note(recording, at(1, 0x1000), notes[i]);
  struct sprof_buffer file = {0};
  CHECK_OK(sprof_raw_write(recording, &file));
  sprof_recording_destroy(recording);
  return file;
}

static uint64_t note_count(const struct sprof_recording *recording, uint32_t kind, uint64_t value) {
  const uint64_t key[] = {at(1, 0x1000), kind, value};
  const struct sprof_address_note *seen = sprof_table_find(recording->notes, key, sizeof key);
  return seen ? seen->note.count : 0;
}

static void check_example(struct sprof_sum *sum, uint64_t times) {
  struct sprof_recording *recording = sprof_sum_part(sum, SPROF_SOURCE_BURSTS)->recording;
  CHECK_EQUAL(recording->grain, 50);
  CHECK_EQUAL(recording->samples, 2 * times);
  CHECK_EQUAL(recording->period.until - recording->period.since, 60);
  CHECK_EQUAL(sprof_recording_entries(recording), 7);
  if (!CHECK_EQUAL(recording->objects.count, 3))
    return;
  CHECK(!strcmp(recording->objects.items[1].path, "/srv/app"));
  CHECK_EQUAL(recording->objects.items[1].build_id[1], 0xcd);
  const struct sprof_tally *often =
      sprof_recording_tally(recording, SPROF_RANGE, at(1, 0x1000), at(1, 0x1010));
  const struct sprof_tally *once =
      sprof_recording_tally(recording, SPROF_RANGE, at(2, 0x20), at(2, 0x28));
  CHECK_EQUAL(often->count, 300 * times);
  CHECK(often->first_seen < once->first_seen && often->first_seen != often->last_seen);
  CHECK_EQUAL(once->first_seen == once->last_seen, times == 1);
  CHECK_EQUAL(sprof_recording_tally(recording, SPROF_BRANCH, at(2, 0x28), at(1, 0x1000))->count,
              40 * times);
  CHECK_EQUAL(note_count(recording, SPROF_NOTE_TRIPS, 4), 80 * times);
  // Only the usual value of a register stays, and nothing of a call whose callee is unknown.
  CHECK_EQUAL(note_count(recording, SPROF_NOTE_REGISTER, sprof_register_note(0, 3)), 60 * times);
  CHECK_EQUAL(note_count(recording, SPROF_NOTE_REGISTER, sprof_register_note(0, 99)), 40 * times);
  CHECK_EQUAL(note_count(recording, SPROF_NOTE_REGISTER, sprof_register_note(1, 99)), 100 * times);
}

static void one_build_at_two_paths_is_one_object(void) {
  AUTO_SUM sum = {0}, other = {0};
  SPROF_AUTO struct sprof_buffer first = example("/srv/copy"), second = example("/srv/app");
  CHECK_OK(sprof_raw_read(first.items, first.count, &sum));
  CHECK_OK(sprof_raw_read(second.items, second.count, &other));
  check_example(&other, 1);
  sprof_sum_move(&sum, &other);
  check_example(&sum, 2);
}

static void a_file_of_version_1_opens(void) {
  SPROF_AUTO char *path =
      sprof_asprintf("%s/gcc-tests/inputs/profiles/version-1.raw", getenv("SPROF_SOURCE"));
  SPROF_CLEANUP(sprof_file_deinit) struct sprof_file file = {0};
  AUTO_SUM sum = {0};
  if (CHECK_OK(sprof_file_init(&file, path)) &&
      CHECK_OK(sprof_raw_read(file.data, file.size, &sum)))
    check_example(&sum, 1);
}

static void all_damage_is_noticed_and_adds_nothing(void) {
  AUTO_SUM sum = {0};
  SPROF_AUTO struct sprof_buffer file = example("/srv/app");
  for (size_t i = 0; i < file.count; i++) {
    CHECK_ERROR(sprof_raw_read(file.items, i, &sum), "raw recording");
    file.items[i] ^= 1;
    CHECK_ERROR(sprof_raw_read(file.items, file.count, &sum), "raw recording");
    file.items[i] ^= 1;
  }
  CHECK_EQUAL(sprof_sum_entries(&sum), 0);
}

int main(void) {
  RUN(one_build_at_two_paths_is_one_object);
  RUN(a_file_of_version_1_opens);
  RUN(all_damage_is_noticed_and_adds_nothing);
}
