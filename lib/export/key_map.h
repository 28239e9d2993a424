// Where a stock compiler looks for each count of one instance.
//
// Compilers number the pieces of a line in order, from 0, but differ on what the pieces are. So a
// compiler gets its own discriminators back, and anybody else's by their rank within the line.
#ifndef SPROF_EXPORT_KEY_MAP_H
#define SPROF_EXPORT_KEY_MAP_H

#include "project.h"

struct key_map_entry {
  struct sprof_key source; // of the record or call
  struct sprof_key key;    // the consumer's
  uint64_t order;          // within the line; entries that agree in it are one piece
  uint64_t count;
  size_t record; // the index of the piece's, if the entry has a count
  bool has_source, has_count;
};

struct key_map {
  struct key_map_entry *items; // by source
  size_t count, capacity;
  uint64_t head;  // the instance's entries, or 0
  uint64_t total; // of the records
};

// Whether the consumer made the keys of this symbol's records.
bool sprof_keys_are_own(const struct sprof_symbol *symbol, enum consumer consumer);

// Fills the empty `map`, and appends a record to `into` for each piece that has a count.
// `llvm_flags` are the profile's.
void sprof_key_map_fill(struct key_map *map, const struct sprof_instance *instance,
                        enum consumer consumer, uint64_t llvm_flags, struct sprof_instance *into);

// The entry of one of the instance's records or call sites.
struct key_map_entry sprof_key_map_get(const struct key_map *map, struct sprof_key source);

#endif
