#include "graph.h"

#include <stdlib.h>

#include "support/bytes.h"

void sprof_graph_init(struct graph *graph, size_t node_count, size_t arc_limit) {
  *graph = (struct graph){.node_count = (uint32_t)node_count,
                          .origin = SPROF_NEW(uint32_t, 2 * arc_limit)};
}

void sprof_graph_deinit(struct graph *graph) {
  free(graph->origin);
  free(graph->steps.first);
}

void sprof_graph_index(struct graph *graph) {
  graph->steps = sprof_adjacency_create(
      graph->node_count, step, 2 * (size_t)graph->arc_count,
      graph->origin[step] == destination(graph, step) ? graph->node_count : graph->origin[step]);
}

struct forest sprof_forest_create(const struct graph *graph) {
  size_t nodes = graph->node_count;
  uint32_t *memory = sprof_allocate(nodes, 2 * sizeof(uint32_t) + sizeof(bool));
  return (struct forest){memory, memory + nodes, (bool *)(memory + 2 * nodes), 0};
}

static void find(struct forest *forest, uint32_t node, uint32_t via) {
  if (forest->found[node])
    return;
  forest->found[node] = true;
  forest->via[node] = via;
  forest->order[forest->count++] = node;
}

void sprof_flood(struct forest *forest, const struct graph *graph, uint32_t root,
                 enum direction direction, const bool *closed) {
  uint32_t next = forest->count;
  for (find(forest, root, NO_STEP); next < forest->count; next++)
    foreach_step (step, graph, forest->order[next])
      if (direction & (is_backward(*step) ? BACKWARD : FORWARD) && !(closed && closed[*step / 2]))
        find(forest, destination(graph, *step), *step);
}

uint32_t *sprof_postorder(const struct graph *graph) {
  uint32_t *order = SPROF_NEW(uint32_t, graph->node_count), count = 0;
  SPROF_AUTO uint32_t *stack = SPROF_NEW(uint32_t, graph->node_count);
  SPROF_AUTO uint32_t *tried = SPROF_NEW(uint32_t, graph->node_count);
  for (uint32_t root = 0; root < graph->node_count; root++) {
    stack[0] = root;
    for (size_t depth = !tried[root]; depth;) {
      uint32_t node = stack[depth - 1], position = graph->steps.first[node] + tried[node]++;
      if (position == graph->steps.first[node + 1]) {
        order[count++] = stack[--depth];
        continue;
      }
      uint32_t step = graph->steps.links[position];
      if (!is_backward(step) && !tried[destination(graph, step)])
        stack[depth++] = destination(graph, step);
    }
  }
  return order;
}

// Floods from each of `roots`, last first, or else from each node in order, and numbers the trees.
static uint32_t number_trees(const struct graph *graph, const uint32_t *roots,
                             enum direction direction, const bool *closed, uint32_t *ret) {
  SPROF_AUTO struct forest forest = sprof_forest_create(graph);
  for (uint32_t i = 0; i < graph->node_count; i++)
    sprof_flood(&forest, graph, roots ? roots[graph->node_count - 1 - i] : i, direction, closed);
  uint32_t trees = 0;
  for (uint32_t i = 0; i < forest.count; i++) {
    trees += forest.via[forest.order[i]] == NO_STEP;
    ret[forest.order[i]] = trees - 1;
  }
  return trees;
}

// Kosaraju's method.
uint32_t *sprof_strong_components(const struct graph *graph) {
  uint32_t *components = SPROF_NEW(uint32_t, graph->node_count);
  SPROF_AUTO uint32_t *order = sprof_postorder(graph);
  number_trees(graph, order, BACKWARD, NULL, components);
  return components;
}

uint32_t sprof_weak_components(const struct graph *graph, const bool *closed, uint32_t *ret) {
  return number_trees(graph, NULL, EITHER_WAY, closed, ret);
}

// An arc outside a spanning forest closes one cycle, and gets a label of its own. An arc of the
// forest gets the exclusive or of the cycles that pass through it.
uint64_t *sprof_label_cycles(const struct graph *graph, const bool *closed) {
  SPROF_AUTO struct forest forest = sprof_forest_create(graph);
  for (uint32_t node = 0; node < graph->node_count; node++)
    sprof_flood(&forest, graph, node, EITHER_WAY, closed);

  uint64_t *labels = SPROF_NEW(uint64_t, graph->arc_count);
  SPROF_AUTO uint64_t *below = SPROF_NEW(uint64_t, graph->node_count);
  for (uint32_t arc = 0; arc < graph->arc_count; arc++) {
    uint32_t tail = tail_of(graph, arc), head = head_of(graph, arc);
    if ((closed && closed[arc]) || forest.via[tail] / 2 == arc || forest.via[head] / 2 == arc)
      continue;
    labels[arc] = sprof_hash(&arc, sizeof arc, 0);
    below[tail] ^= labels[arc];
    below[head] ^= labels[arc];
  }
  for (uint32_t i = forest.count; i--;) {
    uint32_t node = forest.order[i], via = forest.via[node];
    if (via != NO_STEP) {
      labels[via / 2] = below[node];
      below[graph->origin[via]] ^= below[node];
    }
  }
  return labels;
}
