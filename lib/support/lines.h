// Text as people save it: with a byte-order mark of UTF-8, UTF-16 or UTF-32, with LF, CRLF or CR,
// blank lines, trailing spaces, or no last newline. All forms give the same lines.
#ifndef SPROF_SUPPORT_LINES_H
#define SPROF_SUPPORT_LINES_H

#include "bytes.h"

struct sprof_lines {
  struct sprof_cursor rest;
  size_t number; // of the latest line, from 1
  size_t length; // of the latest line; more than strlen gives if it holds a NUL
  struct sprof_buffer copy, decoded;
};

// The data must outlive `lines`.
void sprof_lines_init(struct sprof_lines *lines, const void *data, size_t size);
void sprof_lines_deinit(struct sprof_lines *lines);

// The next line that is not blank, without white space at its end, or NULL. It is a copy, which
// the caller may change, and lasts until the next call.
char *sprof_lines_next(struct sprof_lines *lines);

// The size of the first line of `text`, with its line end.
size_t sprof_line_size(const uint8_t *text, size_t size);

#endif
