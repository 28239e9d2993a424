#include "workarounds.h"

#include "function_options.h"

// GCC cuts one character off the end of a value for each '=' in it.
void mend_arguments(plugin_name_args *plugin) {
  SPROF_AUTO char *prefix = concat(plugin->base_name, "-", nullptr);
  int next = 0;
  for (unsigned i = 0; i < save_decoded_options_count && next < plugin->argc; i++) {
    const cl_decoded_option &option = save_decoded_options[i];
    if (option.opt_index != OPT_fplugin_arg_ || !startswith(option.arg, prefix))
      continue;
    if (const char *sign = strchr(option.arg, '='))
      plugin->argv[next].value = xstrdup(sign + 1);
    next++;
  }
}

// When GCC 12 clones a recursive function for some of its calls, it asserts that the calls which it
// then moves to the clone count no more than the function has left. No profile can promise that.
unsigned keep_recursion_whole(function *) {
  if (BUILDING_GCC_MAJOR > 12)
    return 0;
  SPROF_AUTO cgraph_node **order = SPROF_NEW(cgraph_node *, symtab->cgraph_count);
  ipa_reduced_postorder(order, true, nullptr);
  cgraph_node *node;
  FOR_EACH_FUNCTION_WITH_GIMPLE_BODY (node)
    for (cgraph_edge *call = node->callees; call; call = call->next_callee)
      if (call->count.ipa().nonzero_p() && ipa_edge_within_scc(call))
        forbid_cloning(call->callee->function_symbol()->decl);
  ipa_free_postorder_info();
  return 0;
}

// Scaling rounds small counts to an "adjusted" 0. GCC 12's vectorizer divides by such a count in a
// loop's epilogue, but not by a guessed one.
unsigned guess_rounded_zeros(function *fn) {
  basic_block block;
  FOR_EACH_BB_FN (block, fn)
    if (block->count.initialized_p() && !block->count.nonzero_p() &&
        !(block->count == profile_count::zero()))
      block->count = block->count.guessed();
  return 0;
}

static bool computes_with_floats(function *fn) {
  unsigned version;
  tree name;
  FOR_EACH_SSA_NAME(version, name, fn)
  if (SCALAR_FLOAT_TYPE_P(TREE_TYPE(name)) && TYPE_MODE(TREE_TYPE(name)) == SFmode)
    return true;
  return false;
}

// Before release 14, GCC computes two floats with an SSE instruction for four. The other two lanes
// hold whatever was left there, and may raise an exception.
unsigned avoid_half_vectors(function *fn) {
  static const auto gcc_modes = targetm.vectorize.autovectorize_vector_modes;
  targetm.vectorize.autovectorize_vector_modes = gcc_modes;
  if (BUILDING_GCC_MAJOR >= 14 || !TARGET_IS_X86_64 || !flag_trapping_math ||
      profile_status_for_fn(fn) != PROFILE_READ || !computes_with_floats(fn))
    return 0;
  targetm.vectorize.autovectorize_vector_modes = [](vector_modes *modes, bool all) {
    const unsigned sse_size = 16;
    unsigned flags = gcc_modes(modes, all);
    while (!modes->is_empty() && known_lt(GET_MODE_SIZE(modes->last()), sse_size))
      modes->pop();
    return flags;
  };
  return 0;
}
