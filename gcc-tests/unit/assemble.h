// Turns what the block map's writer prints into a section.
#ifndef SPROF_TESTS_ASSEMBLE_H
#define SPROF_TESTS_ASSEMBLE_H

#include <stdlib.h>

#include "support/bytes.h"

enum { ADDRESS = 0x1000, LABEL_STEP = 16 };

static inline void assemble_label(const char *line, struct sprof_buffer *section) {
  char *rest;
  uint64_t offset = LABEL_STEP * strtoul(strchr(line, 'L') + 1, &rest, 10);
  if (!*rest) {
    sprof_write_fixed(section, ADDRESS + offset, 8);
    return;
  }
  offset -= LABEL_STEP * strtoul(rest + 2, NULL, 10);
  if (strstr(line, "uleb128"))
    sprof_write_uleb(section, offset);
  else
    sprof_write_fixed(section, offset, 4);
}

// Understands the few directives that the writer uses. Label N is spelt LN.
static inline void assemble(struct sprof_buffer *text, struct sprof_buffer *section) {
  sprof_write_bytes(text, "", 1);
  size_t start = 0; // of what a chunk's size covers
  char *rest = NULL;
  for (char *line = strtok_r((char *)text->items, "\n", &rest); line;
       line = strtok_r(NULL, "\n", &rest)) {
    char *at = strchr(line, '"');
    if (at) {
      for (at++; *at != '"'; at += *at == '\\' ? 4 : 1)
        sprof_write_fixed(
            section,
            *at == '\\' ? strtoul((char[]){at[1], at[2], at[3], 0}, NULL, 8) : (uint8_t)*at, 1);
    } else if (strstr(line, "_end-")) {
      sprof_write_fixed(section, 0, 4);
      start = section->count;
    } else if (start && strstr(line, "_end:")) {
      memcpy(section->items + start - 4, &(uint32_t){(uint32_t)(section->count - start)}, 4);
    } else {
      assemble_label(line, section);
    }
  }
}

#endif
