// Hashes what each block of a function tests (docs/stale-profiles.md).
#ifndef SPROF_PLUGIN_CONDITION_H
#define SPROF_PLUGIN_CONDITION_H

#include "plugin.h"

// Sets the condition of each block of the function's shape. `numbers` gives a basic block's place
// there.
__attribute__((visibility("hidden"))) void
describe_conditions(function *fn, const uint32_t *numbers, sprof_shape *shape);

#endif
