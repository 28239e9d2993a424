// A shape's graph with several hashes for each block, by which stale matching pairs it with
// another.
#ifndef SPROF_APPLY_MATCH_HASHED_CFG_H
#define SPROF_APPLY_MATCH_HASHED_CFG_H

#include "names.h"
#include "profile/places.h"
#include "profile/statements.h"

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

struct sprof_neighbour {
  uint32_t block;
  enum sprof_edge_kind kind;
};

struct sprof_neighbours {
  struct sprof_neighbour *items;
  size_t count;
};

struct sprof_hashed_block {
  uint64_t signature[SPROF_TIERS]; // 0 if the tier does not apply
  struct sprof_neighbours neighbours[SPROF_DIRECTIONS];
  uint32_t first_call, call_count;
  uint32_t position; // in the order of the source
  uint32_t partner;  // in the other graph, or SPROF_NOWHERE
};

struct sprof_hashed_cfg {
  const struct sprof_shape *shape;
  uint32_t count;
  struct sprof_hashed_block *nodes;
  struct sprof_places by_position; // the blocks
  uint64_t *callees;               // each call's name key
  struct sprof_neighbour *neighbours;
};

void sprof_hashed_cfg_init(struct sprof_hashed_cfg *graph, const struct sprof_shape *shape,
                           struct sprof_names *names);
void sprof_hashed_cfg_deinit(struct sprof_hashed_cfg *graph);

// Pairs blocks one to one, by setting `partner` in both graphs. Takes O(e log e) for e edges.
void sprof_hashed_cfg_align(struct sprof_hashed_cfg *old, struct sprof_hashed_cfg *local);

// The share of a paired block's edges, in both graphs, that join it to partners of one another.
double sprof_hashed_cfg_support(const struct sprof_hashed_cfg *old,
                                const struct sprof_hashed_cfg *local, uint32_t old_block);

// The first tier that two blocks have in common.
enum sprof_tier sprof_common_tier(const struct sprof_hashed_block *a,
                                  const struct sprof_hashed_block *b);

#endif
