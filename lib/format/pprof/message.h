// A pprof file, unpacked and checked.
#ifndef SPROF_FORMAT_PPROF_MESSAGE_H
#define SPROF_FORMAT_PPROF_MESSAGE_H

#include "pprof.h"
#include "pprof.pb-c.h"

// A sample's innermost location.
struct sprof_pprof_leaf {
  const Pprof__Location *location;
  uint64_t count; // not 0
};

struct sprof_pprof {
  Pprof__Profile *message;
  struct sprof_pool *pool;
  SPROF_VECTOR(const char *) strings;
  struct sprof_table *mappings, *locations, *functions; // by id
  SPROF_VECTOR(struct sprof_pprof_leaf) leaves;
  struct sprof_period period;
};

// `measure` names the values to use; NULL picks those of the processor's time. Call
// sprof_pprof_deinit after a failure too.
struct sprof_error *sprof_pprof_init(struct sprof_pprof *file, const void *data, size_t size,
                                     const char *measure);
void sprof_pprof_deinit(struct sprof_pprof *file);

// "" if there is none.
const char *sprof_pprof_string(const struct sprof_pprof *file, uint64_t index);

// From one of the tables above; NULL if there is none.
const void *sprof_pprof_find(const struct sprof_table *table, uint64_t id);

// Fills an empty profile by the leaves' lines, for a file that has no addresses.
struct sprof_error *sprof_pprof_import(const struct sprof_pprof *file,
                                       struct sprof_profile *profile);

#endif
