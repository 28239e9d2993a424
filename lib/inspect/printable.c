#include "printable.h"

#include <libiberty/demangle.h>
#include <setjmp.h>
#include <stdio.h>

#include "support/bytes.h"

// Back-references let a short mangling stand for an astronomically long name.
enum { MAX_DEMANGLED = 1 << 14 };

static bool is_utf8(const char *text) {
  json_auto_t *string = json_string(text);
  return string;
}

// The size of the character at `at`, if it moves the cursor or turns the direction of text; or 0.
static size_t control_size(const uint8_t *at) {
  if (at[0] < ' ' || at[0] == 0x7f)
    return 1;
  if (at[0] == 0xc2 && at[1] >= 0x80 && at[1] <= 0x9f)
    return 2;
  bool separator_or_embedding = at[0] == 0xe2 && at[1] == 0x80 && at[2] >= 0xa8 && at[2] <= 0xae;
  bool isolate = at[0] == 0xe2 && at[1] == 0x81 && at[2] >= 0xa6 && at[2] <= 0xa9;
  return separator_or_embedding || isolate ? 3 : 0;
}

static char *escape(const char *text, bool controls) {
  bool utf8 = is_utf8(text);
  char *result = SPROF_NEW(char, 4 * strlen(text) + 1), *end = result;
  for (const uint8_t *at = (const uint8_t *)text; *at;) {
    size_t size = controls ? control_size(at) : 0;
    if (!utf8 && *at >= 0x80)
      size = 1;
    if (!size)
      *end++ = (char)*at++;
    while (size--)
      end += sprintf(end, "\\x%02x", *at++);
  }
  return result;
}

char *sprof_as_utf8(const char *text) {
  return escape(text, false);
}

char *sprof_printable(const char *text) {
  return escape(text, true);
}

struct demangled {
  char text[MAX_DEMANGLED];
  size_t length;
  jmp_buf too_long;
};

static void append(const char *piece, size_t length, void *context) {
  struct demangled *name = context;
  if (length >= MAX_DEMANGLED - name->length)
    longjmp(name->too_long, 1);
  *(char *)mempcpy(name->text + name->length, piece, length) = '\0';
  name->length += length;
}

// The demangler's callback form allocates only on the stack, so it may be left by a jump.
static bool demangle(const char *linkage_name, struct demangled *ret) {
  ret->length = 0;
  if (setjmp(ret->too_long))
    return false;
  return cplus_demangle_v3_callback(linkage_name, DMGL_PARAMS | DMGL_ANSI, append, ret) &&
         ret->length;
}

char *sprof_display_name(const char *linkage_name) {
  struct demangled name;
  return sprof_printable(demangle(linkage_name, &name) ? name.text : linkage_name);
}

json_t *sprof_json_text(char *(*convert)(const char *), const char *text) {
  SPROF_AUTO char *converted = convert(text);
  return json_string(converted);
}
