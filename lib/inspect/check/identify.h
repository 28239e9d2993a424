// Which of a profile's programs a binary is a build of.
#ifndef SPROF_INSPECT_CHECK_IDENTIFY_H
#define SPROF_INSPECT_CHECK_IDENTIFY_H

#include "blockmap/blockmap.h"

struct sprof_programs {
  const struct sprof_program **items;
  size_t count, capacity;
};

// Appends those programs. Returns how many.
size_t sprof_identify_build(const struct sprof_blockmap *map, const char *path,
                            const struct sprof_profile *profile,
                            const struct sprof_table *symbols_by_id, struct sprof_programs *ret);

#endif
