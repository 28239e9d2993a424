// An arc closes a loop if a depth-first search finishes with its head no earlier than with its
// tail. Loops are collected from the inside out, walking backwards from such arcs, and each shrinks
// to its header once it is found.
#include "loops.h"

#include <stdlib.h>

#include "graph.h"

uint32_t *sprof_reverse_postorder(size_t node_count, const struct sprof_arcs *arcs) {
  SPROF_CLEANUP(sprof_graph_deinit) struct graph graph = sprof_graph_of(node_count, arcs);
  SPROF_AUTO uint32_t *postorder = sprof_postorder(&graph);
  uint32_t *order = SPROF_NEW(uint32_t, node_count);
  for (size_t i = 0; i < node_count; i++)
    order[i] = postorder[node_count - 1 - i];
  return order;
}

struct finder {
  struct graph graph;
  uint32_t *ranks;   // by node, in postorder
  uint32_t *parents; // by node: the header that took it in, or itself
  uint32_t *roots;   // the same, with shortcuts
  SPROF_VECTOR(uint32_t) pending;
};

static uint32_t root_of(struct finder *finder, uint32_t node) {
  while (finder->roots[node] != node)
    node = finder->roots[node] = finder->roots[finder->roots[node]];
  return node;
}

static void collect(struct finder *finder, uint32_t header) {
  sprof_push(&finder->pending, header);
  while (finder->pending.count) {
    uint32_t node = finder->pending.items[--finder->pending.count];
    foreach_step (step, &finder->graph, node) {
      uint32_t before = root_of(finder, destination(&finder->graph, *step));
      bool is_inside = finder->ranks[before] < finder->ranks[header];
      if (!is_backward(*step) || !is_inside)
        continue;
      finder->parents[before] = finder->roots[before] = header;
      sprof_push(&finder->pending, before);
    }
  }
}

struct sprof_nesting *sprof_find_loops(size_t node_count, const struct sprof_arcs *arcs) {
  struct finder finder = {.graph = sprof_graph_of(node_count, arcs),
                          .ranks = SPROF_NEW(uint32_t, node_count),
                          .parents = SPROF_NEW(uint32_t, node_count),
                          .roots = SPROF_NEW(uint32_t, node_count)};
  SPROF_AUTO uint32_t *postorder = sprof_postorder(&finder.graph);
  for (uint32_t i = 0; i < node_count; i++)
    finder.ranks[postorder[i]] = finder.parents[i] = finder.roots[i] = i;
  struct sprof_nesting *nesting = SPROF_NEW(struct sprof_nesting, node_count);
  sprof_foreach (arc, arcs) {
    if (finder.ranks[arc->from] <= finder.ranks[arc->to]) {
      nesting[arc->to].latches++;
      nesting[arc->to].latch = arc->from;
    }
  }
  for (size_t i = 0; i < node_count; i++)
    if (nesting[postorder[i]].latches)
      collect(&finder, postorder[i]);
  for (size_t i = node_count; i--;) {
    uint32_t node = postorder[i], parent = finder.parents[node];
    struct sprof_nesting *own = &nesting[node];
    own->rank = (uint32_t)(node_count - 1 - i);
    if (parent != node) {
      own->depth = nesting[parent].depth;
      own->innermost = own->outer = parent;
      own->outermost = nesting[parent].outermost;
    }
    if (own->latches) {
      own->outermost = own->depth++ ? own->outermost : node;
      own->innermost = node;
    }
  }
  sprof_graph_deinit(&finder.graph);
  free(finder.ranks);
  free(finder.parents);
  free(finder.roots);
  free(finder.pending.items);
  return nesting;
}
