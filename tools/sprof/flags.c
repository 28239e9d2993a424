// sprof flags: the compiler options that turn the plugin on.
#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <libiberty/libiberty.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "apply/inputs.h"
#include "apply/match.h"
#include "command.h"
#include "plain_path.h"
#include "support/folder.h"

enum { OPTION_REMAP = 256, OPTION_CC, OPTION_FILES, OPTION_BAZEL, OPTION_GUESS };

struct request {
  const char *profile, *remap, *compiler;
  bool guess;
  enum { PRINT_FLAGS, PRINT_FILES, PRINT_BAZELRC } form;
};

// Each is absolute, and a single word to the shell and to make.
struct paths {
  char *plugin_folder; // the folder of this program and of sprof.so
  char *profile, *remap;
};

static void paths_deinit(struct paths *paths) {
  free(paths->plugin_folder);
  free(paths->profile);
  free(paths->remap);
}

static struct sprof_error *find_paths(const struct request *request, struct paths *ret) {
  SPROF_TRY(plain_plugin_folder(&ret->plugin_folder));
  if (request->profile)
    SPROF_TRY(plain_path(request->profile, &ret->profile));
  return request->remap ? plain_path(request->remap, &ret->remap) : NULL;
}

static const char guess_option[] = "-fplugin-arg-sprof-guess";

static void print_flags(const struct paths *paths, bool guess) {
  printf("-fplugin=%s/sprof.so", paths->plugin_folder);
  if (guess)
    printf(" %s", guess_option);
  if (paths->profile)
    printf(" -fplugin-arg-sprof-profile=%s", paths->profile);
  if (paths->remap)
    printf(" -fplugin-arg-sprof-remap=%s", paths->remap);
  // libtool drops the options above when it links a library. It keeps these, which restore them.
  printf(" -specs=%s/sprof.specs", paths->plugin_folder);
  if (paths->profile)
    printf(" -fprofile-dir=sprof=%s", paths->profile);
  // Clang's tools read GCC's commands, and under -Werror refuse the last two. The specs hide this
  // option from GCC. 'sprof scrub' relies on its coming last.
  puts(" -Wno-unused-command-line-argument");
}

static struct sprof_error *print_files(const struct paths *paths, uint64_t checksum) {
  enum { SPELT_BITS = 24 };
  SPROF_AUTO char *folder = sprof_asprintf("%s/sprof-gcc", paths->plugin_folder);
  SPROF_CLEANUP(sprof_paths_deinit) struct sprof_paths builds = {0};
  SPROF_TRY(sprof_folder_list(folder, &builds));
  sprof_foreach (build, &builds)
    if (!fnmatch("*.so", *build, 0))
      printf("%s:", *build);
  if (paths->profile)
    printf("%s:", paths->profile);
  if (paths->remap)
    printf("%s:", paths->remap);
  // icecream 1.4 knows its archive of these files by the list of their names, and fails to renew it
  // when one changes. So repeats of the last two names spell out the checksum.
  for (int bit = 0; bit < SPELT_BITS; bit++)
    printf("%s/sprof.%s:", paths->plugin_folder, checksum >> bit & 1 ? "so" : "specs");
  printf("%s/sprof.so:%s/sprof.specs\n", paths->plugin_folder, paths->plugin_folder);
  return NULL;
}

// Bazel's cache knows a file that no rule declares only by the command line.
static void print_bazelrc(const struct paths *paths, bool guess, uint64_t checksum) {
  for (const char *const *step = (const char *const[]){"copt", "linkopt", NULL}; *step; step++) {
    printf("build --%s=-fplugin=%s/sprof.so\n", *step, paths->plugin_folder);
    if (guess)
      printf("build --%s=%s\n", *step, guess_option);
    if (paths->profile)
      printf("build --%s=-fplugin-arg-sprof-profile=%s\n", *step, paths->profile);
    if (paths->remap)
      printf("build --%s=-fplugin-arg-sprof-remap=%s\n", *step, paths->remap);
    printf("build --%s=-fplugin-arg-sprof-checksum=%016" PRIx64 "\n", *step, checksum);
  }
}

static struct sprof_error *check_rereadable(const char *path) {
  struct stat status;
  if (!stat(path, &status) && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode))
    return sprof_error_create("%s: every compile reads this anew; save it as a regular file", path);
  return NULL;
}

static struct sprof_error *check_profile(const char *path, uint64_t *checksum) {
  SPROF_TRY(check_rereadable(path));
  SPROF_AUTO_PROFILE struct sprof_profile *profile = NULL;
  return sprof_store_read(path, checksum, &profile);
}

