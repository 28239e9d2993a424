#include "lines.h"

#include <iconv.h>
#include <libiberty/safe-ctype.h>
#include <stdlib.h>

#define UTF8_MARK "\xef\xbb\xbf"

// The encoding that a byte-order mark names, or NULL for bytes as they are.
static const char *wide_encoding(const void *data, size_t size) {
  if (size >= 4 && (!memcmp(data, "\xff\xfe\0\0", 4) || !memcmp(data, "\0\0\xfe\xff", 4)))
    return "UTF-32";
  if (size >= 2 && (!memcmp(data, "\xff\xfe", 2) || !memcmp(data, "\xfe\xff", 2)))
    return "UTF-16";
  return NULL;
}

// What cannot be decoded becomes a last line with a NUL, which no reader takes for text.
static void decode(const char *encoding, const void *data, size_t size, struct sprof_buffer *out) {
  size_t room = 2 * size;
  sprof_reserve(out, room);
  char *from = (char *)data, *to = (char *)out->items;
  iconv_t converter = iconv_open("UTF-8", encoding);
  if ((intptr_t)converter != -1) {
    iconv(converter, &from, &size, &to, &room);
    iconv_close(converter);
  }
  out->count = (size_t)(to - (char *)out->items);
  if (size)
    sprof_write_bytes(out, "\n", 2);
}

void sprof_lines_init(struct sprof_lines *lines, const void *data, size_t size) {
  *lines = (struct sprof_lines){.rest = sprof_cursor_over(data, size)};
  const char *encoding = wide_encoding(data, size);
  if (encoding) {
    decode(encoding, data, size, &lines->decoded);
    lines->rest = sprof_cursor_over(lines->decoded.items, lines->decoded.count);
  }
}

void sprof_lines_deinit(struct sprof_lines *lines) {
  free(lines->copy.items);
  free(lines->decoded.items);
}

size_t sprof_line_size(const uint8_t *text, size_t size) {
  // In pieces, or a file with one kind of line end would be searched to its end for the other.
  enum { PIECE = 256 };
  for (size_t done = 0; done < size; done += PIECE) {
    size_t length = size - done < PIECE ? size - done : PIECE;
    const uint8_t *piece = text + done, *lf = memchr(piece, '\n', length);
    const uint8_t *cr = memchr(piece, '\r', lf ? (size_t)(lf - piece) : length);
    if (cr)
      return (size_t)(cr - text) + 1 + (cr + 1 < text + size && cr[1] == '\n');
    if (lf)
      return (size_t)(lf - text) + 1;
  }
  return size;
}

char *sprof_lines_next(struct sprof_lines *lines) {
  struct sprof_cursor *rest = &lines->rest;
  while (sprof_cursor_left(rest)) {
    const uint8_t *start = rest->at;
    const uint8_t *end = rest->at += sprof_line_size(start, sprof_cursor_left(rest));
    // On any line, since files get joined.
    if (end - start >= 3 && !memcmp(start, UTF8_MARK, 3))
      start += 3;
    lines->number++;
    while (end > start && ISSPACE(end[-1]))
      end--;
    if (end == start)
      continue;
    lines->length = (size_t)(end - start);
    lines->copy.count = 0;
    sprof_write_bytes(&lines->copy, start, lines->length);
    sprof_push(&lines->copy, 0);
    return (char *)lines->copy.items;
  }
  return NULL;
}
