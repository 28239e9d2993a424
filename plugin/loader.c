// This is sprof.so. A plugin fits one compiler, so this file only finds the build for the GCC that
// loaded it, in the folder sprof-gcc beside it, and hands over.
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <libgen.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "compat/version.h"

#define EXPORTED __attribute__((visibility("default")))

enum { VERSION_SIZE = 32 };

// How GCC's struct plugin_gcc_version begins, in every release.
struct gcc_version {
  const char *number, *date, *phase, *revision, *configuration;
};

typedef int init_function(void *plugin, struct gcc_version *version);

EXPORTED int plugin_is_GPL_compatible;
EXPORTED init_function plugin_init;

// GCC does not tell a plugin its target, but keeps cc1 and its kin in TARGET/VERSION/. The
// makefile names each build by the same rule.
static const char *find_target(char buffer[PATH_MAX]) {
  return realpath(program_invocation_name, buffer) ? basename(dirname(dirname(buffer))) : NULL;
}

static const char *find_own_folder(char buffer[PATH_MAX]) {
  Dl_info self;
  return dladdr((void *)find_own_folder, &self) && realpath(self.dli_fname, buffer)
             ? dirname(buffer)
             : NULL;
}

// The version of GCC that a build names, or "" if it names none. False if it cannot be read.
static bool read_version(const char *path, char version[static VERSION_SIZE]) {
  struct stat status;
  int fd = open(path, O_RDONLY | O_CLOEXEC);
  if (fd < 0)
    return false;
  size_t size = fstat(fd, &status) ? 0 : (size_t)status.st_size;
  char *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
  close(fd);
  *version = '\0';
  if (bytes == MAP_FAILED)
    return true;
  const char *found = memmem(bytes, size, BUILT_FOR, strlen(BUILT_FOR));
  if (found) {
    found += strlen(BUILT_FOR);
    snprintf(version, VERSION_SIZE, "%.*s", (int)MIN(bytes + size - found, VERSION_SIZE), found);
  }
  munmap(bytes, size);
  return true;
}

// Merely loading a build for another GCC would run its constructors, or fail on a missing symbol.
static init_function *load(const char *path, const char *version, const char *target) {
  char fitting[VERSION_SIZE];
  if (!read_version(path, fitting)) {
    if (errno == ENOENT)
      fprintf(stderr, "sprof: %s: the plugin has not been built for GCC %s on %s", path, version,
              target);
    else
      fprintf(stderr, "sprof: %s: %s", path, strerror(errno));
  } else if (!*fitting) {
    fprintf(stderr, "sprof: %s: this is damaged, or was built from an older sprof", path);
  } else if (strcmp(fitting, version) != 0) {
    fprintf(stderr, "sprof: %s: this was built for GCC %s, not for GCC %s", path, fitting, version);
  } else {
    void *build = dlopen(path, RTLD_NOW);
    init_function *init = build ? (init_function *)dlsym(build, "plugin_init") : NULL;
    if (init)
      return init;
    fprintf(stderr, "sprof: the plugin does not fit this build of GCC %s (%s)", version, dlerror());
  }
  fprintf(stderr, REMEDY_FORMAT, DRIVER_NAME);
  return NULL;
}

// icecream moves cc1 to /usr/bin. The build is then the one for the target that GCC was configured
// with, or else the only one for its version.
static void find_for_moved_compiler(const char *folder, const struct gcc_version *version,
                                    char path[static 2 * PATH_MAX]) {
  char pattern[2 * PATH_MAX];
  const char *option = strstr(version->configuration, "--target=");
  const char *target = option ? option + strlen("--target=") : "*";
  snprintf(pattern, sizeof pattern, "%s/sprof-gcc/%.*s-%s.so", folder, (int)strcspn(target, " "),
           target, version->number);
  glob_t found;
  if (!glob(pattern, 0, NULL, &found) && found.gl_pathc == 1)
    snprintf(path, 2 * PATH_MAX, "%s", found.gl_pathv[0]);
  globfree(&found);
}

int plugin_init(void *plugin, struct gcc_version *version) {
  char compiler[PATH_MAX], self[PATH_MAX], path[2 * PATH_MAX];
  const char *target = find_target(compiler), *folder = find_own_folder(self);
  if (!folder) {
    perror("sprof: cannot locate the plugin");
    return 1;
  }
  bool is_moved = !target || !strcmp(target, "usr");
  target = is_moved ? "this-target" : target;
  snprintf(path, sizeof path, "%s/sprof-gcc/%s-%s.so", folder, target, version->number);
  if (is_moved)
    find_for_moved_compiler(folder, version, path);
  init_function *init = load(path, version->number, target);
  return init ? init(plugin, version) : 1;
}
