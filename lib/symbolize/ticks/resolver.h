// Where calls lead, and which functions can be reached in other ways, from the files alone.
#ifndef SPROF_SYMBOLIZE_TICKS_RESOLVER_H
#define SPROF_SYMBOLIZE_TICKS_RESOLVER_H

#include "symbolize/dso.h"

struct sprof_callee {
  struct sprof_dso *dso; // NULL if it is in no DSO that can be mapped
  uint64_t address;
};

struct sprof_resolver;

// `dsos` must outlive the result.
struct sprof_resolver *sprof_resolver_create(struct sprof_dsos *dsos);
void sprof_resolver_destroy(struct sprof_resolver *resolver);

// Follows a call in `dso`, also through the procedure linkage table or the global offset table.
// False if it goes through any other pointer.
bool sprof_resolver_follow(struct sprof_resolver *resolver, struct sprof_dso *dso,
                           const struct sprof_instruction *call, struct sprof_callee *ret);

// Whether the function is exported or its address is taken, so that more than direct calls may
// enter it. The first question about a DSO reads all of its code and data.
bool sprof_resolver_is_referenced(struct sprof_resolver *resolver, struct sprof_callee function);

// Makes the answer to that question true.
void sprof_resolver_add_reference(struct sprof_resolver *resolver, struct sprof_callee function);

#endif
