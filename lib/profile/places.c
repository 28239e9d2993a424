#include "places.h"

#include "support/search.h"

static int by_key(const void *left, const void *right) {
  const struct sprof_place *a = left, *b = right;
  int order = sprof_key_compare(a->key, b->key);
  return order ? order : SPROF_ORDER(a->index, b->index);
}

void sprof_places_sort(struct sprof_places *places) {
  sprof_sort(places, by_key);
}

size_t sprof_places_search(const struct sprof_places *places, struct sprof_key key) {
  return sprof_lower_bound(place, places, sprof_key_compare(place->key, key) < 0);
}

struct sprof_places sprof_places_on_line(const struct sprof_places *places, int64_t line) {
  size_t first = sprof_lower_bound(place, places, place->key.line < line);
  size_t count = sprof_lower_bound(place, places, place->key.line <= line) - first;
  return (struct sprof_places){count ? places->items + first : NULL, count, 0};
}

struct sprof_places sprof_blocks_by_key(const struct sprof_shape *shape) {
  struct sprof_places blocks = {0};
  sprof_reserve(&blocks, shape->blocks.count);
  sprof_foreach (block, &shape->blocks)
    sprof_push(&blocks, {block->key, (uint32_t)(block - shape->blocks.items)});
  sprof_places_sort(&blocks);
  return blocks;
}
