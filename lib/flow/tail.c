#include "tail.h"

#include "support/parameter.h"

static SPROF_PARAMETER(price_of_byte, "tails.price-of-byte", 1e-5, 1e-12, 1,
                       "The taken branches that a byte must save, for each block that runs");
static SPROF_PARAMETER(dispatch_gain, "tails.dispatch-gain", 1, 0, 100,
                       "The taken branches that an indirect jump of one's own is worth");
static SPROF_PARAMETER(least_saved, "tails.least-saved", 0.5, 0, 100,
                       "The taken branches that a copy must save in each run");

size_t sprof_tail_length(const struct sprof_tail *tail, double *saved) {
  double reach = 1, bytes = 0, so_far = 1 - tail->diverted / tail->runs, best = 0;
  size_t length = 0;
  for (size_t i = 0; i < tail->count; i++) {
    const struct sprof_tail_block *block = &tail->blocks[i];
    bytes += block->bytes;
    so_far += reach * block->taken;
    // Every way out of the last block is taken.
    double here = so_far + reach * (block->end == SPROF_TAIL_DIRECT     ? -1
                                    : block->end == SPROF_TAIL_DISPATCH ? dispatch_gain
                                                                        : 0);
    double profit = here * tail->runs - bytes * price_of_byte;
    if (here >= least_saved && profit > best) {
      best = profit;
      *saved = here;
      length = i + 1;
    }
    so_far -= reach * (1 - block->onward);
    reach *= block->onward;
  }
  return length;
}
