// The options that -fprofile-use would turn on go only to functions that have counts, so that all
// others compile as they would without a profile.
#include "plugin.h"

namespace {

struct feedback_flag {
  signed char cl_optimization::*saved;
  int gcc_options::*global;
};

} // namespace

#define FLAG(name)                                                                                 \
  { &cl_optimization::x_flag_##name, &gcc_options::x_flag_##name }

// Only what -O2 lacks: where one of -O2's own options is off, GCC had a reason, such as
// -ffreestanding. Unrolling, peeling and the tracer add code and gain nothing in the mean.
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

// The options that the command line gives, or would give without -fauto-profile.
static gcc_options *derive_options(bool auto_profile) {
  auto_vec<cl_decoded_option> common;
  for (unsigned i = 0; i < save_decoded_options_count; i++) {
    size_t index = save_decoded_options[i].opt_index;
    // Handlers of other options act on more than the structure that they are given.
    bool wanted = index == OPT_fauto_profile || index == OPT_fauto_profile_
                      ? auto_profile
                      : index < N_OPTS && (cl_options[index].flags & CL_COMMON) &&
                            (cl_options[index].flags & CL_OPTIMIZATION) &&
                            !(cl_options[index].flags & CL_LANG_ALL);
    if (!i || wanted)
      common.safe_push(save_decoded_options[i]);
  }
  SPROF_AUTO gcc_options *set = SPROF_NEW(gcc_options, 1);
  gcc_options *options = SPROF_NEW(gcc_options, 1);
  init_options_struct(options, set);
  decode_options(options, set, common.address(), common.length(), UNKNOWN_LOCATION, global_dc,
                 nullptr);
  return options;
}

void take_over_auto_profile() {
  if (!flag_auto_profile)
    return;
  if (!settings.profile)
    settings.profile = auto_profile_file ? auto_profile_file : "fbdata.afdo";
  SPROF_AUTO gcc_options *with = derive_options(true);
  SPROF_AUTO gcc_options *without = derive_options(false);
  // Undo what the option implied, unless another has overruled that.
  for (int i = 0; i < N_OPTS; i++) {
    cl_option_state now, implied, plain;
    if (cl_options[i].var_type != CLVC_STRING && get_option_state(&global_options, i, &now) &&
        get_option_state(with, i, &implied) && get_option_state(without, i, &plain) &&
        now.data == option_flag_var(i, &global_options) &&
        !memcmp(now.data, implied.data, now.size))
      memcpy(option_flag_var(i, &global_options), plain.data, now.size);
  }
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

// More loop passes could find a call of memset in the very code that defines it.
static bool defines_memory_functions() {
  for (const char *name : {"memset", "memcpy", "memmove", "strlen"})
    if (const symtab_node *node = symtab_node::get_for_asmname(get_identifier(name));
        node && node->definition && !DECL_EXTERNAL(node->decl))
      return true;
  return false;
}

static void add_feedback_options(cl_optimization *options) {
  for (const feedback_flag &flag : feedback_flags)
    if (!(global_options_set.*flag.global))
      options->*flag.saved = true;
  // GCC derives these from others.
  if (!flag_ipa_cp)
    options->x_flag_ipa_cp_clone = (signed char)flag_ipa_cp_clone;
  if ((OPTION_SET_P(flag_unroll_loops) && !flag_unroll_loops) ||
      (OPTION_SET_P(flag_peel_loops) && !flag_peel_loops))
    options->x_flag_cunroll_grow_size = (signed char)flag_cunroll_grow_size;
  if (!flag_reorder_functions)
    options->x_flag_profile_reorder_functions = (signed char)flag_profile_reorder_functions;
  if (defines_memory_functions())
    options->x_flag_tree_loop_distribute_patterns = false;
  if (!OPTION_SET_P(flag_vect_cost_model))
    options->x_flag_vect_cost_model = VECT_COST_MODEL_DYNAMIC;
  align_hot_loops(options);
}

void use_feedback_options(cgraph_node *node, bool exact) {
  if (lookup_attribute("optimize", DECL_ATTRIBUTES(node->decl)) || !optimize || optimize_debug)
    return;
  // The functions that use them keep these alive: nothing is collected while the profile is loaded.
  static tree variants[2][2];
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
