#include "instruction.h"

#include <Zydis/Zydis.h>
#include <elf.h>

#include "instruction_cost.h"

enum { WORD_SIZE = 4 };

static bool is_x86_trap(ZydisMnemonic mnemonic) {
  return mnemonic == ZYDIS_MNEMONIC_UD0 || mnemonic == ZYDIS_MNEMONIC_UD1 ||
         mnemonic == ZYDIS_MNEMONIC_UD2 || mnemonic == ZYDIS_MNEMONIC_INT3;
}

static enum sprof_control x86_control(const ZydisDecodedInstruction *decoded) {
  switch (decoded->meta.category) {
  case ZYDIS_CATEGORY_CALL:
    return SPROF_CALLS;
  case ZYDIS_CATEGORY_COND_BR:
    return SPROF_BRANCHES;
  case ZYDIS_CATEGORY_UNCOND_BR:
    return SPROF_JUMPS;
  case ZYDIS_CATEGORY_RET:
    return SPROF_LEAVES;
  default:
    return is_x86_trap(decoded->mnemonic) ? SPROF_LEAVES : SPROF_GOES_ON;
  }
}

static uint8_t x86_cost(const ZydisDecodedInstruction *decoded) {
  if (decoded->attributes & (ZYDIS_ATTRIB_HAS_LOCK | ZYDIS_ATTRIB_HAS_REP))
    return SPROF_ATOMIC_SHARE;
  static _Thread_local uint8_t costs[ZYDIS_MNEMONIC_MAX_VALUE + 1]; // 0 until it is first asked for
  if (!costs[decoded->mnemonic])
    costs[decoded->mnemonic] =
        sprof_instruction_cost_x86(ZydisMnemonicGetString(decoded->mnemonic)).share;
  return costs[decoded->mnemonic];
}

static void decode_x86(bool is_64_bit, struct sprof_cursor code, struct sprof_instruction *ret) {
  ZydisDecoder decoder;
  ZydisDecoderInit(&decoder, is_64_bit ? ZYDIS_MACHINE_MODE_LONG_64 : ZYDIS_MACHINE_MODE_LEGACY_32,
                   is_64_bit ? ZYDIS_STACK_WIDTH_64 : ZYDIS_STACK_WIDTH_32);
  ZydisDecodedInstruction decoded;
  if (!ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, NULL, code.at, sprof_cursor_left(&code),
                                                  &decoded))) {
    ret->size = 1;
    return;
  }
  ret->size = decoded.length;
  ret->control = x86_control(&decoded);
  ret->cost = x86_cost(&decoded);
  ret->is_padding = decoded.mnemonic == ZYDIS_MNEMONIC_NOP;
  ret->is_vzeroupper = decoded.mnemonic == ZYDIS_MNEMONIC_VZEROUPPER;
  ret->is_thread_local =
      decoded.attributes & (ZYDIS_ATTRIB_HAS_SEGMENT_FS | ZYDIS_ATTRIB_HAS_SEGMENT_GS);
  ret->indexes = decoded.attributes & ZYDIS_ATTRIB_HAS_SIB && decoded.raw.sib.scale >= 2;
  if (decoded.raw.imm[0].is_relative)
    ret->target = ret->address + decoded.length + decoded.raw.imm[0].value.u;
}

static void decode_aarch64(struct sprof_cursor code, struct sprof_instruction *ret) {
  static const struct {
    uint32_t mask, bits;
    enum sprof_control control;
    unsigned lowest, width; // of the distance, in words
  } forms[] = {
      {0xfc000000, 0x14000000, SPROF_JUMPS, 0, 26},    // b
      {0xfc000000, 0x94000000, SPROF_CALLS, 0, 26},    // bl
      {0xff000000, 0x54000000, SPROF_BRANCHES, 5, 19}, // b.cond
      {0x7e000000, 0x34000000, SPROF_BRANCHES, 5, 19}, // cbz, cbnz
      {0x7e000000, 0x36000000, SPROF_BRANCHES, 5, 14}, // tbz, tbnz
      {0xfeff0000, 0xd61f0000, SPROF_JUMPS, 0, 0},     // br, also authenticated
      {0xfeff0000, 0xd63f0000, SPROF_CALLS, 0, 0},     // blr
      {0xffff0000, 0xd65f0000, SPROF_LEAVES, 0, 0},    // ret
      {0xffe00000, 0xd4200000, SPROF_LEAVES, 0, 0},    // brk
  };
  const uint32_t word = (uint32_t)sprof_read_fixed(&code, WORD_SIZE), nop = 0xd503201f;
  const uint32_t division_mask = 0x7fe0f800, division = 0x1ac00800;
  const uint32_t scaling_mask = 0xffe01c00, scaled_sum = 0x8b200800; // add x, x, w, sxtb #2
  const uint32_t result_mask = 0x1f, thread_pointer = 0xd53bd040;    // mrs x, tpidr_el0
  ret->control = SPROF_GOES_ON;
  ret->is_thread_local = (word & ~result_mask) == thread_pointer;
  ret->indexes = (word & scaling_mask) == scaled_sum;
  ret->is_padding = word == nop;
  ret->cost = (word & division_mask) == division ? SPROF_DIVISION_SHARE : 1;
  for (size_t i = 0; i < sizeof forms / sizeof *forms; i++) {
    if ((word & forms[i].mask) != forms[i].bits)
      continue;
    ret->control = forms[i].control;
    uint64_t span = UINT64_C(1) << forms[i].width, words = word >> forms[i].lowest & (span - 1);
    if (forms[i].width)
      ret->target = ret->address + WORD_SIZE * (words < span / 2 ? words : words - span);
  }
}

struct sprof_instruction sprof_instruction_decode(unsigned e_machine, struct sprof_cursor code,
                                                  uint64_t address) {
  struct sprof_instruction instruction = {
      .address = address, .control = SPROF_UNDECODED, .size = WORD_SIZE, .cost = 1};
  if (e_machine == EM_X86_64 || e_machine == EM_386)
    decode_x86(e_machine == EM_X86_64, code, &instruction);
  else if (e_machine == EM_AARCH64)
    decode_aarch64(code, &instruction);
  if (instruction.control != SPROF_GOES_ON && instruction.control != SPROF_UNDECODED)
    instruction.cost = SPROF_TRANSFER_SHARE;
  return instruction;
}
