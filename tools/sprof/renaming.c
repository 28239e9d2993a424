#include "renaming.h"

#include <libiberty/libiberty.h>

struct sprof_error *renaming_init(struct renaming *renaming, const char *path) {
  *renaming = (struct renaming){path, NULL};
  return path ? sprof_remap_read(path, &renaming->rules) : NULL;
}

void renaming_deinit(struct renaming *renaming) {
  sprof_remap_destroy(renaming->rules);
}

void renaming_apply(const struct renaming *renaming, const char *name,
                    struct sprof_profile **profile) {
  if (!renaming->rules)
    return;
  size_t left_alone;
  struct sprof_profile *renamed = sprof_remap_profile(renaming->rules, *profile, &left_alone);
  sprof_profile_destroy(*profile);
  *profile = renamed;
  if (!left_alone)
    return;
  SPROF_AUTO char *message = sprof_asprintf(
      "%s: %zu of the names that %s applies to cannot be written anew, and stay as they "
      "are; 'sprof flags --remap' makes the compiler match them",
      name, left_alone, renaming->path);
  print_notice(message);
}
