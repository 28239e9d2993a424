// Indexes by key over the blocks, calls or lines of a shape.
#ifndef SPROF_PROFILE_PLACES_H
#define SPROF_PROFILE_PLACES_H

#include "symbol.h"

struct sprof_place {
  struct sprof_key key;
  uint32_t index; // in the shape's list
};

struct sprof_places {
  struct sprof_place *items;
  size_t count, capacity;
};

// Sorts by key, then index.
void sprof_places_sort(struct sprof_places *places);

// The places whose line is `line`, as a view.
struct sprof_places sprof_places_on_line(const struct sprof_places *places, int64_t line);

// The index of the first place whose key is not less than `key`, or their number.
size_t sprof_places_search(const struct sprof_places *places, struct sprof_key key);

// Records that are added in this order need not move. The caller frees the result.
struct sprof_places sprof_blocks_by_key(const struct sprof_shape *shape);

#endif
