// One decoded instruction.
#ifndef SPROF_COLLECT_EMULATE_X86_64_DECODED_H
#define SPROF_COLLECT_EMULATE_X86_64_DECODED_H

#include <Zydis/Zydis.h>
#include <stdbool.h>
#include <stdint.h>

struct decoded {
  const uint8_t *bytes;
  ZydisDecodedInstruction info;
  ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT]; // hidden ones too
};

#define foreach_operand(operand, instruction)                                                      \
  for (const ZydisDecodedOperand *operand = (instruction)->operands;                               \
       operand < (instruction)->operands + (instruction)->info.operand_count; operand++)

static inline bool decode(const uint8_t *bytes, size_t size, struct decoded *ret) {
  ZydisDecoder decoder;
  ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  ret->bytes = bytes;
  return ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, bytes, size, &ret->info, ret->operands));
}

// The first memory operand, or NULL.
static inline const ZydisDecodedOperand *memory_operand(const struct decoded *instruction) {
  foreach_operand (operand, instruction)
    if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
      return operand;
  return NULL;
}

static inline bool is_legacy(const struct decoded *instruction) {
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

static inline bool uses_class(const struct decoded *instruction, ZydisRegisterClass class) {
  foreach_operand (operand, instruction)
    if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
        ZydisRegisterGetClass(operand->reg.value) == class)
      return true;
  return false;
}

static inline bool uses_x87(const struct decoded *instruction) {
  return instruction->info.meta.isa_ext == ZYDIS_ISA_EXT_X87 ||
         instruction->info.meta.isa_ext == ZYDIS_ISA_EXT_MMX ||
         uses_class(instruction, ZYDIS_REGCLASS_X87) || uses_class(instruction, ZYDIS_REGCLASS_MMX);
}

// The largest memory operand of a stub.
#define SCRATCH_SIZE 128

// Whether the instruction only computes: on the registers that it lists, other than segment and
// system registers, and on at most SCRATCH_SIZE bytes at the one address that its ModRM byte gives.
bool sprof_decoded_only_computes(const struct decoded *instruction);

#endif
