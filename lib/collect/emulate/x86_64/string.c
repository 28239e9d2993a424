// MOVS, STOS, LODS, CMPS and SCAS, with their repeat prefixes.
#include <string.h>

#include "arithmetic.h"
#include "interpreter.h"

#define ELEMENT_WORK 4
#define BYTES_PER_WORK 8

static bool has_source(const struct op *op) {
  return op->detail != STRING_STORE && op->detail != STRING_SCAN;
}

static bool compares(const struct op *op) {
  return op->detail == STRING_COMPARE || op->detail == STRING_SCAN;
}

static bool do_element(struct interpreter *interpreter, const struct op *op, size_t size) {
  uint64_t *r = interpreter->cpu->registers, value = r[RAX], other = 0;
  if (has_source(op) && !sprof_pages_copy(interpreter->pages, r[RSI], &value, size, ACCESS_READ))
    return false;
  if (op->detail == STRING_LOAD) {
    set_register(&r[RAX], op->spare, value);
    return true;
  }
  if (!compares(op))
    return sprof_pages_copy(interpreter->pages, r[RDI], &value, size, ACCESS_WRITE);
  if (!sprof_pages_copy(interpreter->pages, r[RDI], &other, size, ACCESS_READ))
    return false;
  subtract(interpreter->cpu, value, other, op->spare);
  return true;
}

static uint64_t smaller(uint64_t a, uint64_t b) {
  return a < b ? a : b;
}

// How many elements of a repeated move or store can be done as one.
static size_t bulk_count(const struct cpu *cpu, const struct op *op, size_t size) {
  if (op->value == ONCE || cpu->backwards || op->detail > STRING_STORE)
    return 0;
  const uint64_t *r = cpu->registers;
  uint64_t bytes = rest_of_page(r[RDI]);
  if (has_source(op)) // must not read what it writes
    bytes = smaller(smaller(bytes, rest_of_page(r[RSI])), r[RDI] - r[RSI]);
  return smaller(bytes / size, r[RCX]);
}

static bool do_bulk(struct interpreter *interpreter, const struct op *op, size_t size,
                    size_t bytes) {
  const uint64_t *r = interpreter->cpu->registers;
  uint8_t buffer[SPROF_PAGE_SIZE];
  if (!has_source(op)) {
    memcpy(buffer, &r[RAX], size);
    for (size_t filled = size; filled < bytes; filled *= 2)
      memcpy(buffer + filled, buffer, smaller(filled, bytes - filled));
  } else if (!sprof_pages_copy(interpreter->pages, r[RSI], buffer, bytes, ACCESS_READ)) {
    return false;
  }
  return sprof_pages_copy(interpreter->pages, r[RDI], buffer, bytes, ACCESS_WRITE);
}

bool sprof_interpreter_string(struct interpreter *interpreter, const struct op *op) {
  struct cpu *cpu = interpreter->cpu;
  uint64_t *r = cpu->registers;
  size_t size = size_of(op->spare);
  while (op->value == ONCE || r[RCX]) {
    size_t count = bulk_count(cpu, op, size);
    if (!has_work_left(interpreter) ||
        !(count ? do_bulk(interpreter, op, size, count * size) : do_element(interpreter, op, size)))
      return false;
    count += !count;
    interpreter->string_bytes += count * size;
    interpreter->work += ELEMENT_WORK + count * size / BYTES_PER_WORK;
    uint64_t advance = cpu->backwards ? -size : count * size;
    r[RSI] += has_source(op) ? advance : 0;
    r[RDI] += op->detail != STRING_LOAD ? advance : 0;
    if (op->value == ONCE)
      break;
    r[RCX] -= count;
    if (compares(op) && !!(cpu->flags & IS_ZERO) != (op->value == WHILE_EQUAL))
      break;
  }
  return true;
}
