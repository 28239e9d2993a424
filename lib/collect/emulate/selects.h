// What a branch would have done in the place of each conditional move: how often it would have been
// mispredicted, and how long the result waited for the condition, which a branch would not.
#ifndef SPROF_COLLECT_EMULATE_SELECTS_H
#define SPROF_COLLECT_EMULATE_SELECTS_H

#include "burst.h"
#include "predictor.h"

#define SELECT_BITS 8
#define OBSERVED_RUNS 32 // of one move in one burst, since the predictor is slow to ask

// Starts as all zeros. Histories last from one burst to the next.
struct selects {
  uint64_t outcomes; // of the latest ones, which would be part of the path
  struct select {
    uint64_t address;
    uint32_t runs, misses, cycles; // in this burst
    struct branch_history history;
  } slots[1 << SELECT_BITS];
  uint64_t used[(1 << SELECT_BITS) / 64]; // in this burst
};

// If not, it has counted this run.
static inline bool selects_should_observe(struct selects *selects, uint64_t address) {
  struct select *select = &selects->slots[top_bits(address, SELECT_BITS)];
  if (select->runs < OBSERVED_RUNS)
    return true;
  select->runs += select->address == address;
  return false;
}

void sprof_selects_observe(struct selects *selects, struct predictor *predictor, uint64_t address,
                           bool outcome, uint32_t cycles_waited);

// Moves what was observed into the burst.
void sprof_selects_report(struct selects *selects, struct sprof_burst *burst);

#endif
