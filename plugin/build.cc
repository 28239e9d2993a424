// What the build around the compiler needs: dependency files and compiler caches learn of the
// profile, and objects learn nothing of where sprof and the profile lie.
#include "plugin.h"

#include <cpplib.h>

// GCC does not install the headers of these. The weak ones are the C family's, then Fortran's.
void deps_add_dep(mkdeps *, const char *);
extern cpp_reader *parse_in __attribute__((weak));
void pp_file_change(const line_map_ordinary *) __attribute__((weak));
bool gfc_cpp_makedep() __attribute__((weak));
void gfc_cpp_add_dep(const char *, bool system) __attribute__((weak));

static bool names_our_files(const cl_decoded_option &option) {
  switch (option.opt_index) {
  case OPT_fplugin_:
    return startswith(lbasename(option.arg), settings.name);
  case OPT_fplugin_arg_:
    return startswith(option.arg, settings.name);
  case OPT_fprofile_dir_:
    return startswith(option.arg, "sprof="); // see sprof.specs
  case OPT_fauto_profile:
  case OPT_fauto_profile_:
  case OPT_iplugindir_:
    return true;
  default:
    return false;
  }
}

// GCC copies the saved options to DW_AT_producer, to link-time objects and to .GCC.command.line.
static void forget_paths() {
  unsigned kept = 0;
  for (unsigned i = 0; i < save_decoded_options_count; i++)
    if (!names_our_files(save_decoded_options[i]))
      save_decoded_options[kept++] = save_decoded_options[i];
  save_decoded_options_count = kept;
}

// A line marker means nothing to whoever reads the preprocessed text, and -P leaves it out.
static void print_line_marker(const char *name) {
  pp_file_change(linemap_check_ordinary(linemap_add(line_table, LC_RENAME_VERBATIM, 0, name, 0)));
}

// ccache keys an object either by the files that the line markers name, or by the text itself.
static void declare_input(const char *path, uint64_t checksum) {
  if (mkdeps *dependencies = cpp_get_deps(parse_in))
    deps_add_dep(dependencies, path);
  if (flag_preprocess_only) {
    print_line_marker(path);
    print_line_marker(xasprintf("<sprof %016" PRIx64 ">", checksum));
  }
}

// The preprocessor has opened the main file, which must come first, and has read nothing yet.
static void declare_inputs(void *, void *) {
  if (cpp_get_options(parse_in)->preprocessed)
    return;
  declare_input(settings.profile, sprof_store_checksum(unit.store));
  SPROF_CLEANUP(sprof_file_deinit) sprof_file rules{};
  if (settings.remap && succeeded(sprof_file_init(&rules, settings.remap)))
    declare_input(settings.remap, sprof_hash(rules.data, rules.size, 0));
}

static void declare_fortran_inputs(void *, void *) {
  if (!gfc_cpp_makedep())
    return;
  gfc_cpp_add_dep(settings.profile, false);
  if (settings.remap)
    gfc_cpp_add_dep(settings.remap, false);
}

void fit_into_build() {
  forget_paths();
  if (settings.profile && &parse_in)
    register_callback(settings.name, PLUGIN_PRAGMAS, declare_inputs, nullptr);
  if (settings.profile && &gfc_cpp_add_dep)
    register_callback(settings.name, PLUGIN_START_UNIT, declare_fortran_inputs, nullptr);
}
