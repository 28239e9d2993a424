// A priority queue of numbered things, in one array. Unlike libiberty's, it allocates nothing per
// item. The least key comes out first, and equal keys in the order in which they went in.
#ifndef SPROF_SUPPORT_HEAP_H
#define SPROF_SUPPORT_HEAP_H

#include <stdbool.h>
#include <stdint.h>

#include "memory.h"

struct sprof_heap_item {
  int64_t key;
  uint32_t arrival, value;
};

// All zeros is an empty heap. SPROF_AUTO frees it.
struct sprof_heap {
  struct sprof_heap_item *items;
  size_t count, capacity;
  uint32_t arrivals;
};

static inline bool sprof_heap_precedes(struct sprof_heap_item a, struct sprof_heap_item b) {
  return a.key != b.key ? a.key < b.key : a.arrival < b.arrival;
}

static inline void sprof_heap_push(struct sprof_heap *heap, int64_t key, uint32_t value) {
  struct sprof_heap_item item = {key, heap->arrivals++, value};
  sprof_reserve(heap, heap->count + 1);
  size_t hole = heap->count++;
  for (; hole && sprof_heap_precedes(item, heap->items[(hole - 1) / 2]); hole = (hole - 1) / 2)
    heap->items[hole] = heap->items[(hole - 1) / 2];
  heap->items[hole] = item;
}

// The heap must not be empty.
static inline struct sprof_heap_item sprof_heap_pop(struct sprof_heap *heap) {
  struct sprof_heap_item *items = heap->items, least = items[0], last = items[--heap->count];
  size_t hole = 0;
  for (size_t child = 1; child < heap->count; hole = child, child = 2 * hole + 1) {
    child += child + 1 < heap->count && sprof_heap_precedes(items[child + 1], items[child]);
    if (!sprof_heap_precedes(items[child], last))
      break;
    items[hole] = items[child];
  }
  items[hole] = last;
  return least;
}

#endif
