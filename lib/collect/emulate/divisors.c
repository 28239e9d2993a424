#include "divisors.h"

#include <string.h>

#include "profile/note.h"

enum {
  LEAST_REPEATS = 8,
  WAYS = 4,   // slots that an instruction may have
  RECENT = 4, // observations, to one of which a loop's next division can mostly be added
};

static void observe(struct sprof_burst *burst, struct sprof_observation seen) {
  for (size_t back = 1; back <= RECENT && back <= burst->observations.count; back++) {
    struct sprof_observation *old = &burst->observations.items[burst->observations.count - back];
    if (old->address == seen.address && old->kind == seen.kind && old->value == seen.value) {
      old->count++;
      return;
    }
  }
  sprof_push(&burst->observations, seen);
}

static struct latest_divisor *slot_for(struct divisors *divisors, uint64_t instruction) {
  size_t hash = instruction * UINT64_C(0x9e3779b97f4a7c15) >> 32;
  struct latest_divisor *set = &divisors->slots[hash % (DIVISOR_SLOTS / WAYS) * WAYS];
  for (size_t way = 0; way < WAYS; way++)
    if (set[way].instruction == instruction)
      return &set[way];
  memmove(set + 1, set, (WAYS - 1) * sizeof *set);
  return set;
}

void sprof_observe_divisor(struct divisors *divisors, struct sprof_burst *burst,
                           uint64_t instruction, uint64_t value) {
  struct latest_divisor *latest = slot_for(divisors, instruction);
  if (latest->instruction != instruction || latest->value != value)
    *latest = (struct latest_divisor){instruction, value, 0};
  if (latest->repeats < LEAST_REPEATS)
    latest->repeats++;
  else if (value && value <= SPROF_MAX_DIVISOR)
    observe(burst, (struct sprof_observation){instruction, value, SPROF_NOTE_DIVISOR, 1});
  if (value && !(value & (value - 1)))
    observe(burst, (struct sprof_observation){instruction, 0, SPROF_NOTE_POWER_OF_TWO, 1});
}
