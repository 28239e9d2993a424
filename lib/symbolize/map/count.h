// From the counts of machine code to a profile, by the block map.
#ifndef SPROF_SYMBOLIZE_MAP_COUNT_H
#define SPROF_SYMBOLIZE_MAP_COUNT_H

#include "blockmap/blockmap.h"
#include "symbolize/address_counts.h"

// Adds the counts of all mapped code to `profile`, whose pool the map was read into, with totals
// and `first_run`. Sources, grain and shares are the caller's to set.
void sprof_map_count(const struct sprof_blockmap *map, const struct sprof_address_counts *counted,
                     bool exact, struct sprof_profile *profile);

// Gives every mapped function that `profile` lacks records of 0. Only exact counts justify that.
void sprof_map_add_idle(const struct sprof_blockmap *map, struct sprof_profile *profile);

// Parts of sprof_map_count.

// notes.c: adds the notes of the code's instructions to the records of their statements. The view
// is resolved, and `instances`, one for each context, have their blocks' counts.
void sprof_map_add_notes(const struct sprof_blockmap_code *code,
                         const struct sprof_address_counts *counted,
                         struct sprof_instance *const *instances);

// merged.c. The instance must be complete.
void sprof_map_share_merged_calls(struct sprof_instance *instance);

// merged.c: adds a share of the targets and notes of one record to those of another.
void sprof_map_add_share(struct sprof_record *into, const struct sprof_record *from,
                         struct sprof_ratio share);

// folded.c: gives functions that were folded into an identical one their share of its counts.
void sprof_map_unfold(const struct sprof_blockmap *map, struct sprof_profile *profile);

#endif
