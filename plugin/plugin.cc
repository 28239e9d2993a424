// The entry point, and where the passes go that are not optimization steps.
#include "compat/version.h"

#include "compat/workarounds.h"
#include "guards/guards.h"
#include "guess/guess.h"
#include "passes.h"
#include "steps/steps.h"

extern "C" {
#include "support/version.h"
}

__attribute__((visibility("default"))) int plugin_is_GPL_compatible;

static const pass_plan map_passes[] = {
    // By now OpenMP bodies are functions of their own, and nothing has been optimized.
    {"*sprof-mark", BEFORE(GIMPLE, "ssa"), mark_function},
    // After early inlining and all splitting, and before link-time objects are written.
    {"*sprof-unit", BEFORE(SIMPLE_IPA, "increase_alignment"), end_marking},
    // Inlining is done, and optimization has not yet pruned the scopes that tell of it.
    {"*sprof-ledger", AFTER(GIMPLE, "adjust_alignment"), open_ledger},
    // References are final, and about to be expanded.
    {"*sprof-references", AFTER(GIMPLE, "optimized"), locate_references},
    // The last place where both the blocks and the markers still exist.
    {"*sprof-label", BEFORE(RTL, "vartrack"), label_code},
};

static unsigned load_with_steps(function *) {
  load_profile([](function *fn) {
    note_library_calls(fn);
    run_loader_steps(fn);
  });
  return 0;
}

// For a profile and for `guess` alike.
static const pass_plan estimate_passes[] = {
    // Early inlining has left the sizes by which GCC will decide.
    {"*sprof-plain", BEFORE(SIMPLE_IPA, "profile"), keep_plain_inlining},
    // The prior was learned from functions as they are here.
    {"*sprof-guess", BEFORE(SIMPLE_IPA, "profile"), guess_all,
     [](function *) { return settings.guess; }},
    // Constants have been propagated, and nothing has been speculated yet.
    {"*sprof-pin", BEFORE(GIMPLE, "ifcombine"), pin_conversions},
    // Loops have their final form, and invariants are about to move.
    {"*sprof-loop-pin", BEFORE(GIMPLE, "laddress"), pin_in_loops},
    {"*sprof-unpin", BEFORE(GIMPLE, "slsr"), remove_pins},
};

static const pass_plan example_passes[] = {
    {"*sprof-features", BEFORE(SIMPLE_IPA, "profile"), describe_examples},
    {"*sprof-examples", AFTER(SIMPLE_IPA, "profile"), print_examples},
};

static const pass_plan profile_passes[] = {
    // Replacing keeps the sub-pass that splits functions by their counts.
    {"sprof", INSTEAD_OF(SIMPLE_IPA, "profile"), load_with_steps},
    // Functions have been split, and their bodies are still at hand.
    {"*sprof-spills", BEFORE(SIMPLE_IPA, "increase_alignment"), note_spilling_functions},
    // Units have been merged, and calls still name what the source names.
    {"sprof-guards", BEFORE(IPA, "whole-program"), complete_guards},
    // GCC has just derived a threshold of its own.
    {"*sprof-threshold", AFTER(IPA, "profile_estimate"), set_link_threshold},
    // Constant propagation makes clones, and divides counts among them.
    {"*sprof-recursion", BEFORE(IPA, "cp"), keep_recursion_whole},
    {"*sprof-sections", BEFORE(IPA, "cp"), keep_addresses_out_of_clones},
    {"*sprof-save", BEFORE(IPA, "cp"), save_counts},
    {"sprof-boundary", AFTER(IPA, "cp"), guard_boundaries},
    // Between GCC's inliner and the `inline` step.
    {"*sprof-release", AFTER(IPA, "inline"), release_guarded_calls},
    // Calls still have the reasons that the inliner gave them.
    {"sprof-outline", BEFORE(GIMPLE, "adjust_alignment"), explain_outline_calls},
    // Inlined copies may have notes of their own, and the markers that tell are about to go.
    {"*sprof-calls", BEFORE(GIMPLE, "adjust_alignment"), note_inlined_library_calls},
    // Loops have their final form.
    {"*sprof-vectors", BEFORE(GIMPLE, "laddress"), avoid_half_vectors},
    {"*sprof-zeros", BEFORE(GIMPLE, "vect"), guess_rounded_zeros},
};

static void on_start(void *, void *) {
  // Later, the link-time reader assumes that the newest line map is its own.
  if (in_lto_p)
    enable_markers();
}

static void on_parsed(void *, void *) {
  if (!in_lto_p)
    begin_marking();
}

static void on_finish(void *, void *) {
  if (!seen_error())
    write_code_map();
}

__attribute__((visibility("default"))) int plugin_init(plugin_name_args *plugin,
                                                       plugin_gcc_version *version) {
  if (!fits_compiler(version))
    return 1;
  static plugin_info information = {SPROF_VERSION, arguments_help};
  settings.name = plugin->base_name;
  settings.file = plugin->full_name;
  register_callback(settings.name, PLUGIN_INFO, nullptr, &information);
  mend_arguments(plugin);
  // Exiting keeps it to one message: GCC would add that the plugin failed to initialize.
  for (int i = 0; i < plugin->argc; i++)
    if (!read_argument(plugin->argv[i]))
      exit(FATAL_EXIT_CODE);
  take_over_auto_profile();
  if (settings.list_warnings) {
    list_warnings();
    return 0;
  }
  if (!set_parameters() || !profile_options_agree() || !open_unit() ||
      ((settings.profile || settings.guess) && !add_steps()))
    exit(FATAL_EXIT_CODE);

  for (const pass_plan &plan : map_passes)
    add_pass(plan);
  if (settings.profile || settings.guess) {
    for (const pass_plan &plan : estimate_passes)
      add_pass(plan);
    keep_only_plain_warnings();
  }
  if (settings.profile)
    for (const pass_plan &plan : profile_passes)
      add_pass(plan);
  else if (settings.list_examples)
    for (const pass_plan &plan : example_passes)
      add_pass(plan);
  fit_into_build();
  carry_arguments(plugin);
  register_callback(settings.name, PLUGIN_START_UNIT, on_start, nullptr);
  register_callback(settings.name, PLUGIN_ALL_IPA_PASSES_START, on_parsed, nullptr);
  register_callback(settings.name, PLUGIN_FINISH_UNIT, on_finish, nullptr);
  return 0;
}
