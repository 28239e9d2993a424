// Vectors whose items begin with a uint64_t address, and are sorted by it.
#ifndef SPROF_BINARY_ADDRESSES_H
#define SPROF_BINARY_ADDRESSES_H

#include <stdlib.h>

#include "support/memory.h"
#include "support/search.h"

static inline int by_address(const void *a, const void *b) {
  return SPROF_ORDER(*(const uint64_t *)a, *(const uint64_t *)b);
}

// The index of the first item at or above `address`.
#define count_below(vector, address)                                                               \
  sprof_lower_bound(at_, vector, *(const uint64_t *)at_ < (address))

// The last item at or below `address`, or NULL.
#define last_up_to(vector, address)                                                                \
  ({                                                                                               \
    size_t after_ = sprof_lower_bound(at_, vector, *(const uint64_t *)at_ <= (address));           \
    after_ ? &(vector)->items[after_ - 1] : NULL;                                                  \
  })

// The last item at exactly `address`, or NULL.
#define item_at(vector, address)                                                                   \
  ({                                                                                               \
    __auto_type last_ = last_up_to(vector, address);                                               \
    last_ && (address) == *(const uint64_t *)last_ ? last_ : NULL;                                 \
  })

#endif
