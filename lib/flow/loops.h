// The order and the loops of a directed graph whose entry is node 0.
#ifndef SPROF_FLOW_LOOPS_H
#define SPROF_FLOW_LOOPS_H

#include "support/memory.h"

struct sprof_arc {
  uint32_t from, to;
};

struct sprof_arcs {
  struct sprof_arc *items;
  size_t count, capacity;
};

// All nodes, each before those that it leads to unless they lead back. The caller frees it.
uint32_t *sprof_reverse_postorder(size_t node_count, const struct sprof_arcs *arcs);

// A loop is known by its header. One with several entries has the first that a search finds.
struct sprof_nesting {
  uint32_t rank;                 // in reverse postorder
  uint32_t depth;                // how many loops lie around the node; without any, the rest is 0
  uint32_t innermost, outermost; // of those; a header is in its own loop
  uint32_t outer;                // for a header below depth 1: the next loop around it
  uint32_t latches, latch; // for a header: how many arcs lead back to it, and from where one does
};

// By node, in nearly linear time. The caller frees it.
struct sprof_nesting *sprof_find_loops(size_t node_count, const struct sprof_arcs *arcs);

#endif
