// Errors are returned values: NULL is success, anything else belongs to the caller.
// A message names the file, the cause and the remedy, and has no final period or newline.
#ifndef SPROF_SUPPORT_ERROR_H
#define SPROF_SUPPORT_ERROR_H

#define SPROF_PRINTF(index) __attribute__((format(printf, index, (index) + 1)))

struct sprof_error {
  char *message;
};

struct sprof_error *sprof_error_create(const char *format, ...) SPROF_PRINTF(1);

// Accepts NULL.
void sprof_error_destroy(struct sprof_error *error);

// As sprof_error_create, followed by ": " and the text of errno.
struct sprof_error *sprof_error_system(const char *format, ...) SPROF_PRINTF(1);

// Puts the text and ": " before the message, and returns `error`. NULL passes through.
struct sprof_error *sprof_error_prefix(struct sprof_error *error, const char *format, ...)
    SPROF_PRINTF(2);

// Returns from the calling function if `call` fails.
#define SPROF_TRY(call)                                                                            \
  do {                                                                                             \
    struct sprof_error *failure_ = (call);                                                         \
    if (failure_)                                                                                  \
      return failure_;                                                                             \
  } while (0)

#endif
