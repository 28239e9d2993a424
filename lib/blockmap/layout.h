// What the block map's writer, reader and counter share.
#ifndef SPROF_BLOCKMAP_LAYOUT_H
#define SPROF_BLOCKMAP_LAYOUT_H

#include "blockmap.h"

// A chunk begins with the magic, the version, its kind, and the size of the rest in 4 bytes. Its
// payload is summed, so that damage shows before the payload is needed.
enum { CHUNK_MAGIC = 0x5053, CHUNK_VERSION = 1, CHUNK_UNIT = 1, CHUNK_CODE = 2 };

// Priors and weights are stored as logarithms.
enum { STEPS_PER_DOUBLING = 8, MAX_STEPS = 254, PRIOR_UNLIKELY = MAX_STEPS + 1 };

struct fragment {
  uint64_t begin, end;
  struct sprof_cursor offsets; // of its labels
  size_t code;                 // index in the map
  bool is_first;
};

struct code {
  size_t first_fragment, fragment_count;
  uint64_t root; // id of the body that it was compiled from
  struct sprof_cursor payload;
  bool is_hidden; // by another record at its address
};

struct stored_body {
  struct sprof_cursor data;
  bool split;
};

struct sprof_blockmap {
  struct sprof_pool *pool;
  SPROF_VECTOR(struct sprof_unit) unit_names;
  SPROF_VECTOR(struct sprof_blockmap_unit) units;
  SPROF_VECTOR(struct code) codes;
  SPROF_VECTOR(struct fragment) fragments;
  SPROF_VECTOR(const struct fragment *) by_address;
  struct sprof_table *bodies; // id to struct stored_body
  struct sprof_catalog *catalog;
};

// False if the payload contradicts itself. The caller deinitializes *ret either way.
bool sprof_blockmap_decode(const struct code *code, size_t label_count,
                           struct sprof_blockmap_code *ret);

// Gives functions that were folded into an identical one their share of its counts.
void sprof_blockmap_unfold(const struct sprof_blockmap *map, struct sprof_profile *profile);

// The instance must be complete.
void sprof_blockmap_share_merged_calls(struct sprof_instance *instance);

#endif
