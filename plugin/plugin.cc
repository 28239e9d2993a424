// The entry point: arguments, and where each pass goes.
#include "plugin.h"

extern "C" {
#include "support/version.h"
}

int plugin_is_GPL_compatible;
plugin_settings settings;

static const pass_plan map_passes[] = {
    // By now OpenMP bodies are functions of their own, and nothing has been optimized.
    {GIMPLE_PASS, "*sprof-mark", PASS_POS_INSERT_BEFORE, "ssa", mark_function, false},
    // After early inlining and all splitting, and before link-time objects are written.
    {SIMPLE_IPA_PASS, "*sprof-unit", PASS_POS_INSERT_BEFORE, "increase_alignment", end_marking,
     false},
    // Inlining is done, and optimization has not yet pruned the scopes that tell of it.
    {GIMPLE_PASS, "*sprof-ledger", PASS_POS_INSERT_AFTER, "adjust_alignment", open_ledger, false},
    // The last place where both the blocks and the markers still exist.
    {RTL_PASS, "*sprof-label", PASS_POS_INSERT_BEFORE, "vartrack", label_code, false},
};

static const pass_plan profile_passes[] = {
    // Early inlining has left the sizes by which GCC will decide.
    {SIMPLE_IPA_PASS, "*sprof-plain", PASS_POS_INSERT_BEFORE, "profile", keep_plain_inlining,
     false},
    // Replacing keeps the sub-pass that splits functions by their counts.
    {SIMPLE_IPA_PASS, "sprof", PASS_POS_REPLACE, "profile", load_profile, false},
    {SIMPLE_IPA_PASS, "sprof-sizes", PASS_POS_REPLACE, "profile", nullptr, true},
    // Functions have been split, and their bodies are still at hand.
    {SIMPLE_IPA_PASS, "*sprof-spills", PASS_POS_INSERT_BEFORE, "increase_alignment",
     note_spilling_functions, false},
    // GCC has just derived a threshold of its own.
    {IPA_PASS, "*sprof-threshold", PASS_POS_INSERT_AFTER, "profile_estimate", set_link_threshold,
     false},
    {IPA_PASS, "*sprof-save", PASS_POS_INSERT_BEFORE, "cp", save_counts, false},
    {IPA_PASS, "sprof-boundary", PASS_POS_INSERT_AFTER, "cp", guard_boundaries, false},
    // At link time GCC's inliner insists on going first.
    {IPA_PASS, "sprof-inline", PASS_POS_INSERT_AFTER, "inline", inline_hot_calls, true},
    // These want the counts as inlining left them, before optimization blurs them.
    {GIMPLE_PASS, "sprof-context", PASS_POS_INSERT_BEFORE, "adjust_alignment", refine_counts, true},
    {GIMPLE_PASS, "*sprof-erratic", PASS_POS_INSERT_BEFORE, "adjust_alignment",
     find_erratic_branches, false},
    {GIMPLE_PASS, "sprof-switch", PASS_POS_INSERT_BEFORE, "adjust_alignment", test_dominant_cases,
     true},
    {GIMPLE_PASS, "sprof-plt", PASS_POS_INSERT_BEFORE, "adjust_alignment", bypass_plt, true},
    {GIMPLE_PASS, "sprof-align", PASS_POS_INSERT_BEFORE, "adjust_alignment", align_hot_code, true},
    // Constants have been propagated, and nothing has been speculated yet.
    {GIMPLE_PASS, "*sprof-pin", PASS_POS_INSERT_BEFORE, "ifcombine", pin_conversions, false},
    // Loops have their final form, and invariants are about to move.
    {GIMPLE_PASS, "*sprof-loop-pin", PASS_POS_INSERT_BEFORE, "laddress", pin_in_loops, false},
    {GIMPLE_PASS, "*sprof-unpin", PASS_POS_INSERT_BEFORE, "slsr", remove_pins, false},
    {GIMPLE_PASS, "*sprof-zeros", PASS_POS_INSERT_BEFORE, "vect", doubt_rounded_zeros, false},
    // Last, so that no warning is about a statement that has lost its condition.
    {GIMPLE_PASS, "sprof-cmov", PASS_POS_INSERT_BEFORE, "optimized", remove_erratic_branches, true},
};

static const char help[] = "profile=FILE, remap=FILE, disable=STEP[,STEP...], small-code, "
                           "no-hint-warnings, dump";

bool read_argument(const plugin_argument &argument) {
  static const struct {
    const char *key;
    const char **text;
    bool *flag;
  } known[] = {
      {"profile", &settings.profile, nullptr},
      {"remap", &settings.remap, nullptr},
      {"disable", &settings.disabled, nullptr},
      {"small-code", nullptr, &settings.small_code},
      {"no-hint-warnings", nullptr, &settings.quiet_hints},
      {"dump", nullptr, &settings.dump},
      {"list-warnings", nullptr, &settings.list_warnings},
  };
  for (const auto &option : known) {
    if (strcmp(option.key, argument.key) != 0)
      continue;
    if (option.text && argument.value && *argument.value) {
      bool adds = option.text == &settings.disabled && settings.disabled;
      *option.text =
          adds ? concat(settings.disabled, ",", argument.value, nullptr) : argument.value;
      return true;
    }
    if (option.flag && !argument.value)
      return (*option.flag = true);
    error(option.text ? "%<-fplugin-arg-%s-%s%> needs a value"
                      : "%<-fplugin-arg-%s-%s%> takes no value",
          settings.name, argument.key);
    return false;
  }
  error("unknown argument %<-fplugin-arg-%s-%s%>; there are %s", settings.name, argument.key, help);
  return false;
}

static bool profile_options_agree() {
  if (settings.remap && !settings.profile) {
    error("sprof: renaming rules need a profile; add %<-fplugin-arg-%s-profile=%>", settings.name);
    return false;
  }
  bool instruments = profile_arc_flag || flag_test_coverage;
  if (!settings.profile || !(instruments || flag_profile_use || flag_branch_probabilities))
    return true;
  error("sprof: the profile %qs cannot be used together with %s; leave out one of them",
        settings.profile,
        instruments ? "-fprofile-generate or --coverage"
                    : "-fprofile-use or -fbranch-probabilities");
  return false;
}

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

int plugin_init(plugin_name_args *plugin, plugin_gcc_version *version) {
  if (!fits_compiler(version))
    return 1;
  static plugin_info information = {SPROF_VERSION, help};
  settings.name = plugin->base_name;
  settings.file = plugin->full_name;
  register_callback(settings.name, PLUGIN_INFO, nullptr, &information);
  for (int i = 0; i < plugin->argc; i++)
    if (!read_argument(plugin->argv[i]))
      exit(FATAL_EXIT_CODE);
  take_over_auto_profile();
  if (settings.list_warnings) {
    list_warnings();
    return 0;
  }
  // Exiting keeps it to one message: GCC would add that the plugin failed to initialize.
  if (!profile_options_agree() || !open_unit() || !add_passes(map_passes, ARRAY_SIZE(map_passes)) ||
      (settings.profile && !add_passes(profile_passes, ARRAY_SIZE(profile_passes))))
    exit(FATAL_EXIT_CODE);

  if (settings.profile) {
    keep_only_plain_warnings();
    avoid_half_vectors();
  }
  fit_into_build();
  carry_arguments(plugin);
  register_callback(settings.name, PLUGIN_START_UNIT, on_start, nullptr);
  register_callback(settings.name, PLUGIN_ALL_IPA_PASSES_START, on_parsed, nullptr);
  register_callback(settings.name, PLUGIN_FINISH_UNIT, on_finish, nullptr);
  return 0;
}
