// How often each source position of a function was reached.
//
// Optimization moves, shares and copies instructions, so the best of them says little. GCC's
// statement markers stay where the statement was, and are copied with it, so their counts add up;
// calls and branches do nearly as well. Other instructions count only where nothing else does.
#ifndef SPROF_SYMBOLIZE_DWARF_POSITIONS_H
#define SPROF_SYMBOLIZE_DWARF_POSITIONS_H

#include "scope_tree.h"

// From the best to the worst.
enum evidence { BY_MARKERS, BY_TRANSFERS, BY_INSTRUCTIONS, EVIDENCES };

// Deeper loops within one place count for the last level.
enum { MAX_LEVELS = 6, MAX_SIBLINGS = 8 };

// One of the outermost loops within a place.
struct sibling_loop {
  uint64_t rank, runs;
};

// Several may have one scope and key, where discriminators told copies apart. They add up.
struct position {
  uint32_t scope;
  struct sprof_key key;
  uint32_t pieces[EVIDENCES]; // how many pieces of each kind there were
  uint64_t counts[EVIDENCES];
  // Where a line and column have code at several depths of loops, one of their positions has the
  // runs of the busiest piece at each depth, from the outermost. See SPROF_NOTE_LOOP.
  uint32_t levels; // a bit for each that has a piece
  uint64_t runs[MAX_LEVELS];
  SPROF_VECTOR(struct sibling_loop) siblings; // by rank; of more than MAX_SIBLINGS, only some
  uint64_t peak;                              // the runs of the busiest marker there
};

// A table of struct position.
struct sprof_table *sprof_dwarf_positions(const struct scope_tree *tree,
                                          const struct sprof_cfg *cfg,
                                          const struct sprof_address_counts *counted);

void sprof_dwarf_positions_destroy(struct sprof_table *positions);

#endif