static struct sprof_error *check_remap(const char *path) {
  SPROF_TRY(check_rereadable(path));
  struct sprof_remap *remap;
  SPROF_TRY(sprof_remap_read(path, &remap));
  sprof_remap_destroy(remap);
  return NULL;
}

// The compiler, or the loader inside it, says what is wrong.
static struct sprof_error *check_compiler(const char *compiler, const char *plugin_folder) {
  SPROF_AUTO char *plugin = sprof_asprintf("-fplugin=%s/sprof.so", plugin_folder);
  char *const argv[] = {(char *)compiler, plugin, "-fsyntax-only", "-xc", "/dev/null", NULL};
  int status, cause;
  if (pex_one(PEX_LAST | PEX_SEARCH, compiler, argv, "sprof", NULL, NULL, &status, &cause)) {
    errno = cause;
    return sprof_error_system("cannot run %s", compiler);
  }
  return status ? sprof_error_create("%s cannot load the plugin, which needs GCC 12 or later and a "
                                     "build of its own: 'make GCC=%s' in sprof's source folder",
                                     compiler, compiler)
                : NULL;
}

static struct sprof_error *answer(const struct request *request) {
  SPROF_CLEANUP(paths_deinit) struct paths paths = {0};
  SPROF_TRY(find_paths(request, &paths));
  uint64_t checksum = 0;
  struct sprof_error *error = request->profile ? check_profile(request->profile, &checksum) : NULL;
  SPROF_AUTO char *loader = sprof_asprintf("%s/sprof.so", paths.plugin_folder);
  // $(sprof flags) discards our status. With the flags printed, bad input stops the build too,
  // instead of leaving it unoptimized.
  if (request->form == PRINT_FLAGS)
    print_flags(&paths, request->guess);
  else if (request->form == PRINT_BAZELRC)
    print_bazelrc(&paths, request->guess, sprof_checksum_inputs(loader, checksum, paths.remap));
  else if (!error)
    error = print_files(&paths, sprof_checksum_inputs(loader, checksum, paths.remap));
  SPROF_TRY(error);
  if (request->remap)
    SPROF_TRY(check_remap(request->remap));
  return request->compiler ? check_compiler(request->compiler, paths.plugin_folder) : NULL;
}

static error_t parse_option(int key, char *value, struct argp_state *state) {
  struct request *request = state->input;
  if (value && !*value)
    argp_error(state, "a file name is empty");
  switch (key) {
  case OPTION_REMAP:
    request->remap = value;
    return 0;
  case OPTION_CC:
    request->compiler = value;
    return 0;
  case OPTION_GUESS:
    request->guess = true;
    return 0;
  case OPTION_FILES:
  case OPTION_BAZEL:
    request->form = key == OPTION_FILES ? PRINT_FILES : PRINT_BAZELRC;
    return 0;
  case ARGP_KEY_ARG:
    if (request->profile)
      argp_error(state, "a build takes one profile; 'sprof merge' makes one of several");
    request->profile = value;
    return 0;
  case ARGP_KEY_END:
    if (request->remap && !request->profile)
      argp_error(state, "--remap needs a profile");
    return 0;
  default:
    return ARGP_ERR_UNKNOWN;
  }
}

static int run(int argc, char **argv) {
  static const struct argp_option options[] = {
      {"guess", OPTION_GUESS, NULL, 0,
       "Optimize by learned estimates, also where there is no profile", 0},
      {"remap", OPTION_REMAP, "FILE", 0, "Rename the profile's functions by these rules", 0},
      {"cc", OPTION_CC, "GCC", 0, "Make sure that this compiler can load the plugin", 0},
      {"files", OPTION_FILES, NULL, 0,
       "Print the files that such a compile reads instead, with colons between them, as for "
       "ICECC_EXTRAFILES",
       0},
      {"bazel", OPTION_BAZEL, NULL, 0, "Print them as lines for a bazelrc file", 0},
      {0}};
  static const struct argp parser = {
      .options = options,
      .parser = parse_option,
      .args_doc = "[PROFILE]",
      .doc = "Print GCC's options for a program that can be recorded and, given a PROFILE, is "
             "optimized by it.\v"
             "They are right for compiling and for linking, in any folder:\n"
             "  make -B CFLAGS=\"-O2 $(sprof flags app.sprof)\""};
  struct request request = {0};
  if (argp_parse(&parser, argc, argv, 0, NULL, &request))
    return STATUS_USAGE;
  return conclude(answer(&request));
}

COMMAND("flags", "Print the compiler options for a build", run);
