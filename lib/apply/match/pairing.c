#include "pairing.h"

#include <stdlib.h>

void sprof_placed_add(struct sprof_placed *placed, uint64_t count, bool is_placed) {
  placed->samples = sprof_add(placed->samples, is_placed ? count : 0);
  placed->of_samples = sprof_add(placed->of_samples, count);
  placed->records += is_placed;
  placed->of_records++;
}

void sprof_pairing_deinit(struct sprof_pairing *pairing) {
  free(pairing->origins);
  free(pairing->is_placed);
  free(pairing->new_calls);
  free(pairing->new_sites);
  free(pairing->is_open);
  free(pairing->first_alike);
  free(pairing->callees.items);
  free(pairing->old_calls.items);
  free(pairing->shifts.items);
  free(pairing->lines.items);
  free(pairing->calls.items);
}

static int by_key(const void *left, const void *right) {
  const struct sprof_place *a = left, *b = right;
  int order = sprof_key_compare(a->key, b->key);
  return order ? order : SPROF_ORDER(a->index, b->index);
}

void sprof_places_sort(struct sprof_places *places) {
  sprof_sort(places, by_key);
}

size_t sprof_places_search(const struct sprof_places *places, struct sprof_key key) {
  size_t low = 0, high = places->count;
  while (low < high) {
    size_t middle = (low + high) / 2;
    if (sprof_key_compare(places->items[middle].key, key) < 0)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static size_t first_from_line(const struct sprof_places *places, int64_t line) {
  if (line < INT32_MIN || line > INT32_MAX)
    return line < 0 ? 0 : places->count;
  return sprof_places_search(places, (struct sprof_key){(int32_t)line, 0, 0});
}

struct sprof_places sprof_places_on_line(const struct sprof_places *places, int64_t line) {
  size_t first = first_from_line(places, line), count = first_from_line(places, line + 1) - first;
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

static bool is_straight(const struct sprof_shape *shape) {
  for (size_t i = 1; i < shape->edges.count; i++)
    if (shape->edges.items[i].from == shape->edges.items[i - 1].from)
      return false;
  return true;
}

bool sprof_pairing_is_straight(const struct sprof_pairing *pairing) {
  return pairing->old->shape && is_straight(pairing->old->shape) &&
         is_straight(pairing->local->shape);
}

uint32_t *sprof_first_alike_calls(const struct sprof_shape *shape) {
  uint32_t *firsts = SPROF_NEW(uint32_t, shape->calls.count);
  SPROF_AUTO struct sprof_shape_calls calls = sprof_shape_calls_by_site(shape);
  for (size_t i = 0, first = 0; i < calls.count; i++) {
    first = sprof_site_compare(calls.items[first], calls.items[i]) ? i : first;
    firsts[calls.items[i] - shape->calls.items] =
        (uint32_t)(calls.items[first] - shape->calls.items);
  }
  return firsts;
}

int64_t sprof_pairing_line(const struct sprof_pairing *pairing, int32_t line) {
  size_t low = 0, high = pairing->shifts.count;
  while (high - low > 1) {
    size_t middle = (low + high) / 2;
    *(pairing->shifts.items[middle].line <= line ? &low : &high) = middle;
  }
  return (int64_t)line + (high ? pairing->shifts.items[low].by : 0);
}
