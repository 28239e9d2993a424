#include <libiberty/libiberty.h>
#include <stdlib.h>
#include <string.h>

#include "file.h"
#include "memory.h"

unsigned sprof_path_common_tail(const char *a, const char *b) {
  const char *at_a = a + strlen(a), *at_b = b + strlen(b);
  unsigned shared = 0;
  while (at_a > a && at_b > b && *--at_a == *--at_b)
    shared += *at_a != '/' && (at_a == a || at_a[-1] == '/') && (at_b == b || at_b[-1] == '/');
  return shared;
}

// Resolves "." and "..", and gives each component a final slash but no first one.
static char *components_of(const char *path) {
  SPROF_AUTO char *copy = xstrdup(path);
  char *result = SPROF_NEW(char, strlen(path) + 2), *end = result, *rest = NULL;
  for (char *part = strtok_r(copy, "/", &rest); part; part = strtok_r(NULL, "/", &rest)) {
    if (!strcmp(part, "..")) {
      while (end > result && --end > result && end[-1] != '/')
        ;
    } else if (strcmp(part, ".") != 0) {
      end = stpcpy(stpcpy(end, part), "/");
    }
  }
  *end = '\0';
  return result;
}

char *sprof_path_absolute(const char *path, const char *folder) {
  SPROF_AUTO char *joined = concat(path[0] == '/' ? "" : folder, "/", path, NULL);
  SPROF_AUTO char *full = components_of(joined);
  return sprof_asprintf("/%.*s", *full ? (int)strlen(full) - 1 : 0, full);
}

char *sprof_path_portable(const char *path, const char *folder) {
  SPROF_AUTO char *full = components_of(path);
  size_t shared = 0;
  if (path[0] == '/') {
    SPROF_AUTO char *base = components_of(folder);
    for (size_t i = 0; full[i] && full[i + 1] && full[i] == base[i]; i++)
      if (full[i] == '/')
        shared = i + 1;
  }
  size_t length = strlen(full + shared);
  return xstrndup(full + shared, length ? length - 1 : 0);
}

bool sprof_path_is_within(const char *path, const char *folder) {
  size_t length = strlen(folder);
  return !strncmp(path, folder, length) && strchr("/", path[length]);
}
