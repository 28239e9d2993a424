// Where one line and column holds whole loops, as a macro's does, its record's notes count their
// rounds. This gives those counts to blocks.
#ifndef SPROF_APPLY_MATCH_LEVELS_H
#define SPROF_APPLY_MATCH_LEVELS_H

#include "flow/loops.h"
#include "pairing.h"

struct sprof_level_count {
  uint32_t block;
  uint64_t runs;
  enum { SPROF_LEVEL_ROUNDS, SPROF_LEVEL_ENTRIES, SPROF_LEVEL_RETURNS } kind;
};

// Starts with a shape, a name and a budget, and zeros otherwise.
struct sprof_levels {
  const struct sprof_shape *shape;
  const char *name; // of the function
  int64_t budget;   // of blocks and calls to visit: a macro may have thousands, and as many records
  SPROF_VECTOR(struct sprof_level_count) counts; // the result
  struct sprof_nesting *nesting;                 // found when first needed
  const struct sprof_record **records; // by block: the record at whose position it was last seen
};

void sprof_levels_deinit(struct sprof_levels *levels);

// `blocks` are those at the record's position.
void sprof_levels_read(struct sprof_levels *levels, struct sprof_places blocks,
                       const struct sprof_record *record);

// Whether the position's counts were read, perhaps from a record with another discriminator.
bool sprof_levels_cover(const struct sprof_levels *levels, struct sprof_places blocks,
                        struct sprof_key key);

#endif
