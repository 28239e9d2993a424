// Vectors whose items begin with a uint64_t address, and are sorted by it.
#ifndef SPROF_BINARY_ADDRESSES_H
#define SPROF_BINARY_ADDRESSES_H

#include <stdint.h>
#include <stdlib.h>

#include "support/memory.h"

static inline int by_address(const void *a, const void *b) {
  return SPROF_ORDER(*(const uint64_t *)a, *(const uint64_t *)b);
}

static inline size_t count_items_below(const void *items, size_t count, size_t size,
                                       uint64_t address) {
  // Without a branch that depends on the items, which the processor could not predict.
  size_t low = 0;
  for (; count > 1; count -= count / 2) {
    size_t middle = low + count / 2;
    low = *(const uint64_t *)((const char *)items + (middle - 1) * size) < address ? middle : low;
  }
  return low + (count && *(const uint64_t *)((const char *)items + low * size) < address);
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
