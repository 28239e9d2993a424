// Renaming rules, and after a NUL a name to apply them to.
#include <stdlib.h>

#include "apply/remap/remap.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  size_t length = strnlen((const char *)data, size);
  struct sprof_remap *remap = NULL;
  sprof_error_destroy(sprof_remap_parse("rules", data, length, &remap));
  if (remap && length < size) {
    SPROF_AUTO_PROFILE struct sprof_profile *before = sprof_profile_create(), *after = NULL;
    const char *name =
        sprof_pool_string(before->pool, (const char *)data + length + 1, size - length - 1);
    sprof_push(&before->listed_names, name);
    size_t left_alone;
    after = sprof_remap_profile(remap, before, &left_alone);
    sprof_remap_equates(remap, name, after->listed_names.items[0]);
  }
  sprof_remap_destroy(remap);
  return 0;
}
