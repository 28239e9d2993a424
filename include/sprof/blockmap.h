// The block map (docs/block-map.md): a debug section in which the plugin says where each source
// block ended up, and what became of the profile.
#ifndef SPROF_BLOCKMAP_H
#define SPROF_BLOCKMAP_H

#include "sprof/coverage.h"
#include "sprof/match.h"

// strip removes this name, and dwz, which rejects unknown ".debug_" sections, lets it pass.
#define SPROF_BLOCKMAP_SECTION ".debug.sprof"

struct sprof_blockmap;

// Symbols go into `pool`. The section's data must outlive the map.
struct sprof_error *sprof_blockmap_read(struct sprof_cursor section, struct sprof_pool *pool,
                                        struct sprof_blockmap **ret);

// Accepts NULL.
void sprof_blockmap_destroy(struct sprof_blockmap *map);

// The units that were linked. Returns how many.
size_t sprof_blockmap_units(const struct sprof_blockmap *map, const struct sprof_unit **ret);

// The source function whose code, or a copy of it, covers `address`, or NULL. *is_entry tells
// whether a call to that function lands there.
const struct sprof_symbol *sprof_blockmap_function_at(const struct sprof_blockmap *map,
                                                      uint64_t address, bool *is_entry);

// Adds the counts of all mapped code to `profile`, whose pool the map was read into, with totals
// and `first_run`. Sources, grain and shares are the caller's to set.
void sprof_blockmap_count(const struct sprof_blockmap *map, const struct sprof_coverage *coverage,
                          struct sprof_profile *profile);

#endif
