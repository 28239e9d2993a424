// Vectors whose items begin with a uint64_t address, and are sorted by it.
#ifndef SPROF_SYMBOLIZE_ADDRESSES_H
#define SPROF_SYMBOLIZE_ADDRESSES_H

#include <stdint.h>
#include <stdlib.h>

#include "sprof/memory.h"

static inline int by_address(const void *a, const void *b) {
  return SPROF_ORDER(*(const uint64_t *)a, *(const uint64_t *)b);
}

static inline size_t count_items_below(const void *items, size_t count, size_t size,
                                       uint64_t address) {
  size_t low = 0;
  while (low < count) {
    size_t middle = low + (count - low) / 2;
    if (*(const uint64_t *)((const char *)items + middle * size) < address)
      low = middle + 1;
    else
      count = middle;
  }
  return low;
}

// The index of the first item at or above `address`.
#define count_below(vector, address)                                                               \
  count_items_below((vector)->items, (vector)->count, sizeof *(vector)->items, (address))

// The last item at or below `address`, or NULL.
#define last_up_to(vector, address)                                                                \
  ({                                                                                               \
    size_t after_ = count_below((vector), (address) + 1);                                          \
    after_ ? &(vector)->items[after_ - 1] : NULL;                                                  \
  })

#endif
