// Keeps a branch that GCC would make a conditional move, where the move would hold up each round of
// a loop for longer than the branch's mispredictions.
#include "hammock.h"

static bool may_become_move(const hammock &fork) {
  for (const hammock::side &side : fork.sides)
    if (side.arm)
      for (auto at = gsi_start_nondebug_bb(side.arm); !gsi_end_p(at); gsi_next_nondebug(&at))
        if (!is_gimple_assign(gsi_stmt(at)) || gimple_vdef(gsi_stmt(at)))
          return false;
  return true;
}

// No pass converts a branch over a volatile statement, even an empty one.
static void pin(const hammock &fork) {
  const hammock::side &side = fork.sides[!!fork.sides[true].arm];
  gasm *nothing = gimple_build_asm_vec("", nullptr, nullptr, nullptr, nullptr);
  gimple_asm_set_volatile(nothing, true);
  gimple_stmt_iterator at = gsi_after_labels(side.arm ? side.arm : split_edge(side.way));
  gsi_insert_before(&at, nothing, GSI_SAME_STMT);
}

unsigned keep_regular_branches(function *fn) {
  basic_block block;
  FOR_EACH_BB_FN (block, fn) {
    gcond *test = test_of(block);
    if (!test || !maybe_hot_bb_p(fn, block))
      continue;
    hammock fork(test);
    sprof_choice choice;
    if (!fork.joins() || !may_become_move(fork) || !fork.measure(&choice))
      continue;
    bool keeps = sprof_choice_needs_branch(&choice, BRANCH_COST(true, false));
    if (choice.chain)
      remark(keeps ? MSG_OPTIMIZED_LOCATIONS : MSG_MISSED_OPTIMIZATION, test,
             "%s: a move holds up the next round by %d cycles, and a branch would "
             "be mispredicted %d%% of the time",
             keeps ? "keeping a branch" : "allowing a conditional move", (int)lround(choice.chain),
             (int)lround(100 * choice.miss_rate));
    if (keeps)
      pin(fork);
  }
  return 0;
}
