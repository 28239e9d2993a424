// Turns what the block map's writer prints into a section.
#ifndef SPROF_TESTS_ASSEMBLE_H
#define SPROF_TESTS_ASSEMBLE_H

#include <stdlib.h>

#include "support/bytes.h"

enum { ADDRESS = 0x1000, LABEL_STEP = 16 };

// Understands the few directives that the writer uses. Label N is spelt LN.
static inline void assemble(struct sprof_buffer *text, struct sprof_buffer *section) {
  sprof_write_bytes(text, "", 1);
  char *rest = NULL;
  for (char *line = strtok_r((char *)text->items, "\n", &rest); line;
       line = strtok_r(NULL, "\n", &rest)) {
    char *at = strchr(line, ' ') + 1;
    if (*at == 'L') {
      uint64_t offset = LABEL_STEP * strtoul(at + 1, NULL, 10);
      bool is_address = !strchr(at, '-');
      sprof_write_fixed(section, is_address ? ADDRESS + offset : offset, is_address ? 8 : 4);
      continue;
    }
    for (at++; *at != '"'; at += *at == '\\' ? 4 : 1)
      sprof_write_fixed(
          section, *at == '\\' ? strtoul((char[]){at[1], at[2], at[3], 0}, NULL, 8) : (uint8_t)*at,
          1);
  }
}

#endif
