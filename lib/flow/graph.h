// Directed graphs that can be walked both ways.
#ifndef SPROF_FLOW_GRAPH_H
#define SPROF_FLOW_GRAPH_H

#include "support/adjacency.h"

// A step crosses an arc: step 2a goes along arc a, and step 2a + 1 against it.
struct graph {
  uint32_t node_count, arc_count;
  uint32_t *origin;             // by step
  struct sprof_adjacency steps; // by origin, without self-loops
};

// Room for the nodes, and for that many calls of add_arc. sprof_graph_index must follow those.
void sprof_graph_init(struct graph *graph, size_t node_count, size_t arc_limit);
void sprof_graph_deinit(struct graph *graph);
void sprof_graph_index(struct graph *graph);

static inline uint32_t add_arc(struct graph *graph, uint32_t tail, uint32_t head) {
  size_t arc = graph->arc_count++;
  graph->origin[2 * arc] = tail;
  graph->origin[2 * arc + 1] = head;
  return (uint32_t)arc;
}

// The indexed graph of a vector of edges, which have `from` and `to`.
#define sprof_graph_of(node_count, edges)                                                          \
  ({                                                                                               \
    struct graph graph_;                                                                           \
    sprof_graph_init(&graph_, (node_count), (edges)->count);                                       \
    sprof_foreach (edge_, edges)                                                                   \
      add_arc(&graph_, edge_->from, edge_->to);                                                    \
    sprof_graph_index(&graph_);                                                                    \
    graph_;                                                                                        \
  })

static inline uint32_t tail_of(const struct graph *graph, size_t arc) {
  return graph->origin[2 * arc];
}

static inline uint32_t head_of(const struct graph *graph, size_t arc) {
  return graph->origin[2 * arc + 1];
}

static inline uint32_t destination(const struct graph *graph, uint32_t step) {
  return graph->origin[step ^ 1];
}

static inline bool is_backward(uint32_t step) {
  return step & 1;
}

// `step` points to each step from `node` in turn.
#define foreach_step(step, graph, node) sprof_foreach_link (step, &(graph)->steps, node)

enum direction { FORWARD = 1, BACKWARD = 2, EITHER_WAY = FORWARD | BACKWARD };

#define NO_STEP UINT32_MAX

// A breadth-first forest, which grows with each flood.
struct forest {
  uint32_t *order; // the nodes found
  uint32_t *via;   // by node: the step that found it; NO_STEP for a root
  bool *found;     // by node
  uint32_t count;
};

// The result is freed by SPROF_AUTO.
struct forest sprof_forest_create(const struct graph *graph);

// Adds the new nodes that `root` reaches. `closed`, by arc, may be NULL.
void sprof_flood(struct forest *forest, const struct graph *graph, uint32_t root,
                 enum direction direction, const bool *closed);

// The nodes in the order in which a depth-first search from node 0, then from the others, finishes
// with them. The caller frees it.
uint32_t *sprof_postorder(const struct graph *graph);

// By node, a number that it shares with those that it can reach and be reached from. The caller
// frees it.
uint32_t *sprof_strong_components(const struct graph *graph);

// By node, a number that it shares with those that arcs not closed join it to, counting from 0 for
// node 0. Returns how many numbers there are.
uint32_t sprof_weak_components(const struct graph *graph, const bool *closed, uint32_t *ret);

// A label for each arc, in linear time. Without the closed arcs, and with directions ignored, two
// arcs lie on the same cycles if their labels are equal, and an arc lies on none if its label is 0.
// Labels are pseudo-random, so each such claim has a chance of 2^-64 to be wrong. The caller frees
// them.
uint64_t *sprof_label_cycles(const struct graph *graph, const bool *closed);

#endif
