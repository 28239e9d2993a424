// Finds the arcs that must have equal counts, and keeps one of each such class.
#include "problem.h"

// Numbers the classes in the order of their first arcs, and returns how many there are.
static uint32_t number_classes(struct problem *problem) {
  uint32_t arc_count = problem->circuit.arc_count, classes = 0;
  SPROF_AUTO uint64_t *labels = sprof_label_cycles(&problem->circuit, NULL);
  // Labels are random, so they serve as their own hashes. A slot holds an arc plus 1.
  size_t mask = ((size_t)4 << (31 - __builtin_clz(arc_count))) - 1;
  SPROF_AUTO uint32_t *slots = SPROF_NEW(uint32_t, mask + 1);
  for (uint32_t arc = 0; arc < arc_count; arc++) {
    size_t slot = labels[arc] & mask;
    while (slots[slot] && labels[slots[slot] - 1] != labels[arc])
      slot = (slot + 1) & mask;
    if (!slots[slot]) {
      slots[slot] = arc + 1;
      problem->arcs[arc].class = classes++;
    }
    problem->arcs[arc].class = problem->arcs[slots[slot] - 1].class;
  }
  return classes;
}

// A cycle holds all arcs of a class or none, so the contracted arcs form no cycle, and the network
// has exactly the balanced counts that the circuit has.
void sprof_build_network(struct problem *problem) {
  const struct graph *circuit = &problem->circuit;
  uint32_t classes = number_classes(problem);
  SPROF_AUTO bool *kept = SPROF_NEW(bool, circuit->arc_count);
  for (uint32_t arc = 0, next = 0; arc < circuit->arc_count; arc++) {
    kept[arc] = problem->arcs[arc].class == next;
    next += kept[arc];
  }

  SPROF_AUTO uint32_t *part_of = SPROF_NEW(uint32_t, circuit->node_count);
  uint32_t part_count = sprof_weak_components(circuit, kept, part_of);
  sprof_graph_init(&problem->network, part_count, classes);
  for (uint32_t arc = 0; arc < circuit->arc_count; arc++)
    if (kept[arc])
      add_arc(&problem->network, part_of[tail_of(circuit, arc)], part_of[head_of(circuit, arc)]);
  sprof_graph_index(&problem->network);
  problem->classes = SPROF_NEW(struct class, classes);
  problem->counts = SPROF_NEW(amount, classes);
}
