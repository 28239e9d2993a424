// From noisy, partial block counts to consistent block and edge counts.
#ifndef SPROF_FLOW_INFER_H
#define SPROF_FLOW_INFER_H

#include "profile/profile.h"

// The relative cost of changing a count by one.
enum sprof_trust {
  SPROF_TRUST_NONE = 0, // unknown: the count is ignored
  SPROF_TRUST_WEAK = 1,
  SPROF_TRUST_FULL = 8,
};

// Larger counts are taken as this one.
#define SPROF_FLOW_MAX_COUNT (UINT64_C(1) << 56)

struct sprof_flow_block {
  uint64_t count; // in: the evidence; out: the result
  uint32_t trust; // in: from SPROF_TRUST_NONE to SPROF_TRUST_FULL
  bool may_leave; // in: control may vanish here, as by a throw or a longjmp, at a price
  bool measured;  // out: the count follows from evidence, and not from priors
};

struct sprof_flow_edge {
  uint32_t from, to;
  double prior;   // in: static probability, relative to the other edges of `from`; all 0 is even
  bool unlikely;  // in: gets flow only where the evidence leaves no other way
  uint64_t count; // out
};

// Block 0 is the entry and has no predecessor; a block without successors is an exit. Any graph is
// allowed: irreducible, with parallel edges, endless loops or unreachable blocks.
struct sprof_flow {
  SPROF_VECTOR(struct sprof_flow_block) blocks;
  SPROF_VECTOR(struct sprof_flow_edge) edges;
};

void sprof_flow_deinit(struct sprof_flow *flow);

// Sets every count. Flow is conserved, but for what leaves by `may_leave` or an endless loop, and
// all of it can be reached from the entry. Consistent evidence comes back unchanged. Deterministic.
// A block with more than half trust and a positive count ends at 1 or more. See docs/inference.md.
void sprof_infer(struct sprof_flow *flow);

// Sets each block's expected count if the `is_open` edges of each block shared their flow evenly,
// and all other branches kept the odds that they have in `flow`, which is inferred. A way out of a
// loop or into a dead end keeps its odds if they are below even. False if the graph is too tangled.
bool sprof_flow_even_out(const struct sprof_flow *flow, const bool *is_open, double *counts);

// The graph of an instance under block-map keys, with the counts inferred from its records.
struct sprof_flow sprof_instance_flow(const struct sprof_instance *instance);

// Gives an instance under block-map keys a record for every block of its shape, consistent with
// the graph, and sets `head`. Children and totals are left alone. On entry, an absent record is
// unknown, and the larger a record's share of doubt, the less it is trusted. On return, a count
// that rests on priors alone is all doubt.
void sprof_instance_complete(struct sprof_instance *instance);

#endif
