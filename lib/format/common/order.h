// The model's orders, in the form that sorting takes.
#ifndef SPROF_FORMAT_COMMON_ORDER_H
#define SPROF_FORMAT_COMMON_ORDER_H

#include "profile/profile.h"

static inline int symbol_order(const void *a, const void *b) {
  return sprof_symbol_compare(*(const struct sprof_symbol *const *)a,
                              *(const struct sprof_symbol *const *)b);
}

// Of keys, and of records, which begin with theirs.
static inline int key_order(const void *a, const void *b) {
  return sprof_key_compare(*(const struct sprof_key *)a, *(const struct sprof_key *)b);
}

static inline int target_order(const void *a, const void *b) {
  return sprof_symbol_compare(((const struct sprof_target *)a)->callee,
                              ((const struct sprof_target *)b)->callee);
}

static inline int child_order(const void *a, const void *b) {
  return sprof_child_compare(*(struct sprof_instance *const *)a,
                             *(struct sprof_instance *const *)b);
}

_Static_assert(offsetof(struct sprof_record, key) == 0, "key_order sorts records");

#endif
