#include "order.h"

#include <ctype.h>

#include "profile/order.h"

static bool is_name_byte(uint8_t byte) {
  return isalnum(byte) || byte == '_' || byte == '.' || byte == '$' || byte >= 0x80;
}

bool sprof_is_order(const void *data, size_t size) {
  const uint8_t *text = data;
  for (size_t i = 0; i < size; i++)
    if (!is_name_byte(text[i]) && text[i] != '\n')
      return false;
  return true;
}

struct sprof_error *sprof_order_write(const struct sprof_profile *profile,
                                      struct sprof_buffer *out) {
  SPROF_AUTO struct sprof_order order = sprof_order_functions(profile);
  sprof_foreach (function, &order) {
    size_t length = strlen(function->name);
    if (!function->is_outline || strchr(function->name, '\n') ||
        !sprof_is_order(function->name, length))
      continue;
    sprof_write_bytes(out, function->name, length);
    sprof_push(out, '\n');
  }
  return out->count ? NULL
                    : sprof_error_create("the profile has no names that a linker would know, "
                                         "only hashes or the like");
}
