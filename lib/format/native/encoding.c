#include "encoding.h"

#include <libiberty/libiberty.h>
#include <stdlib.h>

#include "format/common/order.h"

struct places sprof_shape_places(const struct sprof_shape *shape) {
  struct places places = {0};
  sprof_reserve(&places, shape->blocks.count + shape->calls.count);
  sprof_foreach (block, &shape->blocks)
    sprof_push(&places, block->key);
  sprof_foreach (call, &shape->calls)
    sprof_push(&places, call->key);
  sprof_sort_unique(&places, key_order);
  return places;
}

uint64_t sprof_name_key(const char *name, size_t length) {
  return sprof_hash(name, length, 0);
}

uint64_t sprof_file_key(const char *path) {
  const char *file = lbasename(path);
  return sprof_name_key(file, strlen(file));
}
