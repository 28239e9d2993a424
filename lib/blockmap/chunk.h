// What the block map's writer and reader agree on.
#ifndef SPROF_BLOCKMAP_CHUNK_H
#define SPROF_BLOCKMAP_CHUNK_H

#include "blockmap.h"

// A chunk begins with the magic, the version, its kind, and the size of the rest in 4 bytes. Its
// payload is summed, so that damage shows before the payload is needed.
enum { CHUNK_MAGIC = 0x5053, CHUNK_VERSION = 2 };
enum { CHUNK_UNIT = 1, CHUNK_CODE, CHUNK_REMARKS, CHUNK_PACKED = 0x80 };

// Priors and weights are stored as logarithms.
enum { STEPS_PER_DOUBLING = 8, MAX_STEPS = 254, PRIOR_UNLIKELY = MAX_STEPS + 1 };

// Added to a record's size of addresses, if each label is a uleb step from the one before.
enum { HAS_LABEL_STEPS = 16 };

// Reads what follows the fragments in a record. `code` has its addresses already.
void sprof_blockmap_read_code(struct sprof_cursor *in, unsigned version,
                              struct sprof_blockmap_code *code);

#endif
