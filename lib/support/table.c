// Open addressing. A slot holds its entry's hash, so neither a miss nor growth touches an entry;
// with libiberty's table, which has to, merging profiles spent most of its time here.
#include "table.h"

#include <libiberty/libiberty.h>
#include <libiberty/objalloc.h>
#include <stdlib.h>

#include "bytes.h"

// The value follows, and the key follows that.
struct entry {
  size_t key_size, index;
};

struct slot {
  struct entry *entry; // NULL if free
  uint64_t hash;
};

struct sprof_table {
  struct slot *slots;
  size_t size; // a power of two; a quarter of the slots stay free
  struct objalloc *arena;
  size_t value_size;
  SPROF_VECTOR(struct entry *) entries;
};

enum { FIRST_SIZE = 16 };

struct sprof_table *sprof_table_create(size_t value_size) {
  struct sprof_table *table = SPROF_NEW(struct sprof_table, 1);
  table->size = FIRST_SIZE;
  table->slots = SPROF_NEW(struct slot, FIRST_SIZE);
  table->arena = objalloc_create();
  if (!table->arena)
    xmalloc_failed(0);
  table->value_size = (value_size + 7) & ~(size_t)7;
  return table;
}

void sprof_table_destroy(struct sprof_table *table) {
  if (!table)
    return;
  free(table->slots);
  objalloc_free(table->arena);
  free(table->entries.items);
  free(table);
}

// The key's slot, or the free one where it belongs.
static struct slot *slot_for(const struct sprof_table *table, uint64_t hash, const void *key,
                             size_t key_size) {
  for (size_t i = hash;; i++) {
    struct slot *slot = &table->slots[i & (table->size - 1)];
    if (!slot->entry || (slot->hash == hash && slot->entry->key_size == key_size &&
                         !memcmp(sprof_table_key(table, slot->entry + 1), key, key_size)))
      return slot;
  }
}

static void grow(struct sprof_table *table) {
  SPROF_AUTO struct slot *old = table->slots;
  size_t old_size = table->size;
  table->size *= 2;
  table->slots = SPROF_NEW(struct slot, table->size);
  for (const struct slot *slot = old; slot < old + old_size; slot++) {
    size_t i = slot->hash;
    while (slot->entry && table->slots[i & (table->size - 1)].entry)
      i++;
    if (slot->entry)
      table->slots[i & (table->size - 1)] = *slot;
  }
}

void *sprof_table_find(const struct sprof_table *table, const void *key, size_t key_size) {
  struct entry *entry = slot_for(table, sprof_hash(key, key_size, 0), key, key_size)->entry;
  return entry ? entry + 1 : NULL;
}

void *sprof_table_get(struct sprof_table *table, const void *key, size_t key_size, bool *added) {
  uint64_t hash = sprof_hash(key, key_size, 0);
  struct slot *slot = slot_for(table, hash, key, key_size);
  if (added)
    *added = !slot->entry;
  if (slot->entry)
    return slot->entry + 1;

  size_t size = sizeof(struct entry) + table->value_size + key_size + 1;
  struct entry *entry = objalloc_alloc(table->arena, size);
  if (!entry)
    xmalloc_failed(size);
  *entry = (struct entry){key_size, table->entries.count};
  char *value = memset(entry + 1, 0, size - sizeof *entry);
  memcpy(value + table->value_size, key, key_size);
  sprof_push(&table->entries, entry);
  *slot = (struct slot){entry, hash};
  if (table->entries.count > table->size / 4 * 3)
    grow(table);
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
