// Vectors kept in order.
#ifndef SPROF_PROFILE_SORTED_H
#define SPROF_PROFILE_SORTED_H

#include <libiberty/libiberty.h>
#include <stdlib.h>
#include <string.h>

#include "support/memory.h"
#include "support/search.h"

// `order` compares `*item` with the one sought.
#define sorted_order(vector, index, order)                                                         \
  ({                                                                                               \
    __typeof__((vector)->items) item = &(vector)->items[index];                                    \
    (order);                                                                                       \
  })

// Sets `index` to where an item is or belongs, from `first` to `end`, and tells whether it is
// there. `likely` is tried before any search.
#define sorted_search_from(vector, first, end, likely, index, order)                               \
  ({                                                                                               \
    size_t low_ = (first), high_ = (end), likely_ = (likely);                                      \
    int side_ = low_ < high_ ? sorted_order(vector, likely_, order) : 1;                           \
    low_ = side_ > 0 ? low_ : likely_ + (side_ < 0);                                               \
    high_ = side_ > 0 && low_ < high_ ? likely_ : high_;                                           \
    if (side_ && low_ < high_) {                                                                   \
      low_ += sprof_search(i_, high_ - low_, sorted_order(vector, low_ + i_, order) < 0);          \
      side_ = low_ < high_ ? sorted_order(vector, low_, order) : 1;                                \
    }                                                                                              \
    (index) = low_;                                                                                \
    !side_;                                                                                        \
  })

// The last item is the likely one, since most input comes in order.
#define sorted_search(vector, index, order)                                                        \
  sorted_search_from(vector, 0, (vector)->count, (vector)->count - 1, index, order)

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

// A pass finds or inserts many items, which are sought in order. New ones wait at the end of the
// vector until the pass ends, so that no item moves more than once.
struct pass {
  size_t old_count;
  size_t next; // the first old item that may still be sought
};

#define sorted_begin(vector, sought)                                                               \
  (sprof_reserve(vector, sought), (struct pass){(vector)->count, 0})

// As sorted_get. The next old item is tried first, since most sums have the keys of their parts.
#define sorted_next(vector, pass, order, ...)                                                      \
  ({                                                                                               \
    size_t index_;                                                                                 \
    bool found_ =                                                                                  \
        sorted_search_from(vector, (pass)->next, (pass)->old_count, (pass)->next, index_, order);  \
    (pass)->next = index_ + found_;                                                                \
    if (!found_)                                                                                   \
      sprof_push(vector, __VA_ARGS__);                                                             \
    &(vector)->items[found_ ? index_ : (vector)->count - 1];                                       \
  })

// Merges the new items in, from the back. `order` compares `*a` with `*b`.
#define sorted_end(vector, pass, order)                                                            \
  do {                                                                                             \
    size_t old_ = (pass)->old_count, new_ = (vector)->count - old_;                                \
    if (!old_ || !new_)                                                                            \
      break;                                                                                       \
    __typeof__((vector)->items) all_ = (vector)->items;                                            \
    __typeof__(all_) added_ = xmemdup(all_ + old_, new_ * sizeof *all_, new_ * sizeof *all_);      \
    while (new_) {                                                                                 \
      __typeof__(all_) a = &all_[old_ ? old_ - 1 : 0], b = &added_[new_ - 1];                      \
      bool old_is_last_ = old_ && (order) > 0;                                                     \
      all_[old_ + new_ - 1] = old_is_last_ ? *a : *b;                                              \
      old_ -= old_is_last_;                                                                        \
      new_ -= !old_is_last_;                                                                       \
    }                                                                                              \
    free(added_);                                                                                  \
  } while (0)

#endif
