// Gathers and scatters. They cannot run natively, because their addresses are in a vector.
#include <string.h>

#include "arithmetic.h"
#include "interpreter.h"

#define LANE_WORK 4

static bool is_selected(const struct cpu *cpu, uint8_t mask, size_t lane, size_t size) {
  if (mask < FIRST_VECTOR)
    return cpu->masks[mask - FIRST_MASK] >> lane & 1;
  return cpu->vectors[mask - FIRST_VECTOR][(lane + 1) * size - 1] >> 7;
}

static uint64_t address_of(const struct cpu *cpu, const struct op *op, size_t lane) {
  uint64_t index = 0;
  size_t size = op->lanes.index_size;
  memcpy(&index, cpu->vectors[op->lanes.indexes - FIRST_VECTOR] + lane * size, size);
  return cpu->registers[op->a] + ((uint64_t)sign_extend(index, 64 - 8 * size) << op->detail) +
         (uint64_t)op->lanes.displacement;
}

static bool has_known_inputs(const struct cpu *cpu, const struct op *op) {
  size_t size = size_of(op->spare), count = op->lanes.count;
  bool keeps_data = op->kind == OP_SCATTER;
  for (size_t lane = 0; lane < count; lane++)
    keeps_data |= !is_selected(cpu, op->lanes.mask, lane, size);
  return cpu->known[op->lanes.mask] >= count * size &&
         cpu->known[op->lanes.indexes] >= count * op->lanes.index_size &&
         (!keeps_data || cpu->known[op->to] >= count * size);
}

bool sprof_interpreter_lanes(struct interpreter *interpreter, const struct op *op) {
  struct cpu *cpu = interpreter->cpu;
  uint8_t *data = cpu->vectors[op->to - FIRST_VECTOR], mask = op->lanes.mask;
  size_t size = size_of(op->spare), count = op->lanes.count;
  interpreter->work += count * LANE_WORK;
  interpreter->met_unknown = !has_known_inputs(cpu, op);
  if (interpreter->met_unknown)
    return false;
  for (size_t lane = 0; lane < count; lane++)
    if (is_selected(cpu, mask, lane, size) &&
        !sprof_pages_copy(interpreter->pages, address_of(cpu, op, lane), data + lane * size, size,
                          op->kind == OP_GATHER ? ACCESS_READ : ACCESS_WRITE))
      return false;

  if (op->kind == OP_GATHER) {
    memset(data + count * size, 0, VECTOR_SIZE - count * size);
    cpu->known[op->to] = ALL_KNOWN;
  }
  cpu->known[mask] = ALL_KNOWN;
  if (mask < FIRST_VECTOR)
    cpu->masks[mask - FIRST_MASK] = 0;
  else
    memset(cpu->vectors[mask - FIRST_VECTOR], 0, VECTOR_SIZE);
  return true;
}
