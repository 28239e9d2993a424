// The options that -fprofile-use would turn on go only to functions that have counts, so that all
// others compile as they would without a profile.
#include "plugin.h"

namespace {

struct feedback_flag {
  signed char cl_optimization::*saved;
  int gcc_options::*global;
  int level; // at which -O turns it on anyway
  bool wanted;
};

} // namespace

static const int never = INT_MAX;

#define FLAG(name, level, wanted)                                                                  \
  { &cl_optimization::x_flag_##name, &gcc_options::x_flag_##name, level, wanted }

static const feedback_flag feedback_flags[] = {
    // These three add code and gain nothing. The tracer also defeats if-conversion.
    FLAG(unroll_loops, never, false),
    FLAG(peel_loops, 3, false),
    FLAG(tracer, never, false),
    FLAG(cunroll_grow_size, 3, true),
    FLAG(inline_functions, 2, true),
    FLAG(ipa_cp, 2, true),
    FLAG(ipa_cp_clone, 3, true),
    FLAG(ipa_bit_cp, 2, true),
    FLAG(predictive_commoning, 3, true),
    FLAG(split_loops, 3, true),
    FLAG(unswitch_loops, 3, true),
    FLAG(gcse_after_reload, 3, true),
    FLAG(tree_loop_vectorize, 2, true),
    FLAG(tree_slp_vectorize, 2, true),
    FLAG(version_loops_for_strides, 3, true),
    FLAG(tree_loop_distribute_patterns, 2, true),
    FLAG(loop_interchange, 3, true),
    FLAG(unroll_jam, 3, true),
    FLAG(tree_loop_distribution, 3, true),
    FLAG(profile_reorder_functions, never, true),
};

static bool is_users(const feedback_flag &flag) {
  bool vectorizes = flag.global == &gcc_options::x_flag_tree_loop_vectorize ||
                    flag.global == &gcc_options::x_flag_tree_slp_vectorize;
  return global_options_set.*flag.global || (vectorizes && OPTION_SET_P(flag_tree_vectorize));
}

void take_over_auto_profile() {
  if (!flag_auto_profile)
    return;
  if (!settings.profile)
    settings.profile = auto_profile_file ? auto_profile_file : "fbdata.afdo";
  flag_auto_profile = false;
  // Undo what the option implied.
  for (const feedback_flag &flag : feedback_flags)
    if (!is_users(flag))
      global_options.*flag.global = optimize >= flag.level;
  SET_OPTION_IF_UNSET(&global_options, &global_options_set, flag_vect_cost_model,
                      optimize >= 3   ? VECT_COST_MODEL_DYNAMIC
                      : optimize == 2 ? VECT_COST_MODEL_VERY_CHEAP
                                      : VECT_COST_MODEL_DEFAULT);
  SET_OPTION_IF_UNSET(&global_options, &global_options_set, flag_branch_probabilities, false);
  SET_OPTION_IF_UNSET(&global_options, &global_options_set, flag_profile_values, false);
  SET_OPTION_IF_UNSET(&global_options, &global_options_set, flag_profile_correction, false);
  SET_OPTION_IF_UNSET(&global_options, &global_options_set, flag_value_profile_transformations,
                      false);
}

static tree options_of(tree decl) {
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

void use_feedback_options(cgraph_node *node, bool exact) {
  if (lookup_attribute("optimize", DECL_ATTRIBUTES(node->decl)) || !optimize || optimize_debug)
    return;
  // The functions that use them keep these alive: nothing is collected while the profile is loaded.
  static tree variants[2];
  if (options_of(node->decl) != optimization_default_node)
    return;
  if (!variants[exact]) {
    variants[exact] = copy_node(optimization_default_node);
    cl_optimization *options = TREE_OPTIMIZATION(variants[exact]);
    for (const feedback_flag &flag : feedback_flags)
      if (flag.wanted && !is_users(flag))
        options->*flag.saved = true;
    align_hot_loops(options);
    if (!OPTION_SET_P(flag_vect_cost_model))
      options->x_flag_vect_cost_model = VECT_COST_MODEL_DYNAMIC;
    // Recorded targets do better than guessed ones.
    if (!OPTION_SET_P(flag_devirtualize_speculatively))
      options->x_flag_devirtualize_speculatively = false;
    // Without this, a function is taken for dead once its sampled calls have all been inlined.
    if (!exact)
      options->x_flag_profile_partial_training = true;
  }
  DECL_FUNCTION_SPECIFIC_OPTIMIZATION(node->decl) = variants[exact];
}

bool may_grow(tree decl) {
  return opt_for_fn(decl, optimize) >= 2 && !opt_for_fn(decl, optimize_size) &&
         !settings.small_code && !lookup_attribute("optimize", DECL_ATTRIBUTES(decl));
}

// Saved options remember which of them the user set, also at link time.
static bool has_inlining_limits(tree saved) {
  static gcc_options options, set;
  options = global_options;
  cl_optimization_restore(&options, &set, TREE_OPTIMIZATION(saved));
  // -finline-limit marks nothing as set, but makes the first two equal.
  return options.x_param_max_inline_insns_auto == options.x_param_max_inline_insns_single ||
         set.x_param_max_inline_insns_auto || set.x_param_max_inline_insns_single ||
         set.x_param_inline_unit_growth || set.x_param_large_function_growth ||
         set.x_param_large_function_insns;
}

bool may_inline_boldly(tree caller, tree callee) {
  tree options = options_of(caller);
  if (options != options_of(callee) || !may_grow(caller) || !may_grow(callee))
    return false;
  if (!DECL_DECLARED_INLINE_P(callee) && !(opt_for_fn(caller, flag_inline_functions) &&
                                           opt_for_fn(caller, flag_inline_small_functions)))
    return false;
  static tree last_options;
  static bool last_has_limits;
  if (options != last_options)
    last_has_limits = has_inlining_limits(last_options = options);
  return !last_has_limits;
}
