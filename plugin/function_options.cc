#include "function_options.h"

#include "arguments.h"

tree options_of(tree decl) {
  tree own = DECL_FUNCTION_SPECIFIC_OPTIMIZATION(decl);
  return own ? own : optimization_default_node;
}

void enable_function_flag(signed char cl_optimization::*flag, int *global) {
  *global = true;
  TREE_OPTIMIZATION(optimization_default_node)->*flag = true;
  cgraph_node *node;
  FOR_EACH_DEFINED_FUNCTION (node)
    TREE_OPTIMIZATION(options_of(node->decl))->*flag = true;
}

bool has_own_target(tree decl) {
  return lookup_attribute("target", DECL_ATTRIBUTES(decl)) ||
         lookup_attribute("target_clones", DECL_ATTRIBUTES(decl));
}

void add_attribute(tree decl, const char *name, tree value) {
  DECL_ATTRIBUTES(decl) = tree_cons(get_identifier(name), value, DECL_ATTRIBUTES(decl));
}

bool may_grow(tree decl) {
  return opt_for_fn(decl, optimize) >= 2 && !opt_for_fn(decl, optimize_size) &&
         !settings.small_code;
}

static const char real_options[] = "sprof options";

void forbid_cloning(tree decl) {
  if (!opt_for_fn(decl, flag_ipa_cp_clone))
    return;
  tree own = DECL_FUNCTION_SPECIFIC_OPTIMIZATION(decl);
  tree copy = copy_node(options_of(decl));
  TREE_OPTIMIZATION(copy)->x_flag_ipa_cp_clone = false;
  DECL_FUNCTION_SPECIFIC_OPTIMIZATION(decl) = copy;
  add_attribute(decl, real_options, own);
}

void allow_cloning(tree decl) {
  if (tree attribute = lookup_attribute(real_options, DECL_ATTRIBUTES(decl))) {
    DECL_FUNCTION_SPECIFIC_OPTIMIZATION(decl) = TREE_VALUE(attribute);
    DECL_ATTRIBUTES(decl) = remove_attribute(real_options, copy_list(DECL_ATTRIBUTES(decl)));
  }
}
