// Tells which machine code counts each node of a function's graph after inlining.
//
// Optimization copies nodes, which is harmless, since the copies' counts add up. It also makes one
// copy serve two nodes, or hoists one out of its branch. The ledger finds those: the compiler's own
// estimate for a node, summed over its copies, must be the same at the end as at the start.
#ifndef SPROF_FLOW_LEDGER_H
#define SPROF_FLOW_LEDGER_H

#include "infer.h"

// A node before optimization. Frequencies are estimated runs for each entry to the function.
struct sprof_ledger_node {
  double frequency;
  bool is_loop_header;
};

// A basic block of the machine code.
struct sprof_ledger_block {
  double frequency;
  uint32_t edge_count; // 1, or 2 for a conditional branch; 0 if it ends in any other way
  struct {
    uint32_t to;
    double probability;
    bool falls_through;
  } edges[2];
};

// Where optimization has left a node's marker.
struct sprof_ledger_marker {
  uint32_t node, block;
  bool has_code; // an empty block shares its address with the next, which may run more often
};

enum sprof_copy_kind {
  SPROF_COPY_BLOCK,     // the code at a marker ran
  SPROF_COPY_TAKEN,     // a branch was taken
  SPROF_COPY_NOT_TAKEN, // it was not
  // These count nothing. The node's two edges divide as a branch does.
  SPROF_COPY_FIRST_IF_TAKEN,
  SPROF_COPY_FIRST_IF_NOT_TAKEN,
  SPROF_COPY_KINDS
};

// A node runs as often as its copies together, each multiplied by its weight.
struct sprof_ledger_copy {
  uint32_t node, block;
  uint32_t marker; // for SPROF_COPY_BLOCK
  enum sprof_copy_kind kind;
  double weight;
};

// Starts as all zeros.
struct sprof_ledger {
  SPROF_VECTOR(struct sprof_ledger_node) nodes;
  SPROF_VECTOR(struct sprof_ledger_block) blocks;
  SPROF_VECTOR(struct sprof_ledger_marker) markers; // in the order of the code
  bool lacks_estimates;                             // then every copy is believed
  SPROF_VECTOR(struct sprof_ledger_copy) copies;    // the result
};

void sprof_ledger_deinit(struct sprof_ledger *ledger);

// Sets `copies`, in linear time. `flow` is the graph of the nodes, with each one's edges together
// and their probabilities as priors; each node gets `has_count` and `confidence`.
void sprof_ledger_balance(struct sprof_ledger *ledger, struct sprof_flow *flow);

#endif
