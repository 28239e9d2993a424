// Chooses a few of a burst's events to observe. The more there are, the fewer of them are chosen,
// and the more each counts.
#ifndef SPROF_COLLECT_EMULATE_THINNING_H
#define SPROF_COLLECT_EMULATE_THINNING_H

#include <stdint.h>

struct thinning {
  uint32_t count; // of events in this burst
  uint32_t random;
};

// How many events the next one stands for; 0 if it is not chosen.
static inline uint32_t thinning_choose(struct thinning *thinning) {
  enum { ALWAYS_CHOSEN = 4 };
  uint32_t weight = 1 + thinning->count++ / ALWAYS_CHOSEN;
  thinning->random = thinning->random * 1664525 + 1013904223;
  return (uint64_t)thinning->random * weight >> 32 ? 0 : weight;
}

#endif
