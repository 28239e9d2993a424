// Vectors kept in order.
#ifndef SPROF_PROFILE_SORTED_H
#define SPROF_PROFILE_SORTED_H

#include <stdbool.h>
#include <string.h>

#include "sprof/memory.h"

// Sets `index` to where an item is or belongs, and tells whether it is there. `order` compares
// `*item` with the one sought. The end is tried first, since most input comes in order.
#define sorted_search(vector, index, order)                                                        \
  ({                                                                                               \
    size_t high_ = (vector)->count;                                                                \
    int side_ = 1;                                                                                 \
    (index) = 0;                                                                                   \
    for (size_t probe_ = high_ - 1; side_ && (index) < high_; probe_ = ((index) + high_) / 2) {    \
      __typeof__((vector)->items) item = &(vector)->items[probe_];                                 \
      side_ = (order);                                                                             \
      if (side_ > 0)                                                                               \
        high_ = probe_;                                                                            \
      else                                                                                         \
        (index) = probe_ + (side_ < 0);                                                            \
    }                                                                                              \
    !side_;                                                                                        \
  })

// A pointer to the item sought, which is first inserted with the given value if it is absent.
#define sorted_get(vector, order, ...)                                                             \
  ({                                                                                               \
    size_t index_;                                                                                 \
    if (!sorted_search(vector, index_, order)) {                                                   \
      sprof_reserve(vector, (vector)->count + 1);                                                  \
      memmove(&(vector)->items[index_ + 1], &(vector)->items[index_],                              \
              ((vector)->count++ - index_) * sizeof(__typeof__(*(vector)->items)));                \
      (vector)->items[index_] = __VA_ARGS__;                                                       \
    }                                                                                              \
    &(vector)->items[index_];                                                                      \
  })

#endif
