// Gives a function a clone, and a first test that goes on there.
#ifndef SPROF_PLUGIN_STEPS_DISPATCH_H
#define SPROF_PLUGIN_STEPS_DISPATCH_H

#include "guards/guards.h"
#include "steps.h"

bool can_be_cloned(cgraph_node *node);

// Visits each hot function that can, as the current one. A recursion's frames must not grow.
template <class Visit> void for_each_clonable_function(Visit visit) {
  hash_set<cgraph_node *> recursive;
  find_call_cycles(false, &recursive);
  cgraph_node *node;
  FOR_EACH_FUNCTION_WITH_GIMPLE_BODY (node) {
    function *fn = DECL_STRUCT_FUNCTION(node->decl);
    if (!fn || !fn->cfg || recursive.contains(node))
      continue;
    push_cfun(fn);
    if (is_hot_and_may_grow(fn) && can_be_cloned(node))
      visit(node);
    pop_cfun();
  }
}

// NULL_TREE if the attribute `target` is refused.
tree clone_function(cgraph_node *node, const char *suffix, tree target = NULL_TREE);

// The current function then begins with `code`, and returns what the clone does unless `condition`
// is 0. Its own code keeps a share of its counts. `constants` is a list of parameters, and of what
// the clone gets for them.
void dispatch_to(tree clone, gimple_seq code, tree condition, double own_share,
                 tree constants = NULL_TREE);

#endif
