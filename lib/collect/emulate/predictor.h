// A branch predictor after TAGE: a branch goes as it usually does, unless a table knows better, by
// a short or a long path that led to it, or by its own recent outcomes. A real predictor has seen a
// thousand times more of the program, so a branch that is new here counts as predicted.
#ifndef SPROF_COLLECT_EMULATE_PREDICTOR_H
#define SPROF_COLLECT_EMULATE_PREDICTOR_H

#include <stdbool.h>
#include <stdint.h>

#define PREDICTION_BITS 13
#define MOST_CONFIDENCE 3
#define SHORT_PATH 8 // taken branches
#define LONG_PATH 24

struct prediction {
  uint16_t tag;
  uint8_t outcome, confidence;
};

// What is kept with each branch. Starts as all zeros.
struct branch_history {
  struct prediction usual; // its tag is 1 once it has run
  uint16_t changes;        // for each of the last times, whether the outcome changed
  uint8_t latest;
};

enum { BY_SHORT_PATH, BY_HISTORY, BY_LONG_PATH, PREDICTOR_TABLES };

struct predictor {
  struct prediction tables[PREDICTOR_TABLES][1 << PREDICTION_BITS];
  uint64_t path; // the last taken branches, at two bits each
};

static inline uint64_t top_bits(uint64_t key, unsigned bits) {
  return key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - bits);
}

static inline void reinforce(struct prediction *prediction, uint8_t outcome) {
  if (prediction->outcome == outcome)
    prediction->confidence += prediction->confidence < MOST_CONFIDENCE;
  else if (prediction->confidence)
    prediction->confidence--;
  else
    prediction->outcome = outcome;
}

static inline void learn(struct prediction *entry, uint16_t tag, uint8_t outcome, bool was_wrong) {
  if (entry->tag == tag)
    reinforce(entry, outcome);
  else if (was_wrong && entry->confidence)
    entry->confidence--;
  else if (was_wrong)
    *entry = (struct prediction){tag, outcome, 1};
}

static inline bool tables_mispredict(struct predictor *predictor, struct branch_history *history,
                                     uint8_t outcome) {
  const uint64_t contexts[PREDICTOR_TABLES] = {
      [BY_SHORT_PATH] = predictor->path & ((UINT64_C(1) << 2 * SHORT_PATH) - 1),
      [BY_HISTORY] = (uint64_t)(uint8_t)history->changes << 8 | history->latest,
      [BY_LONG_PATH] = predictor->path & ((UINT64_C(1) << 2 * LONG_PATH) - 1)};
  struct prediction *entries[PREDICTOR_TABLES], best = {.outcome = history->usual.outcome};
  uint16_t tags[PREDICTOR_TABLES];
  for (int i = 0; i < PREDICTOR_TABLES; i++) {
    uint64_t place = top_bits(contexts[i] ^ top_bits((uintptr_t)history, 64), PREDICTION_BITS + 16);
    entries[i] = &predictor->tables[i][place >> 16];
    tags[i] = (uint16_t)place;
    if (entries[i]->tag == tags[i] && entries[i]->confidence &&
        entries[i]->confidence >= best.confidence)
      best = *entries[i];
  }
  if (!best.confidence)
    reinforce(&history->usual, outcome);
  for (int i = 0; i < PREDICTOR_TABLES; i++)
    learn(entries[i], tags[i], outcome, best.outcome != outcome);
  return best.outcome != outcome;
}

// `distance` is how far the branch went. Learns from this.
static inline bool is_mispredicted(struct predictor *predictor, struct branch_history *history,
                                   uint64_t distance) {
  uint8_t outcome = top_bits(distance, 8);
  if (!history->usual.tag)
    *history = (struct branch_history){{1, outcome, MOST_CONFIDENCE}, 0, outcome};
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
