// This is sprof.so. A plugin fits one compiler, so this file only finds the build for the GCC that
// loaded it, in the folder sprof-gcc beside it, and hands over.
#include <dlfcn.h>
#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))

// How GCC's struct plugin_gcc_version begins, in every release.
struct gcc_version {
  const char *number;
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

static init_function *load(const char *path, const char *version, const char *target) {
  void *build = dlopen(path, RTLD_NOW);
  init_function *init = build ? (init_function *)dlsym(build, "plugin_init") : NULL;
  if (init)
    return init;
  const char *driver = getenv("COLLECT_GCC");
  if (access(path, F_OK))
    fprintf(stderr, "sprof: %s: the plugin has not been built for GCC %s on %s", path, version,
            target);
  else
    fprintf(stderr, "sprof: %s", dlerror());
  fprintf(stderr,
          "; in sprof's source folder, run 'make GCC=%s', and 'make install' if you use an "
          "installed sprof\n",
          driver ? driver : "/path/to/gcc");
  return NULL;
}

int plugin_init(void *plugin, struct gcc_version *version) {
  char compiler[PATH_MAX], self[PATH_MAX], path[2 * PATH_MAX];
  const char *target = find_target(compiler), *folder = find_own_folder(self);
  if (!target || !folder) {
    perror("sprof: cannot locate the compiler and the plugin");
    return 1;
  }
  snprintf(path, sizeof path, "%s/sprof-gcc/%s-%s.so", folder, target, version->number);
  init_function *init = load(path, version->number, target);
  return init ? init(plugin, version) : 1;
}
