// What a natively run instruction reads and writes: for the estimate of time, and to follow unknown
// values.
#ifndef SPROF_COLLECT_EMULATE_X86_64_DATAFLOW_H
#define SPROF_COLLECT_EMULATE_X86_64_DATAFLOW_H

#include "cpu.h"
#include "decoded.h"

// What is known of the x87 unit once an instruction has used it without a stack fault.
#define X87_IN_USE 1

// All registers here are enum regs.
struct dataflow {
  uint8_t latency, input_count, output_count;
  uint8_t result;      // the output that may be unknown, or ZERO
  uint8_t result_size; // after this many bytes, it has those of `rest`
  uint8_t rest;
  bool is_bytewise; // each byte of the result depends only on the same byte of the inputs
  bool needs_all;   // it has an output that must not be unknown
  bool uses_x87;
  uint8_t divisor_size; // of an integer division, whose first input is its divisor; else 0
  bool reads_scalars;   // it needs all, and its inputs are one or two floating-point numbers
  // For a masked move or comparison, which ignores the other elements; else ZERO.
  uint8_t mask, element_size;
  struct input {
    uint8_t resource, size;
  } inputs[ZYDIS_MAX_OPERAND_COUNT + 1];
  uint8_t outputs[ZYDIS_MAX_OPERAND_COUNT];
};

// The enum reg for a register; ZERO if nothing waits for it.
uint8_t sprof_resource_of(ZydisRegister reg);

struct dataflow sprof_dataflow_of(const struct decoded *instruction);

// How much of the result of a masked move or comparison is known, if not all its inputs are.
uint8_t sprof_dataflow_known_under_mask(const struct dataflow *flow, const struct cpu *cpu);

// Notes how much of the instruction's result will be known. False if that is too little to go on.
static inline bool dataflow_propagate(const struct dataflow *flow, struct cpu *cpu) {
  uint8_t *known = cpu->known, least = ALL_KNOWN;
  for (size_t i = 0; i < flow->input_count; i++) {
    uint8_t size = known[flow->inputs[i].resource];
    if (size < flow->inputs[i].size && size < least)
      least = flow->is_bytewise ? size : 0;
  }
  if (least == ALL_KNOWN)
    least = known[flow->rest] > flow->result_size ? known[flow->rest] : flow->result_size;
  else if (flow->needs_all)
    return false;
  else if (flow->mask != ZERO)
    least = sprof_dataflow_known_under_mask(flow, cpu);
  known[flow->result] = least;
  known[ZERO] = ALL_KNOWN;
  return true;
}

#endif
