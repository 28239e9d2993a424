// The ext-TSP model (Newell and Pupyrev, 2020), and the search that raises its score.
#ifndef SPROF_LAYOUT_BLOCKS_H
#define SPROF_LAYOUT_BLOCKS_H

#include "chains.h"

// An edge that ran, and is no self-loop.
struct jump {
  uint32_t from, to;
  double count;
  bool unconditional;
};

struct jumps {
  struct jump *items;
  size_t count, capacity;
};

// For a jump from the address `end` to the address `start`.
static inline double jump_score(const struct jump *jump, uint64_t end, uint64_t start) {
  enum { FORWARD_REACH = 1024, BACKWARD_REACH = 640 };
  if (start == end)
    return jump->count * (jump->unconditional ? 1.05 : 1);
  double far =
      start > end ? (double)(start - end) / FORWARD_REACH : (double)(end - start) / BACKWARD_REACH;
  return far < 1 ? 0.1 * jump->count * (1 - far) : 0;
}

// Merges the pair of chains that gains most, until none gains or the budget is spent. A chain is
// never cut after a block that is `glued`.
void sprof_merge_chains(struct chains *chains, const struct jumps *jumps, const bool *glued);

#endif
