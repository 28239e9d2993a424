// The options that -fprofile-use would turn on go only to functions that have counts, so that all
// others compile as they would without a profile.
#include "load.h"

#include "function_options.h"
#include "guards/guards.h"

namespace {

struct feedback_flag {
  signed char cl_optimization::*saved;
  int gcc_options::*global;
};

} // namespace

#define FLAG(name)                                                                                 \
  { &cl_optimization::x_flag_##name, &gcc_options::x_flag_##name }

// Only what -O2 lacks: where one of -O2's own options is off, GCC had a reason, such as
// -ffreestanding. The tracer loses, and steps decide on unrolling and peeling for each loop.
static const feedback_flag feedback_flags[] = {
    FLAG(cunroll_grow_size),
    FLAG(ipa_cp_clone),
    FLAG(predictive_commoning),
    FLAG(split_loops),
    FLAG(unswitch_loops),
    FLAG(gcse_after_reload),
    FLAG(loop_interchange),
    FLAG(version_loops_for_strides),
    FLAG(unroll_jam),
    FLAG(tree_loop_distribution),
    FLAG(profile_reorder_functions),
};

// More loop passes could find a call of memset in the very code that defines it.
static bool defines_memory_functions() {
  for (const char *name : {"memset", "memcpy", "memmove", "strlen"})
    if (const symtab_node *node = symtab_node::get_for_asmname(get_identifier(name));
        node && node->definition && !DECL_EXTERNAL(node->decl))
      return true;
  return false;
}

bool user_forbids_unrolling() {
  return (OPTION_SET_P(flag_unroll_loops) && !flag_unroll_loops) ||
         (OPTION_SET_P(flag_peel_loops) && !flag_peel_loops);
}

static void add_feedback_options(cl_optimization *options) {
  for (const feedback_flag &flag : feedback_flags)
    if (!(global_options_set.*flag.global))
      options->*flag.saved = true;
  // GCC derives these from others.
  if (!flag_ipa_cp)
    options->x_flag_ipa_cp_clone = (signed char)flag_ipa_cp_clone;
  if (user_forbids_unrolling())
    options->x_flag_cunroll_grow_size = (signed char)flag_cunroll_grow_size;
  if (!flag_reorder_functions)
    options->x_flag_profile_reorder_functions = (signed char)flag_profile_reorder_functions;
  if (defines_memory_functions())
    options->x_flag_tree_loop_distribute_patterns = false;
  if (!OPTION_SET_P(flag_vect_cost_model))
    options->x_flag_vect_cost_model = VECT_COST_MODEL_DYNAMIC;
}

// By whether they grow code, and whether counts are exact. The functions that use them keep these
// alive: nothing is collected while the profile is loaded.
static tree variants[2][2];

bool has_feedback_options(tree decl) {
  return options_of(decl) == variants[true][false] || options_of(decl) == variants[true][true];
}

void use_feedback_options(cgraph_node *node, bool exact) {
  if (lookup_attribute("optimize", DECL_ATTRIBUTES(node->decl)) || !optimize || optimize_debug)
    return;
  if (options_of(node->decl) != optimization_default_node)
    return;
  bool grows = optimize >= 2 && !optimize_size && !must_not_be_copied(node->decl);
  tree &variant = variants[grows][exact];
  if (!variant) {
    variant = copy_node(optimization_default_node);
    cl_optimization *options = TREE_OPTIMIZATION(variant);
    if (grows)
      add_feedback_options(options);
    // Recorded targets do better than guessed ones.
    if (!OPTION_SET_P(flag_devirtualize_speculatively))
      options->x_flag_devirtualize_speculatively = false;
    // Without this, a function is taken for dead once its sampled calls have all been inlined.
    if (!exact)
      options->x_flag_profile_partial_training = true;
  }
  DECL_FUNCTION_SPECIFIC_OPTIMIZATION(node->decl) = variant;
}
