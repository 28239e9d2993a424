// Takes the parts of a line one by one. Each function skips blanks, and moves *at only if it
// succeeds.
#ifndef SPROF_SUPPORT_WORDS_H
#define SPROF_SUPPORT_WORDS_H

#include <ctype.h>
#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static inline const char *sprof_skip_blanks(const char *text) {
  return text + strspn(text, " \t");
}

static inline bool sprof_take_text(const char **at, const char *text) {
  const char *start = sprof_skip_blanks(*at);
  if (strncmp(start, text, strlen(text)) != 0)
    return false;
  *at = start + strlen(text);
  return true;
}

// Without a sign.
static inline bool sprof_take_number(const char **at, int base, uint64_t *ret) {
  const char *start = sprof_skip_blanks(*at);
  char *end;
  errno = 0;
  *ret = strtoull(start, &end, base);
  if (!isxdigit((unsigned char)*start) || end == start || errno)
    return false;
  *at = end;
  return true;
}

#endif
