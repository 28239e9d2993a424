// One decoded instruction.
#ifndef SPROF_COLLECT_EMULATE_X86_64_INSTRUCTION_H
#define SPROF_COLLECT_EMULATE_X86_64_INSTRUCTION_H

#include <Zydis/Zydis.h>
#include <stdbool.h>
#include <stdint.h>

struct instruction {
  const uint8_t *bytes;
  ZydisDecodedInstruction info;
  ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT]; // hidden ones too
};

#define foreach_operand(operand, instruction)                                                      \
  for (const ZydisDecodedOperand *operand = (instruction)->operands;                               \
       operand < (instruction)->operands + (instruction)->info.operand_count; operand++)

static inline bool instruction_decode(const uint8_t *bytes, size_t size, struct instruction *ret) {
  ZydisDecoder decoder;
  ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  ret->bytes = bytes;
  return ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, bytes, size, &ret->info, ret->operands));
}

// The first memory operand, or NULL.
static inline const ZydisDecodedOperand *memory_operand(const struct instruction *instruction) {
  foreach_operand (operand, instruction)
    if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
      return operand;
  return NULL;
}

static inline bool is_legacy(const struct instruction *instruction) {
  return instruction->info.encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY;
}

static inline bool is_vector(ZydisRegister reg) {
  return reg >= ZYDIS_REGISTER_XMM0 && reg <= ZYDIS_REGISTER_ZMM31;
}

static inline bool is_general(ZydisRegister reg) {
  return reg >= ZYDIS_REGISTER_AL && reg <= ZYDIS_REGISTER_R15;
}

// The number of the general register that `reg` is a part of.
static inline uint8_t general_number(ZydisRegister reg) {
  return ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, reg) - ZYDIS_REGISTER_RAX;
}

// The largest memory operand of a stub.
#define SCRATCH_SIZE 128

// Whether the instruction only computes: on the registers that it lists, other than segment and
// system registers, and on at most SCRATCH_SIZE bytes at the one address that its ModRM byte gives.
bool sprof_instruction_only_computes(const struct instruction *instruction);

#endif
