// Observes what calls into libraries are given, and what they return. It does not know whom they
// call, so it notes all that a call could have been; the callee's name later decides what is kept.
#ifndef SPROF_COLLECT_EMULATE_LIBRARY_CALLS_H
#define SPROF_COLLECT_EMULATE_LIBRARY_CALLS_H

#include "burst.h"
#include "pages.h"
#include "thinning.h"

struct library_call {
  uint64_t address;       // of the instruction that calls, or jumps
  uint64_t stack_pointer; // once it has returned
  uint64_t arguments[3];
  uint64_t numbers[2]; // the bits of the first floating-point arguments; 0 if they are unknown
  uint32_t weight;     // how many calls it stands for
};

struct library_calls {
  struct library_call pending; // has no stack pointer unless its return is awaited
  struct thinning thinning;
};

static inline void library_calls_begin_burst(struct library_calls *calls) {
  calls->thinning.count = 0;
  calls->pending.stack_pointer = 0;
}

// For a call that was chosen. Any other that has not returned is forgotten.
void sprof_library_call_enter(struct library_calls *calls, const struct library_call *call,
                              struct sprof_burst *burst);

// For the return to the pending call's stack pointer. Reads only pages that the burst already has.
void sprof_library_call_leave(struct library_calls *calls, uint64_t result, struct pages *pages,
                              struct sprof_burst *burst);

#endif
