// The paths through a function's machine code, before register allocation, that need no frame.
#ifndef SPROF_PLUGIN_STEPS_FRAMELESS_H
#define SPROF_PLUGIN_STEPS_FRAMELESS_H

#include "steps.h"

#include <df.h>

// It needs the current function's live registers.
struct frameless_paths {
  frameless_paths();
  bool has(basic_block block) const {
    return bitmap_bit_p(members, block->index);
  }
  bool is_shared(basic_block block) const {
    return has(block) && bitmap_bit_p(after_frame, block->index);
  }
  bool is_left_by(edge way) const {
    return has(way->src) && !has(way->dest) && way->dest->index != EXIT_BLOCK;
  }
  // How often a call takes this edge before it has left the paths.
  double flow_of(edge way) const {
    return runs[way->src->index] * probability_of(way);
  }

  auto_vec<basic_block> blocks; // in reverse postorder; empty if there are no such paths
  auto_vec<double> runs;        // by index: how often a call runs the block on these paths
  double share = 0;             // of the calls that return from them
  int saved_registers = 0;      // that the other paths are expected to need

private:
  bool prune();
  void find_flow();
  mutable auto_bitmap members, after_frame;
};

// How many general registers these pseudo-registers take.
int general_registers_for(const_bitmap live);

// Those that a function may use without saving them.
int scratch_registers();

#endif
