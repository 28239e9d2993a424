#include "sprof/table.h"

#include <libiberty/hashtab.h>
#include <libiberty/libiberty.h>
#include <libiberty/objalloc.h>
#include <stdlib.h>

#include "sprof/bytes.h"

// The value follows, and the key follows that.
struct entry {
  const void *key;
  size_t key_size;
  hashval_t hash;
  uint32_t index;
};

struct sprof_table {
  htab_t slots;
  struct objalloc *arena;
  size_t value_size;
  SPROF_VECTOR(struct entry *) entries;
};

static hashval_t entry_hash(const void *entry) {
  return ((const struct entry *)entry)->hash;
}

static int entry_equal(const void *left, const void *right) {
  const struct entry *a = left, *b = right;
  return a->hash == b->hash && a->key_size == b->key_size && !memcmp(a->key, b->key, a->key_size);
}

static struct entry probe_for(const void *key, size_t key_size) {
  return (struct entry){key, key_size, (hashval_t)sprof_hash(key, key_size, 0), 0};
}

struct sprof_table *sprof_table_create(size_t value_size) {
  struct sprof_table *table = SPROF_NEW(struct sprof_table, 1);
  table->slots = htab_create_alloc(0, entry_hash, entry_equal, NULL, xcalloc, free);
  table->arena = objalloc_create();
  if (!table->arena)
    xmalloc_failed(0);
  table->value_size = (value_size + 7) & ~(size_t)7;
  return table;
}

void sprof_table_destroy(struct sprof_table *table) {
  if (!table)
    return;
  htab_delete(table->slots);
  objalloc_free(table->arena);
  free(table->entries.items);
  free(table);
}

void *sprof_table_find(const struct sprof_table *table, const void *key, size_t key_size) {
  struct entry probe = probe_for(key, key_size);
  struct entry *entry = htab_find_with_hash(table->slots, &probe, probe.hash);
  return entry ? entry + 1 : NULL;
}

void *sprof_table_get(struct sprof_table *table, const void *key, size_t key_size, bool *added) {
  struct entry probe = probe_for(key, key_size);
  void **slot = htab_find_slot_with_hash(table->slots, &probe, probe.hash, INSERT);
  if (added)
    *added = !*slot;
  if (*slot)
    return (struct entry *)*slot + 1;

  size_t size = sizeof probe + table->value_size + key_size + 1;
  struct entry *entry = objalloc_alloc(table->arena, size);
  if (!entry)
    xmalloc_failed(size);
  char *value = memset(entry + 1, 0, table->value_size + key_size + 1);
  *entry = probe;
  entry->key = memcpy(value + table->value_size, key, key_size);
  entry->index = (uint32_t)table->entries.count;
  sprof_push(&table->entries, entry);
  *slot = entry;
  return value;
}

size_t sprof_table_count(const struct sprof_table *table) {
  return table->entries.count;
}

void *sprof_table_value(const struct sprof_table *table, size_t index) {
  return table->entries.items[index] + 1;
}

const void *sprof_table_key(const struct sprof_table *table, const void *value) {
  return (const char *)value + table->value_size;
}

size_t sprof_table_index(const void *value) {
  return ((const struct entry *)value - 1)->index;
}
