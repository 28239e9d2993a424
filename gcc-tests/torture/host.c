// Loads a module with lazy binding, and runs its `main`.
//
//   host MODULE
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv) {
  if (argc != 2) {
    fputs("usage: host MODULE\n", stderr);
    return 2;
  }
  void *module = dlopen(argv[1], RTLD_LAZY);
  int (*start)(int, char **) = module ? dlsym(module, "main") : NULL;
  if (!start) {
    fprintf(stderr, "host: %s\n", dlerror());
    return 1;
  }
  return start(argc - 1, argv + 1);
}
