#include "error.h"

#include <errno.h>
#include <libiberty/libiberty.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "memory.h"

static struct sprof_error *wrap(char *message) {
  struct sprof_error *error = SPROF_NEW(struct sprof_error, 1);
  error->message = message;
  return error;
}

__attribute__((format(printf, 1, 0))) static char *join(const char *format, va_list arguments,
                                                        const char *cause) {
  SPROF_AUTO char *subject = sprof_vasprintf(format, arguments);
  return sprof_asprintf("%s: %s", subject, cause);
}

struct sprof_error *sprof_error_create(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  struct sprof_error *error = wrap(sprof_vasprintf(format, arguments));
  va_end(arguments);
  return error;
}

void sprof_error_destroy(struct sprof_error *error) {
  if (error)
    free(error->message);
  free(error);
}

struct sprof_error *sprof_error_system(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  struct sprof_error *error = wrap(join(format, arguments, strerror(errno)));
  va_end(arguments);
  return error;
}

struct sprof_error *sprof_error_prefix(struct sprof_error *error, const char *format, ...) {
  if (!error)
    return NULL;
  SPROF_AUTO char *cause = error->message;
  va_list arguments;
  va_start(arguments, format);
  error->message = join(format, arguments, cause);
  va_end(arguments);
  return error;
}
