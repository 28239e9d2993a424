#include "mapping.h"

#include <stdlib.h>

void sprof_placed_add(struct sprof_placed *placed, uint64_t count, bool is_placed) {
  placed->samples = sprof_add(placed->samples, is_placed ? count : 0);
  placed->of_samples = sprof_add(placed->of_samples, count);
  placed->records += is_placed;
  placed->of_records++;
}

void sprof_mapping_deinit(struct sprof_mapping *mapping) {
  free(mapping->origins);
  free(mapping->is_placed);
  free(mapping->new_calls);
  free(mapping->old_calls.items);
  free(mapping->shifts.items);
  free(mapping->lines.items);
  free(mapping->calls.items);
}

static int by_key(const void *left, const void *right) {
  const struct sprof_place *a = left, *b = right;
  int order = sprof_key_compare(a->key, b->key);
  return order ? order : SPROF_ORDER(a->index, b->index);
}

void sprof_places_sort(struct sprof_places *places) {
  sprof_sort(places, by_key);
}

static size_t first_from_line(const struct sprof_places *places, int64_t line) {
  size_t low = 0, high = places->count;
  while (low < high) {
    size_t middle = (low + high) / 2;
    if (places->items[middle].key.line < line)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

struct sprof_places sprof_places_on_line(const struct sprof_places *places, int64_t line) {
  size_t first = first_from_line(places, line), count = first_from_line(places, line + 1) - first;
  return (struct sprof_places){count ? places->items + first : NULL, count, 0};
}

static bool is_straight(const struct sprof_shape *shape) {
  for (size_t i = 1; i < shape->edges.count; i++)
    if (shape->edges.items[i].from == shape->edges.items[i - 1].from)
      return false;
  return true;
}

bool sprof_mapping_is_straight(const struct sprof_mapping *mapping) {
  return mapping->old->shape && is_straight(mapping->old->shape) &&
         is_straight(mapping->local->shape);
}

void sprof_mapping_index_calls(struct sprof_mapping *mapping) {
  sprof_foreach (call, &mapping->local->shape->calls)
    sprof_push(&mapping->calls,
               {{call->key.line, 0, call->key.column}, (uint32_t)mapping->calls.count});
  sprof_places_sort(&mapping->calls);
}

uint32_t sprof_mapping_first_alike(const struct sprof_mapping *mapping, uint32_t call) {
  const struct sprof_shape_call *calls = mapping->local->shape->calls.items;
  struct sprof_places on_line = sprof_places_on_line(&mapping->calls, calls[call].key.line);
  sprof_foreach (place, &on_line)
    if (place->key.column == calls[call].key.column &&
        !strcmp(calls[place->index].callee, calls[call].callee))
      return place->index;
  return call;
}

int64_t sprof_mapping_line(const struct sprof_mapping *mapping, int32_t line) {
  size_t low = 0, high = mapping->shifts.count;
  while (high - low > 1) {
    size_t middle = (low + high) / 2;
    *(mapping->shifts.items[middle].line <= line ? &low : &high) = middle;
  }
  return (int64_t)line + (high ? mapping->shifts.items[low].by : 0);
}
