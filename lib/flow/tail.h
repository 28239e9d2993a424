// Tail duplication: a jump that is taken often is replaced by a copy of the code that follows it,
// laid out along that code's likeliest path.
#ifndef SPROF_FLOW_TAIL_H
#define SPROF_FLOW_TAIL_H

#include <stdbool.h>
#include <stddef.h>

enum sprof_tail_end {
  SPROF_TAIL_DIRECT,
  SPROF_TAIL_RETURN,   // the path ends here
  SPROF_TAIL_DISPATCH, // likewise, in an indirect jump
};

// One block of that path. Shares are of the block's own executions.
struct sprof_tail_block {
  double bytes;
  double onward; // the share that goes to the path's next block
  double taken;  // the share that leaves by a direct branch that is taken, where the block is now
  enum sprof_tail_end end;
};

struct sprof_tail {
  const struct sprof_tail_block *blocks;
  size_t count;
  double runs;     // of the jump, as a share of all the program's blocks
  double diverted; // of the way that falls through instead, and would have to be taken
};

// How many blocks are worth copying. `saved` gets the taken branches that this saves in each run.
size_t sprof_tail_length(const struct sprof_tail *tail, double *saved);

#endif
