#include "collect/live/trips.h"

#include <stdlib.h>

#include "check.h"
#include "profile/note.h"
#include "support/memory.h"

// An outer loop from OUTER to OUTER_END holds one from HEAD to TEST, whose rare part is at ASIDE.
enum { OUTER = 100, HEAD = 110, MIDDLE = 115, TEST = 120, OUTER_END = 130, ASIDE = 200 };

struct path {
  SPROF_VECTOR(struct sprof_run) runs;
  uint64_t begin;
};

static void jump(struct path *path, uint64_t from, uint64_t to) {
  sprof_push(&path->runs, {.begin = path->begin, .last = from, .end = SPROF_RUN_JUMP});
  path->begin = to;
}

static void add_rounds(void *context, const struct sprof_observation *seen) {
  uint64_t *rounds = context;
  if (seen->address == TEST &&
      CHECK(seen->kind == SPROF_NOTE_TRIPS && seen->value <= SPROF_MAX_TRIPS))
    rounds[seen->value] += seen->count;
}

// The first and the last execution are cut by the burst's ends, and must not pass for short ones.
static void whole_executions_are_counted(void) {
  for (uint64_t seed = 1, i = 0; i < 100; i++) {
    uint64_t expected[SPROF_MAX_TRIPS + 1] = {0}, found[SPROF_MAX_TRIPS + 1] = {0};
    struct path path = {.begin = HEAD};
    for (int execution = 0, last = 20; execution <= last; execution++) {
      uint64_t trips = execution ? 1 + random_below(&seed, i % 2 ? 4 : 2 * SPROF_MAX_TRIPS) : 3;
      for (uint64_t round = 1; round < trips; round++) {
        jump(&path, TEST, HEAD);
        if (!random_below(&seed, 5)) {
          jump(&path, MIDDLE, ASIDE);
          jump(&path, ASIDE, MIDDLE + 1);
        }
      }
      jump(&path, execution < last ? OUTER_END : MIDDLE + 2, OUTER);
      if (execution && execution < last && trips > 1 && trips <= SPROF_MAX_TRIPS)
        expected[trips] += trips;
    }
    sprof_observe_trips(path.runs.items, path.runs.count, add_rounds, found);
    CHECK(!memcmp(found, expected, sizeof found));
    free(path.runs.items);
  }
}

int main(void) {
  RUN(whole_executions_are_counted);
}
