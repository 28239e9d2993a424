// A branch predictor after TAGE: a branch goes as it usually does, unless a table knows better, by
// a short or a long path that led to it, or by its own recent outcomes. A real predictor has seen a
// thousand times more of the program, so a branch that is new here counts as predicted.
#ifndef SPROF_COLLECT_EMULATE_PREDICTOR_H
#define SPROF_COLLECT_EMULATE_PREDICTOR_H

#include <stdbool.h>
#include <stdint.h>

#define PREDICTION_BITS 13
#define SHORT_PATH 8 // taken branches
#define LONG_PATH 24

// A prediction is a word: an outcome in its low byte, a confidence above it, and a tag at the top.
enum { OUTCOME_MASK = 0xff, CONFIDENCE = 1 << 10, MOST_CONFIDENCE = 3 * CONFIDENCE, TAG = 1 << 16 };

// What is kept with each branch. Starts as all zeros.
struct branch_history {
  int32_t usual;    // a prediction, which has a tag once the branch has run
  uint16_t changes; // for each of the last times, whether the outcome changed
  uint8_t latest;
};

enum { BY_SHORT_PATH, BY_HISTORY, BY_LONG_PATH, PREDICTOR_TABLES };

struct predictor {
  int32_t tables[PREDICTOR_TABLES][1 << PREDICTION_BITS];
  uint64_t path; // the last taken branches, at two bits each
};

static inline uint64_t top_bits(uint64_t key, unsigned bits) {
  return key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - bits);
}

// One prediction from each table, and the branch's usual one. To treat them at once saves the
// recorder from branches that its own processor would mispredict.
typedef int32_t prediction_lanes __attribute__((vector_size(4 * sizeof(int32_t))));

// A wrong prediction that matches loses confidence, as does any other if the branch `was_wrong`.
// One that has none to lose is replaced.
static inline prediction_lanes learn(prediction_lanes old, prediction_lanes tags,
                                     prediction_lanes matches, int32_t outcome, bool was_wrong) {
  prediction_lanes confidence = old & MOST_CONFIDENCE;
  prediction_lanes is_right = matches & ((old & OUTCOME_MASK) == outcome);
  prediction_lanes may_yield = (prediction_lanes){-1, -1, -1, 0} & -(int32_t)was_wrong;
  prediction_lanes yields = (matches | may_yield) & ~is_right;
  prediction_lanes is_replaced = yields & (confidence == 0);
  old += (is_right & (confidence != MOST_CONFIDENCE) & CONFIDENCE) - (yields & CONFIDENCE);
  return (old & ~is_replaced) | ((tags | outcome | (~matches & CONFIDENCE)) & is_replaced);
}

static inline bool tables_mispredict(struct predictor *predictor, struct branch_history *history,
                                     uint8_t outcome) {
  const uint64_t contexts[PREDICTOR_TABLES] = {
      [BY_SHORT_PATH] = predictor->path & ((UINT64_C(1) << 2 * SHORT_PATH) - 1),
      [BY_HISTORY] = (uint64_t)(uint8_t)history->changes << 8 | history->latest,
      [BY_LONG_PATH] = predictor->path & ((UINT64_C(1) << 2 * LONG_PATH) - 1)};
  int32_t *entries[PREDICTOR_TABLES], places[PREDICTOR_TABLES];
#pragma GCC unroll 3
  for (int i = 0; i < PREDICTOR_TABLES; i++) {
    places[i] = (int32_t)top_bits(contexts[i] ^ (uintptr_t)history << 24, PREDICTION_BITS + 15);
    entries[i] = &predictor->tables[i][places[i] >> 15];
  }
  prediction_lanes tags = ((prediction_lanes){places[0], places[1], places[2], 1} & 0x7fff) * TAG;
  prediction_lanes old = {*entries[0], *entries[1], *entries[2], history->usual};
  prediction_lanes matches = (old & -TAG) == tags;
  // The most confident wins, and of equals the one from the later table.
  prediction_lanes bids = matches & ((old & (TAG - 1)) | (prediction_lanes){0, 1 << 8, 2 << 8});
  int32_t best = bids[0] > bids[1] ? bids[0] : bids[1];
  best = bids[2] > best ? bids[2] : best;
  int32_t is_known = -(best >= CONFIDENCE);
  bool is_wrong = (uint8_t)((best & is_known) | (history->usual & ~is_known)) != outcome;
  matches &= ~((prediction_lanes){0, 0, 0, -1} & is_known);
  prediction_lanes new = learn(old, tags, matches, outcome, is_wrong);
  *entries[0] = new[0];
  *entries[1] = new[1];
  *entries[2] = new[2];
  history->usual = new[3];
  return is_wrong;
}

// `distance` is how far the branch went. Learns from this.
static inline bool is_mispredicted(struct predictor *predictor, struct branch_history *history,
                                   uint64_t distance) {
  uint8_t outcome = top_bits(distance, 8);
  if (!history->usual)
    *history = (struct branch_history){TAG | MOST_CONFIDENCE | outcome, 0, outcome};
  // Most branches always go one way, and the tables would be slow to ask.
  if (!history->changes && outcome == history->latest)
    return false;
  bool is_wrong = tables_mispredict(predictor, history, outcome);
  history->changes = history->changes << 1 | (outcome != history->latest);
  history->latest = outcome;
  return is_wrong;
}

static inline void note_taken(struct predictor *predictor, const struct branch_history *history,
                              uint64_t distance) {
  predictor->path = predictor->path << 2 ^ top_bits((uintptr_t)history + distance, 4);
}

#endif
