// What builds did with the lines of a profile's functions, as their block maps tell.
#ifndef SPROF_INSPECT_CHECK_DECISIONS_H
#define SPROF_INSPECT_CHECK_DECISIONS_H

#include "blockmap/blockmap.h"

enum sprof_decision_kind { SPROF_DECISION_INLINED, SPROF_DECISION_DONE, SPROF_DECISION_MISSED };

struct sprof_decision {
  uint64_t body;  // its id
  int32_t offset; // from the body's line
  enum sprof_decision_kind kind;
  const char *text; // the linkage name of what was inlined, or else a remark
};

// By body, offset, kind and text, without repeats.
struct sprof_decisions {
  struct sprof_decision *items;
  size_t count, capacity;
};

// Adds those about the bodies whose ids are keys of `wanted`. Their texts go into `pool`.
void sprof_decisions_add(struct sprof_decisions *decisions, const struct sprof_blockmap *map,
                         const struct sprof_table *wanted, struct sprof_pool *pool);

// A view of those about one body.
struct sprof_decisions sprof_decisions_about(const struct sprof_decisions *decisions,
                                             uint64_t body);

#endif
