// A branch predictor with three tables: by branch, by branch and recent path, and by branch and its
// own recent outcomes, which stands in for a real one's much longer path. A real one has also seen
// a thousand times more of the program, so a branch that is new here counts as predicted.
#ifndef SPROF_COLLECT_EMULATE_X86_64_PREDICTOR_H
#define SPROF_COLLECT_EMULATE_X86_64_PREDICTOR_H

#include <stdbool.h>
#include <stdint.h>

#define PREDICTION_BITS 13
#define MOST_CONFIDENCE 3

struct predictor {
  struct prediction {
    uint16_t tag;
    uint8_t outcome, confidence;
  } by_branch[1 << PREDICTION_BITS], by_path[1 << PREDICTION_BITS], by_habit[1 << PREDICTION_BITS];
  uint8_t habits[1 << PREDICTION_BITS]; // for each of the last eight times, whether it changed
  uint8_t latest[1 << PREDICTION_BITS];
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

// An entry of a table that tells a branch's situations apart.
struct lookup {
  struct prediction *entry;
  uint16_t tag;
  uint8_t confidence; // 0 if the entry is another's
};

static inline struct lookup look_up(struct prediction *table, uint64_t key, uint16_t situation) {
  uint64_t place = top_bits(key << 16 | situation, PREDICTION_BITS + 16);
  struct prediction *entry = &table[place >> 16];
  return (struct lookup){entry, place, entry->tag == (uint16_t)place ? entry->confidence : 0};
}

static inline void learn(struct lookup found, uint8_t outcome, bool was_wrong) {
  if (found.entry->tag == found.tag)
    reinforce(found.entry, outcome);
  else if (was_wrong && found.entry->confidence)
    found.entry->confidence--;
  else if (was_wrong)
    *found.entry = (struct prediction){found.tag, outcome, 0};
}

// `branch` is any number that stands for it, and `distance` how far it went. Learns from this.
static inline bool is_mispredicted(struct predictor *predictor, uint64_t branch,
                                   uint64_t distance) {
  uint8_t outcome = top_bits(distance, 8);
  uint64_t key = top_bits(branch, PREDICTION_BITS + 16), slot = key >> 16;
  struct prediction *plain = &predictor->by_branch[slot];
  if (plain->tag != (uint16_t)key)
    *plain = (struct prediction){key, outcome, 0};
  struct lookup path = look_up(predictor->by_path, key, predictor->path);
  struct lookup habit =
      look_up(predictor->by_habit, key, predictor->latest[slot] << 8 | predictor->habits[slot]);

  struct lookup best = habit.confidence >= path.confidence ? habit : path;
  bool wrong = (best.confidence ? best.entry : plain)->outcome != outcome;
  if (!best.confidence)
    reinforce(plain, outcome);
  learn(path, outcome, wrong);
  learn(habit, outcome, wrong);
  predictor->habits[slot] = predictor->habits[slot] << 1 | (outcome != predictor->latest[slot]);
  predictor->latest[slot] = outcome;
  return wrong;
}

static inline void note_taken(struct predictor *predictor, uint64_t branch, uint64_t distance) {
  predictor->path = predictor->path << 2 ^ top_bits(branch + distance, 4);
}

#endif
