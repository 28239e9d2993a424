// Observes the divisors of integer divisions.
#ifndef SPROF_COLLECT_EMULATE_DIVISORS_H
#define SPROF_COLLECT_EMULATE_DIVISORS_H

#include "burst.h"

#define DIVISOR_SLOTS 256

// Each instruction's latest divisor, across bursts. Starts as all zeros.
struct divisors {
  struct latest_divisor {
    uint64_t instruction, value;
    unsigned repeats;
  } slots[DIVISOR_SLOTS];
};

// A small divisor is noted only once it has stayed the same for a while, since one that varies may
// be the program's data. Of any other, only its class is.
void sprof_observe_divisor(struct divisors *divisors, struct sprof_burst *burst,
                           uint64_t instruction, uint64_t value);

#endif
