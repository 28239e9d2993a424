#include "bytes.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "sprof needs a little-endian host");

enum { MAX_ULEB_SIZE = 10 };

struct sprof_cursor sprof_cursor_over(const void *data, size_t size) {
  const uint8_t *start = data ? data : (const void *)"";
  return (struct sprof_cursor){start, start, start + size, NULL};
}

void sprof_cursor_fail(struct sprof_cursor *cursor, const char *static_phrase) {
  if (!cursor->failure)
    cursor->failure = static_phrase;
  cursor->end = cursor->at;
}

struct sprof_error *sprof_cursor_error(const struct sprof_cursor *cursor) {
  if (!cursor->failure)
    return NULL;
  return sprof_error_create("%s at byte %td", cursor->failure, cursor->at - cursor->start);
}

uint64_t sprof_read_long_uleb(struct sprof_cursor *cursor) {
  uint64_t value = 0;
  unsigned shift = 0;
  for (const uint8_t *at = cursor->at; at < cursor->end; at++, shift += 7) {
    if (shift == 63 && *at > 1) {
      sprof_cursor_fail(cursor, "a number too large");
      return 0;
    }
    value |= (uint64_t)(*at & 0x7f) << shift;
    if (*at < 0x80) {
      cursor->at = at + 1;
      return value;
    }
  }
  sprof_cursor_fail(cursor, "cut off");
  return 0;
}

int64_t sprof_read_signed(struct sprof_cursor *cursor) {
  return sprof_unzigzag(sprof_read_uleb(cursor));
}

size_t sprof_read_index(struct sprof_cursor *cursor, size_t limit) {
  uint64_t index = sprof_read_uleb(cursor);
  if (index < limit)
    return index;
  sprof_cursor_fail(cursor, "an index out of range");
  return 0;
}

size_t sprof_read_count(struct sprof_cursor *cursor, size_t item_size) {
  uint64_t count = sprof_read_uleb(cursor);
  size_t size;
  if (!__builtin_mul_overflow(count, item_size, &size) && size <= sprof_cursor_left(cursor))
    return count;
  sprof_cursor_fail(cursor, "cut off");
  return 0;
}

const char *sprof_read_string(struct sprof_cursor *cursor) {
  size_t length = strnlen((const char *)cursor->at, sprof_cursor_left(cursor));
  const uint8_t *text = sprof_read_bytes(cursor, length + 1);
  return text ? (const char *)text : "";
}

struct sprof_cursor sprof_read_part(struct sprof_cursor *cursor, uint64_t size) {
  const uint8_t *part = sprof_read_bytes(cursor, size);
  return part ? (struct sprof_cursor){cursor->start, part, part + size, NULL} : *cursor;
}

void sprof_write_bytes(struct sprof_buffer *buffer, const void *data, size_t size) {
  if (!size)
    return;
  sprof_reserve(buffer, buffer->count + size);
  memcpy(buffer->items + buffer->count, data, size);
  buffer->count += size;
}

void sprof_write_fixed(struct sprof_buffer *buffer, uint64_t value, size_t size) {
  sprof_write_bytes(buffer, &value, size);
}

void sprof_write_uleb(struct sprof_buffer *buffer, uint64_t value) {
  sprof_reserve(buffer, buffer->count + MAX_ULEB_SIZE);
  uint8_t *at = buffer->items + buffer->count;
  for (; value >= 0x80; value >>= 7)
    *at++ = (uint8_t)(value | 0x80);
  *at++ = (uint8_t)value;
  buffer->count = (size_t)(at - buffer->items);
}

void sprof_write_signed(struct sprof_buffer *buffer, int64_t value) {
  sprof_write_uleb(buffer, sprof_zigzag(value));
}

void sprof_write_string(struct sprof_buffer *buffer, const char *text) {
  sprof_write_bytes(buffer, text, strlen(text) + 1);
}

void sprof_write_decimal(struct sprof_buffer *buffer, uint64_t value) {
  char digits[20], *end = digits + sizeof digits, *start = end;
  do
    *--start = (char)('0' + value % 10);
  while (value /= 10);
  sprof_write_bytes(buffer, start, (size_t)(end - start));
}

uint64_t sprof_hash(const void *data, size_t size, uint64_t seed) {
  return XXH3_64bits_withSeed(data, size, seed);
}
