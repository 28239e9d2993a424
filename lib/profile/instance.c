#include <libiberty/libiberty.h>
#include <stdlib.h>

#include "profile.h"
#include "sorted.h"

struct sprof_instance *sprof_instance_create(const struct sprof_symbol *symbol) {
  // Unlike calloc, malloc reuses the block that was freed last, which is still in the cache.
  struct sprof_instance *instance = xmalloc(sizeof *instance);
  *instance = (struct sprof_instance){.symbol = symbol};
  return instance;
}

void sprof_instance_destroy(struct sprof_instance *instance) {
  if (!instance)
    return;
  sprof_foreach (record, &instance->records) {
    free(record->targets.items);
    free(record->notes.items);
  }
  sprof_foreach (child, &instance->children)
    sprof_instance_destroy(*child);
  free(instance->records.items);
  free(instance->children.items);
  free(instance);
}

static int child_order(const struct sprof_instance *child, struct sprof_key site,
                       const struct sprof_symbol *symbol) {
  int order = sprof_key_compare(child->site, site);
  return order ? order : sprof_symbol_compare(child->symbol, symbol);
}

int sprof_child_compare(const struct sprof_instance *a, const struct sprof_instance *b) {
  return child_order(a, b->site, b->symbol);
}

struct sprof_record *sprof_instance_find(const struct sprof_instance *instance,
                                         struct sprof_key key) {
  size_t index;
  bool found = sorted_search(&instance->records, index, sprof_key_compare(item->key, key));
  return found ? &instance->records.items[index] : NULL;
}

struct sprof_instance *sprof_instance_find_child(const struct sprof_instance *instance,
                                                 struct sprof_key site,
                                                 const struct sprof_symbol *symbol) {
  size_t index;
  bool found = sorted_search(&instance->children, index, child_order(*item, site, symbol));
  return found ? instance->children.items[index] : NULL;
}

struct sprof_record *sprof_instance_record(struct sprof_instance *instance, struct sprof_key key) {
  return sorted_get(&instance->records, sprof_key_compare(item->key, key),
                    (struct sprof_record){.key = key});
}

struct sprof_instance *sprof_instance_child(struct sprof_instance *instance, struct sprof_key site,
                                            const struct sprof_symbol *symbol) {
  struct sprof_instance *child = *sorted_get(&instance->children, child_order(*item, site, symbol),
                                             sprof_instance_create(symbol));
  child->site = site;
  return child;
}

void sprof_record_add_target(struct sprof_record *record, const struct sprof_symbol *callee,
                             uint64_t count) {
  struct sprof_target *target =
      sorted_get(&record->targets, sprof_symbol_compare(item->callee, callee),
                 (struct sprof_target){callee, 0});
  target->count = sprof_add(target->count, count);
}

void sprof_record_add_note(struct sprof_record *record, struct sprof_note note) {
  struct sprof_note *sum = sorted_get(&record->notes, sprof_note_compare(item, &note),
                                      (struct sprof_note){note.kind, note.value, 0});
  sum->count = sprof_add(sum->count, note.count);
}

uint64_t sprof_instance_samples(const struct sprof_instance *instance) {
  uint64_t samples = 0;
  sprof_foreach (record, &instance->records)
    samples = sprof_add(samples, record->count);
  return samples;
}

uint64_t sprof_instance_parts(const struct sprof_instance *instance) {
  uint64_t sum = sprof_instance_samples(instance);
  sprof_foreach (child, &instance->children)
    sum = sprof_add(sum, (*child)->total);
  return sum;
}

uint64_t sprof_instance_sum(struct sprof_instance *instance) {
  sprof_foreach (child, &instance->children)
    sprof_instance_sum(*child);
  return instance->total = sprof_instance_parts(instance);
}

uint64_t sprof_instance_entries(const struct sprof_instance *instance) {
  if (instance->head || instance->symbol->shape)
    return instance->head;
  const struct sprof_record *first = instance->records.count ? instance->records.items : NULL;
  uint64_t inlined = 0;
  sprof_foreach (child, &instance->children) {
    if (sprof_key_compare((*child)->site, instance->children.items[0]->site) ||
        (first && sprof_key_compare((*child)->site, first->key) >= 0))
      break;
    inlined = sprof_add(inlined, sprof_instance_entries(*child));
  }
  return inlined || !first ? inlined : first->count;
}
