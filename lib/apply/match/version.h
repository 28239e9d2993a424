// A shape, indexed for comparison with another version of it.
#ifndef SPROF_APPLY_MATCH_VERSION_H
#define SPROF_APPLY_MATCH_VERSION_H

#include "names.h"

#define SPROF_NOWHERE UINT32_MAX

// What two blocks have in common, from the most telling to the least.
enum sprof_tier {
  SPROF_TIER_CONTEXT,     // as SPROF_TIER_STRICT, and so have their neighbours
  SPROF_TIER_STRICT,      // operations, constants and callees
  SPROF_TIER_EXACT,       // operations and constants
  SPROF_TIER_LOOSE_CALLS, // the set of operations, and callees
  SPROF_TIER_CALLS,       // callees, of which there is at least one
  SPROF_TIER_LOOSE,       // the set of operations
  SPROF_TIER_ANY,
  SPROF_TIERS
};

enum sprof_direction { SPROF_FORWARD, SPROF_BACKWARD, SPROF_DIRECTIONS };

struct sprof_link {
  uint32_t block;
  enum sprof_edge_kind kind;
};

struct sprof_links {
  struct sprof_link *items;
  size_t count;
};

struct sprof_node {
  uint64_t signature[SPROF_TIERS]; // 0 if the tier does not apply
  struct sprof_links links[SPROF_DIRECTIONS];
  uint32_t first_call, call_count;
  uint32_t position; // in the order of the source
  uint32_t partner;  // in the other graph, or SPROF_NOWHERE
};

struct sprof_version {
  const struct sprof_shape *shape;
  uint32_t count;
  struct sprof_node *nodes;
  uint32_t *by_position;
  uint64_t *callees; // each call's name key
  struct sprof_link *links;
};

void sprof_version_init(struct sprof_version *graph, const struct sprof_shape *shape,
                        struct sprof_names *names);
void sprof_version_deinit(struct sprof_version *graph);

// Pairs blocks one to one, by setting `partner` in both graphs. Takes O(e log e) for e edges.
void sprof_version_align(struct sprof_version *old, struct sprof_version *local);

// The share of a paired block's edges, in both graphs, that join it to partners of one another.
double sprof_version_support(const struct sprof_version *old, const struct sprof_version *local,
                             uint32_t old_block);

// The first tier that two blocks have in common.
enum sprof_tier sprof_node_tier(const struct sprof_node *a, const struct sprof_node *b);

#endif
