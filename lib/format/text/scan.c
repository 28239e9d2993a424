#include "scan.h"

#include <libiberty/safe-ctype.h>
#include <stdlib.h>

void sprof_scan_init(struct scanner *in, const void *data, size_t size, struct sprof_pool *pool) {
  *in = (struct scanner){.pool = pool};
  sprof_lines_init(&in->lines, data, size);
}

void sprof_scan_deinit(struct scanner *in) {
  sprof_lines_deinit(&in->lines);
  free(in->scratch.items);
}

void sprof_scan_fail(struct scanner *in, const char *complaint) {
  if (!in->error)
    in->error = sprof_error_create("line %zu: %s; correct it, or restore the file from a good copy",
                                   in->lines.number, complaint);
  in->at = in->end;
}

static bool next_line(struct scanner *in) {
  if (in->at != in->end)
    sprof_scan_fail(in, "a word that does not belong here");
  for (const char *line; !in->error && (line = sprof_lines_next(&in->lines));) {
    in->at = line + strspn(line, " \t");
    in->end = line + in->lines.length;
    if (*in->at != '#')
      return true;
  }
  in->at = in->end = "";
  return false;
}

bool sprof_scan_line(struct scanner *in) {
  if (!next_line(in))
    sprof_scan_fail(in, "the profile is cut off before 'end-of-profile'");
  return !in->error;
}

void sprof_scan_finish(struct scanner *in) {
  if (next_line(in))
    sprof_scan_fail(in, "text after the end of the profile");
}

static bool take(struct scanner *in, char c) {
  bool next = in->at < in->end && *in->at == c;
  in->at += next;
  return next;
}

static void end_word(struct scanner *in) {
  if (in->at < in->end && !ISBLANK(*in->at))
    sprof_scan_fail(in, "a stray character after a word or a number");
  while (in->at < in->end && ISBLANK(*in->at))
    in->at++;
}

static bool take_word(struct scanner *in, const char *word) {
  const char *at = in->at;
  for (; *word; word++, at++)
    if (at == in->end || *at != *word)
      return false;
  if (word[-1] != '=' && at < in->end && !ISBLANK(*at) && *at != ',')
    return false;
  in->at = at;
  return true;
}

bool sprof_scan_word(struct scanner *in, const char *word) {
  if (!take_word(in, word))
    return false;
  if (in->at[-1] != '=')
    end_word(in);
  return true;
}

// 16 for what is no digit.
static unsigned digit_value(char c) {
  if (ISDIGIT(c))
    return (unsigned)(c - '0');
  return ISXDIGIT(c) ? (unsigned)(TOLOWER(c) - 'a' + 10) : 16;
}

static uint64_t take_digits(struct scanner *in, unsigned base, uint64_t most) {
  const char *start = in->at;
  uint64_t value = 0;
  bool overflow = false;
  for (; in->at < in->end && digit_value(*in->at) < base; in->at++)
    overflow |= __builtin_mul_overflow(value, base, &value) ||
                __builtin_add_overflow(value, digit_value(*in->at), &value);
  if (in->at == start)
    sprof_scan_fail(in, "a number is missing");
  else if (overflow || value > most)
    sprof_scan_fail(in, "a number is too large");
  return in->error ? 0 : value;
}

uint64_t sprof_scan_number(struct scanner *in, uint64_t most) {
  uint64_t value = take_digits(in, 10, most);
  end_word(in);
  return value;
}

uint64_t sprof_scan_hex(struct scanner *in, uint64_t most) {
  uint64_t value = take_digits(in, 16, most);
  end_word(in);
  return value;
}

struct sprof_key sprof_scan_key(struct scanner *in) {
  bool negative = take(in, '-');
  int64_t line = (int64_t)take_digits(in, 10, (uint64_t)INT32_MAX + negative);
  struct sprof_key key = {.line = (int32_t)(negative ? -line : line)};
  key.discriminator = take(in, '.') ? (uint32_t)take_digits(in, 10, UINT32_MAX) : 0;
  key.column = take(in, ':') ? (uint32_t)take_digits(in, 10, UINT32_MAX) : 0;
  end_word(in);
  return key;
}

static uint8_t take_escape(struct scanner *in) {
  if (in->end - in->at < 3 || *in->at != 'x' || !ISXDIGIT(in->at[1]) || !ISXDIGIT(in->at[2])) {
    sprof_scan_fail(in, "a backslash without 'x' and two hexadecimal digits");
    return 0;
  }
  in->at += 3;
  return (uint8_t)(digit_value(in->at[-2]) * 16 + digit_value(in->at[-1]));
}

static void take_quoted(struct scanner *in) {
  in->scratch.count = 0;
  sprof_reserve(&in->scratch, 1);
  while (in->at < in->end && *in->at != '"')
    sprof_push(&in->scratch, take(in, '\\') ? take_escape(in) : (uint8_t)*in->at++);
  if (!take(in, '"'))
    sprof_scan_fail(in, "a quotation mark is missing");
}

const char *sprof_scan_name(struct scanner *in) {
  const char *name = in->at;
  size_t length;
  if (take(in, '"')) {
    take_quoted(in);
    name = (const char *)in->scratch.items;
    length = in->scratch.count;
  } else {
    while (in->at < in->end && !ISBLANK(*in->at))
      in->at++;
    length = (size_t)(in->at - name);
    if (!length)
      sprof_scan_fail(in, "a name is missing");
  }
  if (length && memchr(name, 0, length))
    sprof_scan_fail(in, "a name holds a zero byte");
  end_word(in);
  return in->error ? "" : sprof_pool_string(in->pool, name, length);
}

unsigned sprof_scan_choice(struct scanner *in, const char *const *words, unsigned count) {
  for (unsigned i = 0; i < count; i++)
    if (sprof_scan_word(in, words[i]))
      return i;
  sprof_scan_fail(in, "an unknown kind");
  return 0;
}

uint32_t sprof_scan_set(struct scanner *in, const char *const *words) {
  uint32_t bits = 0;
  do {
    unsigned i = 0;
    while (words[i] && !take_word(in, words[i]))
      i++;
    if (!words[i] && in->at < in->end && !ISDIGIT(*in->at))
      sprof_scan_fail(in, "an unknown word in a list");
    bits |= words[i] ? 1U << i : (uint32_t)take_digits(in, 10, UINT32_MAX);
  } while (take(in, ','));
  end_word(in);
  return bits;
}
