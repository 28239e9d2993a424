// sprof flags: the compiler options that turn the plugin on.
#include <errno.h>
#include <libiberty/libiberty.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "apply/match.h"
#include "command.h"
#include "plain_path.h"

enum { OPTION_REMAP = 256, OPTION_CC };

struct request {
  const char *profile, *remap, *compiler;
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

static void print_flags(const struct paths *paths) {
  printf("-fplugin=%s/sprof.so", paths->plugin_folder);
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

static struct sprof_error *check_rereadable(const char *path) {
  struct stat status;
  if (!stat(path, &status) && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode))
    return sprof_error_create("%s: every compile reads this anew; save it as a regular file", path);
  return NULL;
}

static struct sprof_error *check_profile(const char *path) {
  SPROF_TRY(check_rereadable(path));
  SPROF_AUTO_PROFILE struct sprof_profile *profile = NULL;
  uint64_t checksum;
  return sprof_store_read(path, &checksum, &profile);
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
  // $(sprof flags) discards our status. With the flags printed, bad input stops the build too,
  // instead of leaving it unoptimized.
  print_flags(&paths);
  if (request->profile)
    SPROF_TRY(check_profile(request->profile));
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
      {"remap", OPTION_REMAP, "FILE", 0, "Rename the profile's functions by these rules", 0},
      {"cc", OPTION_CC, "GCC", 0, "Make sure that this compiler can load the plugin", 0},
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
