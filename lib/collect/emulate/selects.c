#include "selects.h"

#include "profile/note.h"

// One load from far memory must not outweigh many quick rounds.
#define LONGEST_WAIT 200
#define REMEMBERED_OUTCOMES 0xfff

void sprof_selects_observe(struct selects *selects, struct predictor *predictor, uint64_t address,
                           bool outcome, uint32_t cycles_waited) {
  size_t slot = top_bits(address, SELECT_BITS);
  struct select *select = &selects->slots[slot];
  if (select->address != address) {
    // Of two that collide, the first in each burst is seen. The other seems never to wait, and so
    // stays a move.
    if (select->runs)
      return;
    *select = (struct select){.address = address};
  }
  selects->used[slot / 64] |= UINT64_C(1) << slot % 64;
  select->runs++;
  uint64_t path = predictor->path;
  predictor->path ^= (selects->outcomes & REMEMBERED_OUTCOMES) << 2 * SHORT_PATH;
  select->misses += is_mispredicted(predictor, &select->history, outcome);
  predictor->path = path;
  selects->outcomes = selects->outcomes << 1 | outcome;
  select->cycles += cycles_waited < LONGEST_WAIT ? cycles_waited : LONGEST_WAIT;
}

static void report(struct sprof_burst *burst, const struct select *select, uint32_t kind,
                   uint64_t count) {
  if (select->runs > OBSERVED_RUNS)
    count = count * select->runs / OBSERVED_RUNS;
  if (count)
    sprof_push(&burst->observations,
               (struct sprof_observation){select->address, 0, kind, (uint32_t)count});
}

void sprof_selects_report(struct selects *selects, struct sprof_burst *burst) {
  for (size_t i = 0; i < sizeof selects->used / sizeof *selects->used; i++) {
    for (uint64_t *used = &selects->used[i]; *used; *used &= *used - 1) {
      struct select *select = &selects->slots[64 * i + (size_t)__builtin_ctzll(*used)];
      report(burst, select, SPROF_NOTE_SELECT_MISS, select->misses);
      report(burst, select, SPROF_NOTE_SELECT_WAIT, select->cycles);
      select->runs = select->misses = select->cycles = 0;
    }
  }
}
