// Binary search. The test is an expression, so that it is compiled into the loop.
#ifndef SPROF_SUPPORT_SEARCH_H
#define SPROF_SUPPORT_SEARCH_H

#include <stddef.h>

// The first `index` below `count` for which `is_before` is false, or else `count`. It must be true
// up to some index and false from there on. No branch of the search depends on it, since the
// processor could not predict one.
#define sprof_search(index, count, is_before)                                                      \
  ({                                                                                               \
    size_t first_ = 0;                                                                             \
    for (size_t left_ = (count); left_; left_ /= 2) {                                              \
      size_t index = first_ + left_ / 2;                                                           \
      first_ = (is_before) ? first_ + (left_ - left_ / 2) : first_;                                \
    }                                                                                              \
    first_;                                                                                        \
  })

// The same over a vector. `is_before` tests `*item`.
#define sprof_lower_bound(item, vector, is_before)                                                 \
  sprof_search(probe_, (vector)->count, ({                                                         \
                 __typeof__(&*(vector)->items) item = &(vector)->items[probe_];                    \
                 (is_before);                                                                      \
               }))

#endif
