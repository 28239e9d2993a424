// Counts for the blocks that bursts did not see, by how likely they were to be missed.
#ifndef SPROF_FLOW_MISSED_H
#define SPROF_FLOW_MISSED_H

#include "infer.h"

// By block and by edge; 0 for those that have a count. SPROF_AUTO frees both.
struct sprof_missed {
  double *blocks, *edges;
};

// `flow` is inferred. `estimates`, by block, are at any scale and agree with its priors. With
// `is_refined`, the priors come from counts that have been through this before.
struct sprof_missed sprof_flow_missed(const struct sprof_flow *flow, const double *estimates,
                                      double grain, bool is_refined);

#endif
