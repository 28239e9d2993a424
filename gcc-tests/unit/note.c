#include "check.h"
#include "collect/recording.h"
#include "support/table.h"

static bool allows(uint32_t kind, enum sprof_statement_class on, const char *callee) {
  return sprof_note_kind_allows(sprof_note_kind(kind), on, callee);
}

static void a_kind_attaches_only_where_the_table_says(void) {
  CHECK(allows(SPROF_NOTE_SIZE, SPROF_STATEMENT_CALL, "__memset_chk"));
  CHECK(!allows(SPROF_NOTE_SIZE, SPROF_STATEMENT_CALL, "check_password"));
  CHECK(!allows(SPROF_NOTE_SIZE, SPROF_STATEMENT_CALL, ""));
  CHECK(allows(SPROF_NOTE_MISPREDICTION, SPROF_STATEMENT_BRANCH, NULL));
  CHECK(!allows(SPROF_NOTE_MISPREDICTION, SPROF_STATEMENT_CALL, "memcpy"));
  CHECK(allows(SPROF_NOTE_EXPERIMENT + 1, SPROF_STATEMENT_LOAD, NULL));
  CHECK(!allows(SPROF_NOTE_EXPERIMENT + 1, SPROF_STATEMENT_CALL, "memcpy"));
  for (int on = 0; on < SPROF_STATEMENT_CLASSES; on++)
    CHECK(!allows(SPROF_NOTE_EXPERIMENT - 1, on, "memcpy"));
}

static void a_recording_adds_up_notes_within_their_bounds(void) {
  struct sprof_recording *recording = sprof_recording_create(SPROF_SOURCE_BURSTS);
  const struct sprof_note notes[] = {{SPROF_NOTE_SIZE, 0, 2},
                                     {SPROF_NOTE_MISPREDICTION, 0, 10},
                                     {SPROF_NOTE_SIZE, SPROF_MAX_SIZE, 100},
                                     {SPROF_NOTE_SIZE, SPROF_MAX_SIZE + 1, 1000},
                                     {SPROF_NOTE_SIZE, 0, 3}};
  for (size_t i = 0; i < sizeof notes / sizeof *notes; i++)
    sprof_recording_add_note(recording, 16, notes[i]);
  CHECK_EQUAL(sprof_table_count(recording->notes), 3);
  const struct sprof_address_note *first = sprof_table_value(recording->notes, 0);
  CHECK_EQUAL(first->note.count, 5);
  sprof_recording_destroy(recording);
}

int main(void) {
  RUN(a_kind_attaches_only_where_the_table_says);
  RUN(a_recording_adds_up_notes_within_their_bounds);
}
