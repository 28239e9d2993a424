// Finds the load that a timer's sample has just waited for.
#ifndef SPROF_COLLECT_EMULATE_X86_64_WAITED_H
#define SPROF_COLLECT_EMULATE_X86_64_WAITED_H

#include <stddef.h>

#include "cpu.h"

static inline const struct op *load_at(const struct block *block, uint8_t start) {
  for (const struct op *op = block->ops; op < last_op(block) && op->start <= start; op++)
    if (op->start == start && (op->kind == OP_LOAD || op->kind == OP_FETCH))
      return op;
  return NULL;
}

// The load of the block at `address` that is done last before `sampled`, or NULL. A comparison and
// its branch may finish together, so the load can also be just before a branch that leads there.
static inline const struct op *waited_load(const struct block *block, uint64_t address,
                                           uint64_t sampled) {
  uint64_t offset = sampled - address;
  const struct op *last = last_op(block);
  if (__builtin_expect((offset > block->size) & (offset != last->value), 1))
    return NULL;
  if (last->kind == OP_BRANCH && (offset == last->value || offset == block->size))
    return load_at(block, last->previous);
  if (offset - 1 >= block->size)
    return NULL;
  for (const struct op *op = block->ops; op <= last; op++)
    if (op->start == offset)
      return load_at(block, op->previous);
  return NULL;
}

#endif
