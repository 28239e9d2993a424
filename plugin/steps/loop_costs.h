// What the steps on loops share.
#ifndef SPROF_PLUGIN_STEPS_LOOP_COSTS_H
#define SPROF_PLUGIN_STEPS_LOOP_COSTS_H

#include "steps.h"

#include "compat/loops.h"

extern "C" {
#include "flow/unrolling.h"
}

// Whether it is hot and innermost, and the source has no pragma for it.
bool may_copy_body(class loop *loop);

// The exit that ends nearly all of its executions, if there is one and its round can be computed.
edge counted_exit(class loop *loop, tree_niter_desc *ret);

bool is_invariant_in(class loop *loop, const tree_niter_desc &rounds);

sprof_loop_costs costs_of(class loop *loop);

// The test that ends most of its executions, for messages.
dump_user_location_t place_of(class loop *loop);

// While one exists, the functions above also work outside GCC's loop optimizer.
struct loop_analysis {
  loop_analysis();
  ~loop_analysis();
};

#endif
