// Names and counts, made fit to show. Names come from files, so they may hold any bytes.
#ifndef SPROF_INSPECT_PRINTABLE_H
#define SPROF_INSPECT_PRINTABLE_H

#include <jansson.h>
#include <stdint.h>

// The text itself if it is UTF-8; otherwise with each byte beyond ASCII as \xHH. The caller frees
// the result of this function and of the next two.
char *sprof_as_utf8(const char *text);

// As above, and with control characters as \xHH too.
char *sprof_printable(const char *text);

// As above, and demangled if it is a C++ name.
char *sprof_display_name(const char *linkage_name);

// What `convert`, one of the above, makes of the text.
json_t *sprof_json_text(char *(*convert)(const char *), const char *text);

// Jansson has no unsigned integers, so counts from 2^63 are given as reals.
static inline json_t *json_count(uint64_t count) {
  return count > INT64_MAX ? json_real((double)count) : json_integer((json_int_t)count);
}

#endif
