// Ways to get the result of an integer division without dividing.
#ifndef SPROF_PLUGIN_STEPS_QUOTIENTS_H
#define SPROF_PLUGIN_STEPS_QUOTIENTS_H

#include "steps.h"

// Expressions, which neither trap nor overflow, whatever the operands are.
struct quick_division {
  tree result;
  tree is_wrong; // for this divisor, so that the division must be done after all
};

quick_division divide_by_constant(gimple *division, uint64_t divisor);

bool can_divide_by_shifting(tree type);
quick_division divide_by_power_of_two(gimple *division);

bool can_divide_by_reciprocal();
// What the next needs. It costs one division.
tree reciprocal_of(tree divisor);
quick_division divide_by_reciprocal(gimple *division, tree reciprocal);

#endif
