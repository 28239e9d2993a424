// Orders code so that what runs together lies together (docs/layout.md). Deterministic.
#ifndef SPROF_LAYOUT_H
#define SPROF_LAYOUT_H

#include <stdint.h>

#include "sprof/memory.h"

// A block or a function.
struct sprof_layout_node {
  uint32_t size;  // in bytes; 0 is taken as 1
  uint64_t count; // a block's executions, or all samples in a function
};

// A jump or a call. There may be parallel edges and self-loops.
struct sprof_layout_edge {
  uint32_t from, to;
  uint64_t count;
};

// Nodes are in their present order, which breaks ties.
struct sprof_layout {
  SPROF_VECTOR(struct sprof_layout_node) nodes;
  SPROF_VECTOR(struct sprof_layout_edge) edges;
};

void sprof_layout_deinit(struct sprof_layout *layout);

// Both return every node's index once, in the new order, and the caller frees them.

// By ext-TSP. Block 0 stays first. List only edges that could fall through or be a direct jump.
// The work is limited in proportion to the graph.
uint32_t *sprof_order_blocks(const struct sprof_layout *layout);

// By call-chain clustering. Functions without samples come last, in their present order.
uint32_t *sprof_order_functions(const struct sprof_layout *layout);

// What sprof_order_blocks tries to raise: about the number of jumps that fall through, plus a
// little for short ones. A NULL order is the present one.
double sprof_layout_score(const struct sprof_layout *layout, const uint32_t *order);

#endif
