// The latest known operands of each scalar comparison or conversion. A floating-point loop keeps
// its constants and sums in registers that a perf sample lacks, so a burst that starts inside would
// end at its first comparison. It borrows what the same instruction had in an earlier burst
// instead.
#ifndef SPROF_COLLECT_EMULATE_X86_64_OPERAND_HISTORY_H
#define SPROF_COLLECT_EMULATE_X86_64_OPERAND_HISTORY_H

#include <string.h>

#include "collect/emulate/pages.h"
#include "collect/emulate/predictor.h"
#include "pipeline.h"
#include "stubs.h"

#define OPERAND_HISTORY_BITS 13

// Starts as all zeros.
struct operand_history {
  struct operands {
    uint64_t site, values[2];
  } slots[1 << OPERAND_HISTORY_BITS];
};

// The same for all blocks that hold the instruction, wherever its file is mapped.
static inline uint64_t site_of(const struct stubs *stubs, const struct op *op) {
  uint64_t address = stubs->cpu->registers[BLOCK_ADDRESS] + op->start;
  return (uintptr_t)op->stub * SPROF_PAGE_SIZE + address % SPROF_PAGE_SIZE;
}

static inline uint8_t *bytes_of(const struct stubs *stubs, uint8_t resource) {
  return resource == SCRATCH ? stubs->scratch : stubs->cpu->vectors[resource - FIRST_VECTOR];
}

// Both take an OP_NATIVE whose dataflow `reads_scalars`.

static inline void operand_history_add(struct operand_history *history, const struct stubs *stubs,
                                       const struct op *op) {
  const struct dataflow *flow = &op->stub->dataflow;
  uint64_t site = site_of(stubs, op);
  struct operands *operands = &history->slots[top_bits(site, OPERAND_HISTORY_BITS)];
  operands->site = site;
  for (size_t i = 0; i < flow->input_count; i++)
    memcpy(&operands->values[i], bytes_of(stubs, flow->inputs[i].resource), sizeof(uint64_t));
}

// Fills in the unknown operands, and marks them as doubtful. If the instruction
// has not been seen with known ones, they are zeros.
static inline void operand_history_recall(const struct operand_history *history,
                                          struct stubs *stubs, const struct op *op,
                                          struct pipeline *pipeline) {
  const struct dataflow *flow = &op->stub->dataflow;
  uint64_t site = site_of(stubs, op);
  const struct operands *operands = &history->slots[top_bits(site, OPERAND_HISTORY_BITS)];
  for (size_t i = 0; i < flow->input_count; i++) {
    struct input input = flow->inputs[i];
    if (stubs->cpu->known[input.resource] < input.size) {
      uint64_t value = operands->site == site ? operands->values[i] : 0;
      memcpy(bytes_of(stubs, input.resource), &value, input.size);
      stubs->cpu->known[input.resource] = input.size;
      pipeline->times.ready[input.resource] |= DOUBTFUL;
    }
  }
}

#endif
