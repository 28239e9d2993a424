// A branch predictor with two tables: one by branch, and one by branch and recent path. A real one
// has seen a thousand times more of the program, so a branch that is new here counts as predicted.
#ifndef SPROF_BURST_PREDICTOR_H
#define SPROF_BURST_PREDICTOR_H

#include <stdbool.h>
#include <stdint.h>

#define PREDICTION_BITS 13
#define MOST_CONFIDENCE 3

struct predictor {
  struct prediction {
    uint16_t tag;
    uint8_t outcome, confidence;
  } by_branch[1 << PREDICTION_BITS], by_path[1 << PREDICTION_BITS];
  uint16_t path; // the last eight taken branches, at two bits each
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

// `branch` is any number that stands for it, and `distance` how far it went. Learns from this.
static inline bool is_mispredicted(struct predictor *predictor, uint64_t branch,
                                   uint64_t distance) {
  uint8_t outcome = top_bits(distance, 8);
  uint64_t key = top_bits(branch, PREDICTION_BITS + 16);
  uint64_t path_key = top_bits(key << 16 | predictor->path, PREDICTION_BITS + 16);
  struct prediction *plain = &predictor->by_branch[key >> 16];
  struct prediction *special = &predictor->by_path[path_key >> 16];
  if (plain->tag != (uint16_t)key)
    *plain = (struct prediction){key, outcome, 0};

  bool has_special = special->tag == (uint16_t)path_key;
  struct prediction *used = has_special && special->confidence ? special : plain;
  bool wrong = used->outcome != outcome;
  reinforce(used, outcome);
  if (used == plain && has_special)
    reinforce(special, outcome);
  else if (used == plain && wrong && special->confidence)
    special->confidence--;
  else if (used == plain && wrong)
    *special = (struct prediction){path_key, outcome, 0};
  return wrong;
}

static inline void note_taken(struct predictor *predictor, uint64_t branch, uint64_t distance) {
  predictor->path = predictor->path << 2 ^ top_bits(branch + distance, 4);
}

#endif
