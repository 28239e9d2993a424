// Binary data: one checked cursor for all input, one buffer for all output. Little-endian.
#ifndef SPROF_SUPPORT_BYTES_H
#define SPROF_SUPPORT_BYTES_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "error.h"
#include "memory.h"

// The first failure sticks: `at` stays where it happened, and every later read gives 0 or "". So a
// parser may read a whole structure and then call sprof_cursor_error once.
// Invariant: start <= at <= end.
struct sprof_cursor {
  const uint8_t *start, *at, *end;
  const char *failure; // a static phrase, or NULL
};

struct sprof_cursor sprof_cursor_over(const void *data, size_t size);
void sprof_cursor_fail(struct sprof_cursor *cursor, const char *static_phrase);

// NULL, or "PHRASE at byte N". The caller adds the file's name.
struct sprof_error *sprof_cursor_error(const struct sprof_cursor *cursor);

// 0 after a failure, so that loops end.
static inline size_t sprof_cursor_left(const struct sprof_cursor *cursor) {
  return (size_t)(cursor->end - cursor->at);
}

// The next `size` bytes, or NULL.
static inline const uint8_t *sprof_read_bytes(struct sprof_cursor *cursor, uint64_t size) {
  if (size > sprof_cursor_left(cursor) || cursor->failure) {
    sprof_cursor_fail(cursor, "cut off");
    return NULL;
  }
  cursor->at += size;
  return cursor->at - size;
}

// An unsigned number of 1 to 8 bytes.
static inline uint64_t sprof_read_fixed(struct sprof_cursor *cursor, size_t size) {
  uint64_t value = 0;
  const uint8_t *bytes = sprof_read_bytes(cursor, size);
  if (bytes)
    memcpy(&value, bytes, size);
  return value;
}

// Of any length. Call sprof_read_uleb, which takes the many short ones itself.
uint64_t sprof_read_long_uleb(struct sprof_cursor *cursor);

static inline uint64_t sprof_read_uleb(struct sprof_cursor *cursor) {
  if (cursor->at < cursor->end && *cursor->at < 0x80)
    return *cursor->at++;
  return sprof_read_long_uleb(cursor);
}

// Signed numbers as unsigned ones, so that those near 0 are small.
static inline uint64_t sprof_zigzag(int64_t value) {
  return (uint64_t)value << 1 ^ (value < 0 ? UINT64_MAX : 0);
}

static inline int64_t sprof_unzigzag(uint64_t zigzag) {
  return (int64_t)((zigzag >> 1) ^ -(zigzag & 1));
}

// A uleb that holds a zigzag-coded signed number.
int64_t sprof_read_signed(struct sprof_cursor *cursor);

// A uleb that must be below `limit`.
size_t sprof_read_index(struct sprof_cursor *cursor, size_t limit);

// A uleb that must fit in 32 bits.
static inline uint32_t sprof_read_u32(struct sprof_cursor *cursor) {
  return (uint32_t)sprof_read_index(cursor, (size_t)UINT32_MAX + 1);
}

// A uleb that counts items of at least `item_size` bytes, which must fit in what is left.
size_t sprof_read_count(struct sprof_cursor *cursor, size_t item_size);

// A NUL-terminated string, in place.
const char *sprof_read_string(struct sprof_cursor *cursor);

// A cursor over the next `size` bytes, whose errors give offsets in the whole.
struct sprof_cursor sprof_read_part(struct sprof_cursor *cursor, uint64_t size);

// A vector of bytes; free its items.
struct sprof_buffer {
  uint8_t *items;
  size_t count, capacity;
};

void sprof_write_bytes(struct sprof_buffer *buffer, const void *data, size_t size);
void sprof_write_fixed(struct sprof_buffer *buffer, uint64_t value, size_t size);
void sprof_write_uleb(struct sprof_buffer *buffer, uint64_t value);
void sprof_write_signed(struct sprof_buffer *buffer, int64_t value);
void sprof_write_string(struct sprof_buffer *buffer, const char *text);

// In digits, with nothing after them.
void sprof_write_decimal(struct sprof_buffer *buffer, uint64_t value);

uint64_t sprof_hash(const void *data, size_t size, uint64_t seed);

#endif
