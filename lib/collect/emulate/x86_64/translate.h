// From instructions to micro-operations.
#ifndef SPROF_COLLECT_EMULATE_X86_64_TRANSLATE_H
#define SPROF_COLLECT_EMULATE_X86_64_TRANSLATE_H

#include <stddef.h>

#include "stubs.h"

#define MAX_BLOCK_OPS 64
#define MAX_BLOCK_SIZE 192

struct translation {
  struct op ops[MAX_BLOCK_OPS];
  uint8_t op_count;
  uint8_t size; // how many bytes of code the operations depend on
};

// Translates the start of `code`, which has at most MAX_BLOCK_SIZE bytes. False if that is not a
// whole, valid instruction.
bool sprof_translate(struct stubs *stubs, const uint8_t *code, size_t size,
                     struct translation *ret);

#endif
