// From noisy, partial block counts to consistent block and edge counts.
#ifndef SPROF_FLOW_INFER_H
#define SPROF_FLOW_INFER_H

#include <math.h>

#include "profile/confidence.h"

// Larger counts are taken as this one.
#define SPROF_FLOW_MAX_COUNT (UINT64_C(1) << 56)

struct sprof_flow_block {
  uint64_t count;    // in: the evidence; out: the result
  double confidence; // in: in that evidence
  bool has_count;    // in: without it, the two above are ignored
  bool may_leave;    // in: control may vanish here, as by a throw or a longjmp, at a price
  bool measured;     // out: the count follows from evidence, and not from priors
};

// Inference weighs a count in whole votes: one for a guess, and this many for a certain count. The
// block map stores votes, so this cannot change.
enum { SPROF_MOST_VOTES = 8 };

static inline uint32_t sprof_votes(double confidence) {
  return 1 + (uint32_t)lround(confidence * (SPROF_MOST_VOTES - 1));
}

static inline uint32_t sprof_flow_block_votes(const struct sprof_flow_block *block) {
  return block->has_count ? sprof_votes(block->confidence) : 0;
}

// The inverse of that.
static inline struct sprof_flow_block sprof_flow_block_with_votes(uint64_t count, uint32_t votes) {
  double confidence = votes ? (double)(votes - 1) / (SPROF_MOST_VOTES - 1) : 0;
  return (struct sprof_flow_block){count, confidence, votes > 0, false, false};
}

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
// A block with a confidence of a half or more and a positive count ends at 1 or more. See
// docs/inference.md.
void sprof_infer(struct sprof_flow *flow);

// Sets each block's expected count if the `is_open` edges of each block shared their flow evenly,
// and all other branches kept the odds that they have in `flow`, which is inferred. A way out of a
// loop or into a dead end keeps its odds if they are below even. False if the graph is too tangled.
bool sprof_flow_even_out(const struct sprof_flow *flow, const bool *is_open, double *counts);

// The graph of an instance under block-map keys, with the counts inferred from its records.
struct sprof_flow sprof_instance_flow(const struct sprof_instance *instance);

// Gives an instance under block-map keys a record for every block of its shape, consistent with
// the graph, and sets `head`. Children and totals are left alone. On entry, an absent record is
// unknown, and the others weigh by their confidence. On return, a count that rests on priors
// alone has none.
void sprof_instance_complete(struct sprof_instance *instance);

#endif
