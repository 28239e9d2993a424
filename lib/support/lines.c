#include "sprof/lines.h"

#include <libiberty/safe-ctype.h>
#include <stdlib.h>

void sprof_lines_init(struct sprof_lines *lines, const void *data, size_t size) {
  *lines = (struct sprof_lines){.rest = sprof_cursor_over(data, size)};
  if (size >= 3 && !memcmp(data, "\xef\xbb\xbf", 3))
    sprof_read_bytes(&lines->rest, 3);
}

void sprof_lines_deinit(struct sprof_lines *lines) {
  free(lines->copy.items);
}

char *sprof_lines_next(struct sprof_lines *lines) {
  struct sprof_cursor *rest = &lines->rest;
  while (sprof_cursor_left(rest)) {
    const uint8_t *start = rest->at, *newline = memchr(start, '\n', sprof_cursor_left(rest));
    const uint8_t *end = rest->at = newline ? newline + 1 : rest->end;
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
