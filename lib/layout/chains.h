// Sequences of nodes that will be laid out without a break.
#ifndef SPROF_LAYOUT_CHAINS_H
#define SPROF_LAYOUT_CHAINS_H

#include <stdbool.h>

#include "sprof/layout.h"

#define NO_NODE UINT32_MAX

struct chain {
  uint32_t head, tail;
  uint32_t length; // 0 once it has become part of another
  uint64_t size;
  double count;
};

// Chain n starts as node n alone.
struct chains {
  const struct sprof_layout *layout;
  struct chain *items;
  uint32_t *next;     // by node; NO_NODE after a tail
  uint32_t *chain_of; // by node; sprof_chains_append keeps only those of heads and tails right
};

struct chains sprof_chains_create(const struct sprof_layout *layout);
void sprof_chains_deinit(struct chains *chains);

// Chain `back` goes after chain `front`, and becomes part of it. Takes constant time.
void sprof_chains_append(struct chains *chains, uint32_t front, uint32_t back);

// The nodes, chain by chain: that with the head `first` (which may be NO_NODE), and then the others
// by falling density. The caller frees them.
uint32_t *sprof_chains_emit(const struct chains *chains, uint32_t first);

// Something numbered, to be put in order of falling weight, and then of rising number.
struct ranked {
  double weight;
  uint32_t index;
};

int sprof_by_rank(const void *left, const void *right);

static inline uint64_t size_of(const struct sprof_layout *layout, uint32_t node) {
  return layout->nodes.items[node].size ? layout->nodes.items[node].size : 1;
}

static inline double density(const struct chain *chain) {
  return chain->count / (double)chain->size;
}

#endif
