#include "flow/choice.h"

#include "check.h"

#define BRANCH_COST 3

static bool needs_move(double miss_rate, double chain, double added) {
  return sprof_choice_needs_move(&(struct sprof_choice){miss_rate, chain}, added, BRANCH_COST);
}

static bool needs_branch(double miss_rate, double chain) {
  return sprof_choice_needs_branch(&(struct sprof_choice){miss_rate, chain}, BRANCH_COST);
}

static void erratic_choices_move_unless_that_costs_more(void) {
  CHECK(needs_move(0.5, 0, 5));
  CHECK(needs_move(0.5, 6, 5)); // a binary search in the cache
  CHECK(!needs_move(0.5, 0, 30));
  CHECK(!needs_move(0.05, 0, 1));
  CHECK(!needs_move(0.5, 100, 5)); // the same in memory, where a guess starts the next load early
}

static void only_a_chain_keeps_a_branch(void) {
  CHECK(needs_branch(0, 6));
  CHECK(needs_branch(0.3, 25));
  CHECK(!needs_branch(0, 0));
  CHECK(!needs_branch(0.5, 6));
}

int main(void) {
  RUN(erratic_choices_move_unless_that_costs_more);
  RUN(only_a_chain_keeps_a_branch);
}
