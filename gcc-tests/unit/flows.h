// Random control-flow graphs with counts, for the tests and benchmarks of inference.
#ifndef SPROF_TESTS_FLOWS_H
#define SPROF_TESTS_FLOWS_H

#include <stdlib.h>

#include "check.h"
#include "flow/infer.h"

// A vector that does not own its items.
#define LIST(type, ...)                                                                            \
  { (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}) / sizeof(type), 0 }

#define AUTO_FLOW SPROF_CLEANUP(sprof_flow_deinit)

static inline uint32_t add_block(struct sprof_flow *flow) {
  sprof_push(&flow->blocks, {0});
  return (uint32_t)flow->blocks.count - 1;
}

static inline void add_edge(struct sprof_flow *flow, uint32_t from, uint32_t to, double prior) {
  sprof_push(&flow->edges, {.from = from, .to = to, .prior = prior});
}

// A new block that `from` leads to.
static inline uint32_t add_after(struct sprof_flow *flow, uint32_t from, double prior) {
  uint32_t block = add_block(flow);
  add_edge(flow, from, block, prior);
  return block;
}

static inline struct sprof_flow copy_flow(const struct sprof_flow *flow) {
  struct sprof_flow copy = {0};
  sprof_foreach (block, &flow->blocks)
    sprof_push(&copy.blocks, *block);
  sprof_foreach (edge, &flow->edges)
    sprof_push(&copy.edges, *edge);
  return copy;
}

// Mostly lopsided, as real branches are.
static inline double random_chance(uint64_t *seed) {
  double chance = 1.0 / (2 << random_below(seed, 10));
  return random_below(seed, 2) ? chance : 1 - chance;
}

// Appends about `size` blocks of nested conditions and loops to block `from`, and returns the last.
// `out` is where a break or a return goes.
static inline uint32_t add_code(struct sprof_flow *flow, uint32_t from, uint32_t out, size_t size,
                                uint64_t *seed) {
  for (size_t end = flow->blocks.count + size; flow->blocks.count < end;) {
    size_t left = end - flow->blocks.count, part = random_below(seed, left < 60 ? left : 60) / 2;
    double chance = random_chance(seed);
    uint64_t kind = random_below(seed, 8);
    uint32_t next = add_block(flow);
    if (kind == 0) {
      uint32_t head = add_after(flow, from, 1);
      add_edge(flow, head, next, 1);
      uint32_t body = add_after(flow, head, (double)(1 + random_below(seed, 12)));
      add_edge(flow, add_code(flow, body, next, part, seed), head, 1);
    } else if (kind == 1) {
      add_edge(flow, add_after(flow, from, 1 / (8.0 + (double)size)), out, 1);
      add_edge(flow, from, next, 1);
    } else {
      uint32_t yes = add_after(flow, from, chance), no = next;
      if (kind < 6) {
        no = add_block(flow);
        add_edge(flow, add_code(flow, no, out, part / 2, seed), next, 1);
      }
      add_edge(flow, from, no, 1 - chance);
      if (kind % 4 == 2) {
        add_edge(flow, yes, no, random_chance(seed));
        yes = add_after(flow, yes, 1);
      }
      add_edge(flow, add_code(flow, yes, out, part, seed), next, 1);
    }
    from = next;
  }
  return from;
}

static inline struct sprof_flow structured_flow(size_t size, uint64_t *seed) {
  struct sprof_flow flow = {0};
  uint32_t entry = add_block(&flow), exit = add_block(&flow);
  add_edge(&flow, add_code(&flow, add_after(&flow, entry, 1), exit, size, seed), exit, 1);
  return flow;
}

// Edges go anywhere, so it is mostly irreducible. Yet every block lies on a path to the last.
static inline struct sprof_flow tangled_flow(size_t size, uint64_t *seed) {
  struct sprof_flow flow = {0};
  add_block(&flow);
  for (uint32_t from = 0; from + 1 < size; from++) {
    add_after(&flow, from, 1);
    while (!random_below(seed, 2))
      add_edge(&flow, from, 1 + (uint32_t)random_below(seed, size - 1), random_chance(seed));
  }
  return flow;
}

// Runs a function by its priors.
struct walker {
  struct sprof_flow *flow;
  uint32_t *first; // by block, where its edges start
  double *sums;    // by edge, its prior and those before it from the same block
  uint32_t block;
  uint64_t seed;
};

static inline int by_ends(const void *left, const void *right) {
  const struct sprof_flow_edge *a = left, *b = right;
  if (a->from != b->from)
    return SPROF_ORDER(a->from, b->from);
  return a->to != b->to ? SPROF_ORDER(a->to, b->to) : SPROF_ORDER(a->prior, b->prior);
}

// Sorts the edges.
static inline struct walker walker_create(struct sprof_flow *flow, uint64_t seed) {
  struct walker walker = {flow, SPROF_NEW(uint32_t, flow->blocks.count + 1),
                          SPROF_NEW(double, flow->edges.count), 0, seed};
  sprof_sort(&flow->edges, by_ends);
  for (uint32_t block = 0, edge = 0; block < flow->blocks.count; block++) {
    for (double sum = 0; edge < flow->edges.count && flow->edges.items[edge].from == block; edge++)
      walker.sums[edge] = sum += flow->edges.items[edge].prior;
    walker.first[block + 1] = edge;
  }
  return walker;
}

static inline void walker_destroy(struct walker *walker) {
  free(walker->first);
  free(walker->sums);
}

// Counts the current block and the edge taken from it. From an exit, goes back to the entry.
static inline void walk(struct walker *walker) {
  uint32_t low = walker->first[walker->block], high = walker->first[walker->block + 1];
  walker->flow->blocks.items[walker->block].count++;
  walker->block = 0;
  if (low == high--)
    return;
  double draw = walker->sums[high] * (double)random_below(&walker->seed, 1 << 30) / (1 << 30);
  while (low < high) {
    uint32_t middle = (low + high) / 2;
    if (draw < walker->sums[middle])
      high = middle;
    else
      low = middle + 1;
  }
  walker->flow->edges.items[low].count++;
  walker->block = walker->flow->edges.items[low].to;
}

// Sets exact, trusted counts, from whole calls of at least that many steps together.
static inline void run_flow(struct sprof_flow *flow, size_t steps, uint64_t seed) {
  SPROF_CLEANUP(walker_destroy) struct walker walker = walker_create(flow, seed);
  for (size_t step = 0; step < steps || walker.block; step++)
    walk(&walker);
  sprof_foreach (block, &flow->blocks) {
    block->confidence = 1;
    block->has_count = true;
  }
}

#endif
