#include "choice.h"

#include "support/parameter.h"

static SPROF_PARAMETER(least_miss_rate, "cmov.least-miss-rate", 0.1, 0.001, 1,
                       "Real predictors know more than the recorder's, so a lower rate proves "
                       "nothing");
static SPROF_PARAMETER(misprediction_cost, "cmov.misprediction-cost", 50.0 / 3, 0, 1000,
                       "The instructions that a misprediction wastes, for each unit of the "
                       "target's branch cost");
static SPROF_PARAMETER(width, "cmov.instructions-per-cycle", 3, 0.1, 100,
                       "What a cycle on a chain of dependences is worth");
static SPROF_PARAMETER(least_gain, "branch.least-gain", 4, 0, 1e9,
                       "The instructions that a branch must save over a conditional move");

// In instructions. A misprediction is noticed only at the end of the chain, so a branch saves the
// chain in the other rounds alone.
static double gain_of_branch(const struct sprof_choice *choice, double branch_cost) {
  return (1 - choice->miss_rate) * choice->chain * width -
         choice->miss_rate * misprediction_cost * branch_cost;
}

bool sprof_choice_needs_move(const struct sprof_choice *choice, double added, double branch_cost) {
  return choice->miss_rate >= least_miss_rate && gain_of_branch(choice, branch_cost) + added <= 0;
}

bool sprof_choice_needs_branch(const struct sprof_choice *choice, double branch_cost) {
  return gain_of_branch(choice, branch_cost) >= least_gain;
}
