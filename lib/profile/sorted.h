// Vectors kept in order.
#ifndef SPROF_PROFILE_SORTED_H
#define SPROF_PROFILE_SORTED_H

#include <libiberty/libiberty.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "support/memory.h"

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
    size_t high_ = (pass)->old_count, probe_ = (pass)->next;                                       \
    int side_ = 1;                                                                                 \
    while (side_ && (pass)->next < high_) {                                                        \
      __typeof__((vector)->items) item = &(vector)->items[probe_];                                 \
      side_ = (order);                                                                             \
      if (side_ > 0)                                                                               \
        high_ = probe_;                                                                            \
      else                                                                                         \
        (pass)->next = probe_ + 1;                                                                 \
      probe_ = ((pass)->next + high_) / 2;                                                         \
    }                                                                                              \
    if (side_)                                                                                     \
      sprof_push(vector, __VA_ARGS__);                                                             \
    &(vector)->items[(side_ ? (vector)->count : (pass)->next) - 1];                                \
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
