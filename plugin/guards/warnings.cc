// Many of GCC's warnings come from optimized code, and so appear and vanish as inlining, cloning
// and threading change. With a profile, such a warning is given only if the same compile without
// the profile gives it too. That compile is run when the first one comes up, so clean code pays
// nothing. At link time there is nothing to compare with, and none is given.
#include "guards.h"

#include "compat/diagnostics.h"

static locations_hook gcc_hook;
static vec<const char *> plain_command;

// These would write over the real compile's files.
static bool has_side_output(const char *option) {
  for (const char *prefix :
       {"-fdump-", "-fopt-info", "-fstack-usage", "-fcallgraph-info", "-fsave-optimization-record"})
    if (startswith(option, prefix))
      return true;
  return false;
}

static void remember_command() {
  for (unsigned i = 0; i < save_decoded_options_count; i++) {
    const cl_decoded_option &option = save_decoded_options[i];
    // A mapper holds a conversation, which a second compile would disturb.
    if (option.opt_index == OPT_fmodule_mapper_ && option.arg[0] == '<')
      return plain_command.truncate(0);
    if (!has_side_output(option.canonical_option[0]))
      for (size_t word = 0; word < option.canonical_option_num_elements; word++)
        plain_command.safe_push(option.canonical_option[word]);
  }
  plain_command.safe_push(sprof_asprintf("-fplugin-arg-%s-list-warnings", settings.name));
  plain_command.safe_push(nullptr);
}

static bool can_compile_again() {
  struct stat source;
  return !in_lto_p && !plain_command.is_empty() && num_in_fnames &&
         !startswith(in_fnames[0], "/dev/") && !stat(in_fnames[0], &source) &&
         S_ISREG(source.st_mode);
}

static sprof_table *list_plain_warnings() {
  sprof_table *keys = sprof_table_create(0);
  if (!can_compile_again())
    return keys;
  pex_obj *compiler = pex_init(PEX_USE_PIPES, settings.name, nullptr);
  int failure;
  FILE *list = pex_run(compiler, 0, plain_command[0], const_cast<char **>(plain_command.address()),
                       nullptr, HOST_BIT_BUCKET, &failure)
                   ? nullptr
                   : pex_read_output(compiler, false);
  bool added;
  for (uint64_t key; list && fread(&key, sizeof key, 1, list) == 1;)
    sprof_table_get(keys, &key, sizeof key, &added);
  pex_free(compiler);
  return keys;
}

// 0 unless the warning is turned on, and comes after a profile has begun to change the code.
static uint64_t key_of(diagnostic_info *warning) {
  int option = option_of(warning);
  if (symtab->state < IPA_SSA || !option || !has_message(warning) ||
      !option_enabled(option, lang_hooks.option_lang_mask(), &global_options) ||
      (warning->m_iinfo.m_allsyslocs && !warn_system_headers))
    return 0;
  expanded_location where = expand_location(diagnostic_location(warning));
  const int place[] = {option, where.line, where.column};
  const char *file = where.file ? where.file : "";
  return sprof_hash(place, sizeof place, sprof_hash(file, strlen(file), 0)) | 1;
}

static void install(void *, void *hook) {
  if (locations_hook_of(global_dc) != (locations_hook)hook)
    gcc_hook = std::exchange(locations_hook_of(global_dc), (locations_hook)hook);
}

static void use_hook(locations_hook hook) {
  install(nullptr, (void *)hook);
  // GCC resets its hooks when it frees the front end's data for -flto.
  register_callback(settings.name, PLUGIN_EARLY_GIMPLE_PASSES_START, install, (void *)hook);
}

static void filter(hook_context context, diagnostic_info *warning) {
  static sprof_table *plain_warnings;
  gcc_hook(context, warning);
  uint64_t key = key_of(warning);
  if (!key)
    return;
  if (!plain_warnings)
    plain_warnings = list_plain_warnings();
  // GCC drops a warning whose option is off, as this one is wherever code is made.
  if (!sprof_table_find(plain_warnings, &key, sizeof key))
    option_of(warning) = OPT_fsyntax_only;
}

void keep_only_plain_warnings() {
  remember_command();
  use_hook(filter);
}

// Pragmas may yet drop a warning that the hook sees, so it is listed once GCC has counted it.
static void list_if_given(uint64_t next_key) {
  static uint64_t key;
  static int given;
  if (std::exchange(given, warningcount + werrorcount) != given && key)
    fwrite(&key, sizeof key, 1, stdout);
  key = next_key;
}

static void list(hook_context context, diagnostic_info *warning) {
  gcc_hook(context, warning);
  if (has_message(warning))
    list_if_given(key_of(warning));
}

// GCC has yet to write its dependency file.
static void stop_listing(void *, void *) {
  list_if_given(0);
  fflush(stdout);
  _exit(0);
}

void list_warnings() {
  asm_file_name = HOST_BIT_BUCKET;
  use_hook(list);
  register_callback(settings.name, PLUGIN_FINISH_UNIT, stop_listing, nullptr);
}
