#include "call_graph.h"

#include <stdlib.h>

#include "support/parameter.h"
#include "support/table.h"

static SPROF_PARAMETER(max_visits, "guards.max-callees", 2000, 0, 1e9,
                       "How many functions are searched for a recursion, before one is assumed");

struct node {
  bool is_read, is_searched, has_cycle;
  const struct node *reached_from;
  SPROF_VECTOR(struct node *) callees;
};

struct sprof_call_graph {
  struct sprof_store *store;
  struct sprof_table *nodes;
};

struct sprof_call_graph *sprof_call_graph_create(struct sprof_store *store) {
  struct sprof_call_graph *graph = SPROF_NEW(struct sprof_call_graph, 1);
  *graph = (struct sprof_call_graph){store, sprof_table_create(sizeof(struct node))};
  return graph;
}

void sprof_call_graph_destroy(struct sprof_call_graph *graph) {
  for (size_t i = 0; i < sprof_table_count(graph->nodes); i++)
    free((void *)((struct node *)sprof_table_value(graph->nodes, i))->callees.items);
  sprof_table_destroy(graph->nodes);
  free(graph);
}

static struct node *node_of(struct sprof_call_graph *graph, const char *name) {
  return sprof_table_get(graph->nodes, name, sprof_name_stem(name), NULL);
}

static void read_callees(struct sprof_call_graph *graph, struct node *node) {
  SPROF_AUTO struct sprof_bodies bodies = {0};
  sprof_store_find_name(graph->store, sprof_table_key(graph->nodes, node), &bodies);
  sprof_foreach (body, &bodies) {
    struct sprof_instance *sum = sprof_store_sum(graph->store, *body, SPROF_ALL_INSTANCES);
    if (!sum)
      continue;
    sprof_foreach (record, &sum->records)
      sprof_foreach (target, &record->targets)
        sprof_push(&node->callees, node_of(graph, target->callee->name));
    sprof_foreach (child, &sum->children)
      sprof_push(&node->callees, node_of(graph, (*child)->symbol->name));
    sprof_instance_destroy(sum);
  }
  node->is_read = true;
}

static bool search(struct sprof_call_graph *graph, struct node *start) {
  SPROF_AUTO SPROF_VECTOR(struct node *) queue = {0};
  sprof_push(&queue, start);
  for (size_t i = 0; i < queue.count; i++) {
    if ((double)i >= max_visits)
      return true;
    struct node *caller = queue.items[i];
    if (!caller->is_read)
      read_callees(graph, caller);
    sprof_foreach (callee, &caller->callees) {
      if (*callee == start)
        return true;
      if ((*callee)->reached_from != start)
        sprof_push(&queue, *callee);
      (*callee)->reached_from = start;
    }
  }
  return false;
}

bool sprof_call_graph_has_cycle(struct sprof_call_graph *graph, const char *name) {
  struct node *node = node_of(graph, name);
  if (!node->is_searched)
    node->has_cycle = search(graph, node);
  node->is_searched = true;
  return node->has_cycle;
}
