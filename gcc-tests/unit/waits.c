// What is noted of a load that a sample has waited for.
#include "collect/emulate/waits.h"

#include <stdlib.h>

#include "check.h"
#include "profile/note.h"

enum { LOAD = 0x1000, SAMPLE_TIME = 500000, WEIGHT = 250, WORK = 20 };

// The note on a load whose address takes these two steps in turn. Its kind is 0 if there is none.
static struct sprof_observation note_for(int64_t first, int64_t second, size_t executions) {
  struct watched_load load = {0};
  uint64_t address = UINT64_C(1) << 40;
  for (size_t i = 0; i < executions; address += (uint64_t)(i++ % 2 ? second : first))
    watched_load_add(&load, LOAD, (struct watched_access){address, i * WORK});
  struct sprof_burst burst = {.weight = WEIGHT};
  sprof_observe_wait(&burst, LOAD + 4, SAMPLE_TIME, &load);
  struct sprof_observation found = {0};
  sprof_foreach (seen, &burst.observations) {
    if (seen->kind == SPROF_NOTE_INTERVAL) {
      CHECK_EQUAL(seen->value, 4);
      continue;
    }
    CHECK_EQUAL((uint64_t)seen->count * WEIGHT, SAMPLE_TIME);
    found = seen->address == LOAD ? *seen : found;
  }
  free(burst.observations.items);
  return found;
}

static bool notes(int64_t first, int64_t second, uint32_t kind, uint64_t value) {
  struct sprof_observation seen = note_for(first, second, 101);
  return seen.kind == kind && seen.value == value;
}

static void addresses_are_classed_by_their_steps(void) {
  CHECK(notes(4160, 4160, SPROF_NOTE_STRIDE, 8320));
  CHECK(notes(-48, -48, SPROF_NOTE_STRIDE, 97));
  CHECK(notes(100, 500, SPROF_NOTE_DRIFT, 16));
  CHECK(notes(-100, -500, SPROF_NOTE_DRIFT, 17));
  CHECK(notes(1 << 24, -(1 << 20), SPROF_NOTE_SCATTER, 0));
}

static void a_load_that_finds_its_lines_at_hand_has_no_note(void) {
  CHECK(notes(0, 0, 0, 0));
  CHECK(notes(8, 8, 0, 0));
  CHECK(notes(9000, -8000, 0, 0));
  CHECK_EQUAL(note_for(64, 64, 4).kind, 0);
}

// Such a step may be the program's data.
static void an_odd_or_long_stride_is_only_classed(void) {
  CHECK(notes(1977, 1977, SPROF_NOTE_DRIFT, 20));
  CHECK(notes(4861112, 4861112, SPROF_NOTE_SCATTER, 0));
}

int main(void) {
  RUN(addresses_are_classed_by_their_steps);
  RUN(a_load_that_finds_its_lines_at_hand_has_no_note);
  RUN(an_odd_or_long_stride_is_only_classed);
}
