// A hash table from byte strings to values of one size. Nothing is ever removed, keys and values
// never move, and entries are numbered in the order of insertion, so walks are reproducible.
#ifndef SPROF_SUPPORT_TABLE_H
#define SPROF_SUPPORT_TABLE_H

#include <stdbool.h>
#include <stddef.h>

struct sprof_table;

struct sprof_table *sprof_table_create(size_t value_size);

// Accepts NULL.
void sprof_table_destroy(struct sprof_table *table);

// The key's value, or NULL. A struct used as a key must have no padding.
void *sprof_table_find(const struct sprof_table *table, const void *key, size_t key_size);

// The key's value, zeroed if it is new. `added` may be NULL.
void *sprof_table_get(struct sprof_table *table, const void *key, size_t key_size, bool *added);

size_t sprof_table_count(const struct sprof_table *table);
void *sprof_table_value(const struct sprof_table *table, size_t index);

// The table's own copy of a value's key: 8-byte aligned, and followed by a NUL.
const void *sprof_table_key(const struct sprof_table *table, const void *value);

// The number of a value's entry.
size_t sprof_table_index(const void *value);

#endif
