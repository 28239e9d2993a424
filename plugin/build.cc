// What the build around the compiler needs: dependency files and compiler caches learn of the
// profile and of the plugin's build, and objects learn nothing of where sprof and the profile lie.
#include "map/map.h"

#include <cpplib.h>
#include <dlfcn.h>
#include <link.h>

// GCC does not install the headers of these. The weak ones are the C family's, then Fortran's.
void deps_add_dep(mkdeps *, const char *);
extern cpp_reader *parse_in __attribute__((weak));
extern char flag_no_line_commands __attribute__((weak)), flag_no_output __attribute__((weak));
void pp_file_change(const line_map_ordinary *) __attribute__((weak));
bool gfc_cpp_makedep() __attribute__((weak));
void gfc_cpp_add_dep(const char *, bool system) __attribute__((weak));

// sprof.so, whose contents change with every build of the plugin.
static struct {
  const char *path;
  bool searched_for; // the command line has no path for it
} loader;

static void find_loader() {
  for (unsigned i = 0; i < save_decoded_options_count; i++) {
    const cl_decoded_option &option = save_decoded_options[i];
    if (option.opt_index == OPT_fplugin_ && startswith(lbasename(option.arg), settings.name))
      loader.searched_for = !strchr(option.arg, '/');
  }
  link_map *library;
  void *handle = dlopen(settings.file, RTLD_LAZY | RTLD_NOLOAD);
  loader.path =
      handle && !dlinfo(handle, RTLD_DI_LINKMAP, &library) ? library->l_name : settings.file;
}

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

// A line marker means nothing to whoever reads the preprocessed text.
static void print_line_marker(const char *name) {
  pp_file_change(linemap_check_ordinary(linemap_add(line_table, LC_RENAME_VERBATIM, 0, name, 0)));
}

static uint64_t checksum_inputs() {
  return sprof_checksum_inputs(loader.path, unit.store ? sprof_store_checksum(unit.store) : 0,
                               settings.remap);
}

// sccache starts each compiler with a job server in Cargo's variable, and without make's.
static bool is_run_by_sccache() {
  return getenv("CARGO_MAKEFLAGS") && !getenv("MAKEFLAGS");
}

// ccache sets this variable, as some users do. It holds back -P, but not behind -Xpreprocessor.
static bool may_be_run_by_ccache() {
  const char *driver_options = getenv("COLLECT_GCC_OPTIONS");
  return getenv("CCACHE_DISABLE") && driver_options && !strstr(driver_options, "'-P'");
}

// Some releases of ccache read standard output instead.
static bool writes_file_of_ccache() {
  return asm_file_name && startswith(lbasename(asm_file_name), "cpp_stdout");
}

// A line of blanks, so that no harm is done if the reader is no cache after all.
static void print_as_blanks(uint64_t checksum) {
  for (int bit = 0; bit < 64; bit++)
    putchar(checksum >> bit & 1 ? '\t' : ' ');
  putchar('\n');
}

// A cache keys an object either by the files that the line markers name, or by the text itself.
// -P leaves out the markers. Its text must stay as it is, unless a cache asked for it.
static void declare_in_text() {
  if (writes_file_of_ccache())
    flag_no_line_commands = false;
  if (!flag_no_line_commands) {
    for (const char *path : {settings.profile, settings.remap, loader.path})
      if (path)
        print_line_marker(path);
    print_line_marker(sprof_asprintf("<sprof %016" PRIx64 ">", checksum_inputs()));
  } else if (!asm_file_name && (is_run_by_sccache() || may_be_run_by_ccache())) {
    // The source's name is missing from such text too, and it tells static functions apart.
    print_as_blanks(
        sprof_hash(main_input_filename, strlen(main_input_filename), checksum_inputs()));
  }
}

// The preprocessor has opened the main file, which must come first, and has read nothing yet.
static void declare_inputs(void *, void *) {
  if (cpp_get_options(parse_in)->preprocessed)
    return;
  // The command line then stands for the files, which Bazel would refuse as undeclared headers.
  if (settings.checksum) {
    if (strtoull(settings.checksum, nullptr, 16) != checksum_inputs())
      error_at(UNKNOWN_LOCATION,
               "sprof: the profile, the rules or the plugin changed after the flags "
               "were made; run %<sprof flags --bazel%> again");
    return;
  }
  // ccache's depend mode knows of no other files, but for a plugin that is given by its path.
  if (mkdeps *dependencies = cpp_get_deps(parse_in))
    for (const char *path :
         {settings.profile, settings.remap, loader.searched_for ? loader.path : nullptr})
      if (path)
        deps_add_dep(dependencies, path);
  if (flag_preprocess_only && !flag_no_output && cpp_get_options(parse_in)->lang != CLK_ASM)
    declare_in_text();
}

static void declare_fortran_inputs(void *, void *) {
  if (!gfc_cpp_makedep())
    return;
  gfc_cpp_add_dep(settings.profile, false);
  if (settings.remap)
    gfc_cpp_add_dep(settings.remap, false);
}

void fit_into_build() {
  find_loader();
  forget_paths();
  // Another machine compiles the preprocessed text, and the block map's paths start from here.
  if (getenv("ICECC_EXTRAFILES"))
    flag_working_directory = true;
  if (&parse_in)
    register_callback(settings.name, PLUGIN_PRAGMAS, declare_inputs, nullptr);
  if (settings.profile && &gfc_cpp_add_dep)
    register_callback(settings.name, PLUGIN_START_UNIT, declare_fortran_inputs, nullptr);
}
