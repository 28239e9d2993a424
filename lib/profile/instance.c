#include <stdlib.h>

#include "sorted.h"
#include "sprof/profile.h"

uint64_t sprof_scale(uint64_t count, struct sprof_ratio ratio) {
  if (ratio.numerator == ratio.denominator)
    return count;
  unsigned __int128 scaled =
      ((unsigned __int128)count * ratio.numerator + ratio.denominator / 2) / ratio.denominator;
  return scaled > UINT64_MAX ? UINT64_MAX : (uint64_t)scaled;
}

struct sprof_instance *sprof_instance_create(const struct sprof_symbol *symbol) {
  struct sprof_instance *instance = SPROF_NEW(struct sprof_instance, 1);
  instance->symbol = symbol;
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

int sprof_note_compare(const struct sprof_note *a, const struct sprof_note *b) {
  return a->kind != b->kind ? SPROF_ORDER(a->kind, b->kind) : SPROF_ORDER(a->value, b->value);
}

void sprof_record_add_note(struct sprof_record *record, struct sprof_note note) {
  struct sprof_note *sum = sorted_get(&record->notes, sprof_note_compare(item, &note),
                                      (struct sprof_note){note.kind, note.value, 0});
  sum->count = sprof_add(sum->count, note.count);
}

static const struct sprof_symbol *in_pool(struct sprof_pool *pool,
                                          const struct sprof_symbol *symbol) {
  return pool ? sprof_pool_symbol(pool, symbol) : symbol;
}

static void add_record(struct sprof_record *into, const struct sprof_record *from,
                       struct sprof_ratio weight, struct sprof_pool *pool) {
  into->count = sprof_add(into->count, sprof_scale(from->count, weight));
  into->doubt = sprof_add(into->doubt, sprof_scale(from->doubt, weight));
  sprof_foreach (target, &from->targets)
    sprof_record_add_target(into, in_pool(pool, target->callee),
                            sprof_scale(target->count, weight));
  sprof_foreach (note, &from->notes)
    sprof_record_add_note(
        into, (struct sprof_note){note->kind, note->value, sprof_scale(note->count, weight)});
}

void sprof_instance_add(struct sprof_instance *into, const struct sprof_instance *from,
                        struct sprof_ratio weight, struct sprof_pool *pool) {
  into->flags |= from->flags;
  into->llvm_attributes |= from->llvm_attributes;
  into->head = sprof_add(into->head, sprof_scale(from->head, weight));
  into->total = sprof_add(into->total, sprof_scale(from->total, weight));
  sprof_reserve(&into->records, from->records.count);
  sprof_foreach (record, &from->records)
    add_record(sprof_instance_record(into, record->key), record, weight, pool);
  sprof_foreach (child, &from->children)
    sprof_instance_add(sprof_instance_child(into, (*child)->site, in_pool(pool, (*child)->symbol)),
                       *child, weight, pool);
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
