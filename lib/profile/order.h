// The order in which functions should lie in memory.
#ifndef SPROF_PROFILE_ORDER_H
#define SPROF_PROFILE_ORDER_H

#include "profile.h"

struct sprof_ordered {
  const char *name;
  bool is_outline; // it ran as such; otherwise it follows the function that it ran in most
};

struct sprof_order {
  struct sprof_ordered *items;
  size_t count, capacity;
};

// Of the functions that ran, but for those whose names are hashes. The caller frees it.
struct sprof_order sprof_order_functions(const struct sprof_profile *profile);

#endif
