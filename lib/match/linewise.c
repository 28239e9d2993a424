// Turns counts by line and column into evidence for blocks.
#include <stdlib.h>

#include "mapping.h"

static bool is_nearer(uint32_t column, uint32_t a, uint32_t b) {
  return llabs((int64_t)a - column) < llabs((int64_t)b - column);
}

// Of the line's calls to that callee, the one nearest to the column; else an indirect one.
uint32_t sprof_linewise_call(const struct sprof_mapping *mapping, struct sprof_names *names,
                             struct sprof_key site, const struct sprof_symbol *callee) {
  const struct sprof_place *best[2] = {NULL, NULL};
  struct sprof_places calls =
      sprof_places_on_line(&mapping->calls, sprof_mapping_line(mapping, site.line));
  sprof_foreach (place, &calls) {
    const char *name = mapping->local->shape->calls.items[place->index].callee;
    const struct sprof_place **slot = &best[!*name];
    if ((!*slot || is_nearer(site.column, place->key.column, (*slot)->key.column)) &&
        (!*name || sprof_names_agree(names, callee, name)))
      *slot = place;
  }
  return best[0] ? best[0]->index : best[1] ? best[1]->index : SPROF_NOWHERE;
}

struct reading {
  uint64_t count;
  bool is_known;
};

static void observe(struct reading *reading, uint64_t count) {
  reading->count = count > reading->count ? count : reading->count;
  reading->is_known = true;
}

void sprof_linewise_place(const struct sprof_mapping *mapping, struct sprof_names *names,
                          const struct sprof_instance *from, struct sprof_instance *into) {
  (void)names;
  const struct sprof_shape *shape = mapping->local->shape;
  SPROF_AUTO struct reading *readings = SPROF_NEW(struct reading, shape->blocks.count);
  if (from->head)
    observe(&readings[0], from->head);
  sprof_foreach (record, &from->records) {
    struct sprof_places code =
        sprof_places_on_line(&mapping->lines, sprof_mapping_line(mapping, record->key.line));
    if (code.count == 1)
      observe(&readings[code.items[0].index], record->count);
  }
  for (size_t block = 0; block < shape->blocks.count; block++)
    if (readings[block].is_known)
      sprof_instance_record(into, shape->blocks.items[block].key)->count = readings[block].count;
}

struct sprof_placed sprof_linewise_placed(const struct sprof_mapping *mapping,
                                          const struct sprof_instance *sum) {
  struct sprof_placed placed = {0};
  sprof_foreach (record, &sum->records)
    sprof_placed_add(
        &placed, record->count,
        sprof_places_on_line(&mapping->lines, sprof_mapping_line(mapping, record->key.line)).count);
  return placed;
}
