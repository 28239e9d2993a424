// The allow-list for native execution. Whatever is not named here ends a burst.
#include "decoded.h"

static bool is_plain_integer(const struct decoded *instruction) {
  switch (instruction->info.mnemonic) {
  case ZYDIS_MNEMONIC_ADC:
  case ZYDIS_MNEMONIC_BSF:
  case ZYDIS_MNEMONIC_BSR:
  case ZYDIS_MNEMONIC_BSWAP:
  case ZYDIS_MNEMONIC_CBW:
  case ZYDIS_MNEMONIC_CDQ:
  case ZYDIS_MNEMONIC_CLC:
  case ZYDIS_MNEMONIC_CMC:
  case ZYDIS_MNEMONIC_CMPXCHG:
  case ZYDIS_MNEMONIC_CMPXCHG16B:
  case ZYDIS_MNEMONIC_CMPXCHG8B:
  case ZYDIS_MNEMONIC_CQO:
  case ZYDIS_MNEMONIC_CWD:
  case ZYDIS_MNEMONIC_CWDE:
  case ZYDIS_MNEMONIC_DIV:
  case ZYDIS_MNEMONIC_IDIV:
  case ZYDIS_MNEMONIC_IMUL:
  case ZYDIS_MNEMONIC_MUL:
  case ZYDIS_MNEMONIC_RCL:
  case ZYDIS_MNEMONIC_RCR:
  case ZYDIS_MNEMONIC_RDTSC:
  case ZYDIS_MNEMONIC_ROL:
  case ZYDIS_MNEMONIC_ROR:
  case ZYDIS_MNEMONIC_SAHF:
  case ZYDIS_MNEMONIC_SAR:
  case ZYDIS_MNEMONIC_SBB:
  case ZYDIS_MNEMONIC_SHL:
  case ZYDIS_MNEMONIC_SHLD:
  case ZYDIS_MNEMONIC_SHR:
  case ZYDIS_MNEMONIC_SHRD:
  case ZYDIS_MNEMONIC_STC:
  case ZYDIS_MNEMONIC_XADD:
  case ZYDIS_MNEMONIC_XCHG:
    return true;
  default:
    return false;
  }
}

static bool is_allowed_operation(const struct decoded *instruction) {
  switch (instruction->info.mnemonic) {
  // These reach registers that they do not list, or the recorder's floating-point modes.
  case ZYDIS_MNEMONIC_LDMXCSR:
  case ZYDIS_MNEMONIC_VLDMXCSR:
  case ZYDIS_MNEMONIC_VP2INTERSECTD:
  case ZYDIS_MNEMONIC_VP2INTERSECTQ:
  case ZYDIS_MNEMONIC_VZEROALL:
  case ZYDIS_MNEMONIC_VZEROUPPER:
    return false;
  default:
    break;
  }
  switch (instruction->info.meta.isa_ext) {
  case ZYDIS_ISA_EXT_BASE:
  case ZYDIS_ISA_EXT_LONGMODE:
    return is_plain_integer(instruction);
  case ZYDIS_ISA_EXT_ADOX_ADCX:
  case ZYDIS_ISA_EXT_AES:
  case ZYDIS_ISA_EXT_AVX:
  case ZYDIS_ISA_EXT_AVX2:
  case ZYDIS_ISA_EXT_AVX512EVEX:
  case ZYDIS_ISA_EXT_AVX512VEX:
  case ZYDIS_ISA_EXT_AVXAES:
  case ZYDIS_ISA_EXT_AVX_VNNI:
  case ZYDIS_ISA_EXT_BMI1:
  case ZYDIS_ISA_EXT_BMI2:
  case ZYDIS_ISA_EXT_F16C:
  case ZYDIS_ISA_EXT_FMA:
  case ZYDIS_ISA_EXT_GFNI:
  case ZYDIS_ISA_EXT_LZCNT:
  case ZYDIS_ISA_EXT_MMX:
  case ZYDIS_ISA_EXT_MOVBE:
  case ZYDIS_ISA_EXT_PCLMULQDQ:
  case ZYDIS_ISA_EXT_RDTSCP:
  case ZYDIS_ISA_EXT_SHA:
  case ZYDIS_ISA_EXT_SSE:
  case ZYDIS_ISA_EXT_SSE2:
  case ZYDIS_ISA_EXT_SSE3:
  case ZYDIS_ISA_EXT_SSE4:
  case ZYDIS_ISA_EXT_SSSE3:
  case ZYDIS_ISA_EXT_VAES:
  case ZYDIS_ISA_EXT_VPCLMULQDQ:
  case ZYDIS_ISA_EXT_X87:
    return true;
  default:
    return false;
  }
}

static bool is_allowed_register(ZydisRegister reg) {
  switch (ZydisRegisterGetClass(reg)) {
  case ZYDIS_REGCLASS_FLAGS:
  case ZYDIS_REGCLASS_MASK:
  case ZYDIS_REGCLASS_MMX:
  case ZYDIS_REGCLASS_X87:
  case ZYDIS_REGCLASS_XMM:
  case ZYDIS_REGCLASS_YMM:
  case ZYDIS_REGCLASS_ZMM:
    return true;
  default:
    return is_general(reg) || reg == ZYDIS_REGISTER_MXCSR || reg == ZYDIS_REGISTER_X87CONTROL ||
           reg == ZYDIS_REGISTER_X87STATUS || reg == ZYDIS_REGISTER_X87TAG;
  }
}

static bool is_allowed_operand(const ZydisDecodedOperand *operand) {
  switch (operand->type) {
  case ZYDIS_OPERAND_TYPE_REGISTER:
    return is_allowed_register(operand->reg.value) &&
           !(operand->attributes & ZYDIS_OATTRIB_IS_MULTISOURCE4);
  case ZYDIS_OPERAND_TYPE_MEMORY:
    return operand->mem.type == ZYDIS_MEMOP_TYPE_MEM &&
           operand->encoding == ZYDIS_OPERAND_ENCODING_MODRM_RM && operand->size >= 8 &&
           operand->size <= 8 * SCRATCH_SIZE;
  case ZYDIS_OPERAND_TYPE_IMMEDIATE:
    return !operand->imm.is_relative;
  default:
    return false;
  }
}

bool sprof_decoded_only_computes(const struct decoded *instruction) {
  foreach_operand (operand, instruction)
    if (!is_allowed_operand(operand))
      return false;
  return is_allowed_operation(instruction) &&
         !(instruction->info.attributes & ZYDIS_ATTRIB_IS_PRIVILEGED);
}
