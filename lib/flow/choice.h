// Whether a choice between two values is quicker by a branch or by a conditional move. A branch
// loses time when it is mispredicted. A move always waits for its condition, which costs time if
// the next round's condition waits for its result in turn.
#ifndef SPROF_FLOW_CHOICE_H
#define SPROF_FLOW_CHOICE_H

#include <stdbool.h>

struct sprof_choice {
  double miss_rate; // of a branch
  double chain;     // the cycles from one round's result to the next one's condition; or 0
};

// `added` is the instructions that a move adds, and `branch_cost` the target's, in GCC's units.
bool sprof_choice_needs_move(const struct sprof_choice *choice, double added, double branch_cost);

bool sprof_choice_needs_branch(const struct sprof_choice *choice, double branch_cost);

#endif
