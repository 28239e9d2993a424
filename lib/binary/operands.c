#include "operands.h"

#include <elf.h>

enum { WORD_SIZE = 4, REGISTERS = 32 };

// x86: an operand relative to the next instruction has this ModRM byte, whatever its register.
enum { RELATIVE_MASK = 0xc7, RELATIVE = 0x05, LEA = 0x8d };

static uint64_t sign_extended(uint64_t value, unsigned width) {
  uint64_t sign = UINT64_C(1) << (width - 1);
  return (value ^ sign) - sign;
}

static uint64_t x86_slot(struct sprof_cursor code, uint64_t address) {
  const uint64_t endbr64 = 0xfa1e0ff3, bnd = 0xf2, call = 0x15ff, jump = 0x25ff;
  struct sprof_cursor ahead = code;
  const uint8_t *start = code.at;
  if (sprof_read_fixed(&ahead, 4) == endbr64)
    code = ahead;
  ahead = code;
  if (sprof_read_fixed(&ahead, 1) == bnd)
    code = ahead;
  uint64_t opcode = sprof_read_fixed(&code, 2), offset = sprof_read_fixed(&code, 4);
  return !code.failure && (opcode == call || opcode == jump)
             ? address + (uint64_t)(code.at - start) + sign_extended(offset, 32)
             : 0;
}

static bool is_adr(uint64_t word) {
  return (word & 0x9f000000) == 0x10000000;
}

static bool is_adrp(uint64_t word) {
  return (word & 0x9f000000) == 0x90000000;
}

// What an adr or an adrp computes.
static uint64_t aarch64_address(uint64_t word, uint64_t address) {
  uint64_t distance = sign_extended((word >> 5 & 0x7ffff) << 2 | (word >> 29 & 3), 21);
  return is_adrp(word) ? (address & ~UINT64_C(0xfff)) + (distance << 12) : address + distance;
}

// A stub is an adrp and an ldr, perhaps after a bti.
static uint64_t aarch64_slot(struct sprof_cursor code, uint64_t address) {
  const uint64_t bti = 0xd503245f, load_mask = 0xffc00000, load = 0xf9400000;
  uint64_t first = sprof_read_fixed(&code, WORD_SIZE);
  if (first == bti) {
    first = sprof_read_fixed(&code, WORD_SIZE);
    address += WORD_SIZE;
  }
  uint64_t second = sprof_read_fixed(&code, WORD_SIZE);
  return is_adrp(first) && (second & load_mask) == load
             ? aarch64_address(first, address) + 8 * (second >> 10 & 0xfff)
             : 0;
}

uint64_t sprof_operand_slot(unsigned e_machine, struct sprof_cursor code, uint64_t address) {
  return e_machine == EM_X86_64    ? x86_slot(code, address)
         : e_machine == EM_AARCH64 ? aarch64_slot(code, address)
                                   : 0;
}

static void x86_addresses(struct sprof_cursor code, uint64_t address,
                          void (*found)(void *, uint64_t), void *context) {
  size_t size = sprof_cursor_left(&code);
  for (size_t i = 2; i + 4 <= size; i++) {
    uint32_t number;
    memcpy(&number, code.at + i, sizeof number);
    bool is_relative = code.at[i - 2] == LEA && (code.at[i - 1] & RELATIVE_MASK) == RELATIVE;
    found(context, sign_extended(number, 32) + (is_relative ? address + i + 4 : 0));
  }
}

static void aarch64_addresses(struct sprof_cursor code, uint64_t address,
                              void (*found)(void *, uint64_t), void *context) {
  const uint64_t sum_mask = 0xffc00000, sum = 0x91000000; // add x, x, #number
  uint64_t pages[REGISTERS] = {0};
  for (; sprof_cursor_left(&code) >= WORD_SIZE; address += WORD_SIZE) {
    uint64_t word = sprof_read_fixed(&code, WORD_SIZE);
    if (is_adrp(word))
      pages[word % REGISTERS] = aarch64_address(word, address);
    else if (is_adr(word))
      found(context, aarch64_address(word, address));
    else if ((word & sum_mask) == sum)
      found(context, pages[(word >> 5) % REGISTERS] + (word >> 10 & 0xfff));
  }
}

void sprof_operand_addresses(unsigned e_machine, struct sprof_cursor code, uint64_t address,
                             void (*found)(void *context, uint64_t address), void *context) {
  if (e_machine == EM_X86_64)
    x86_addresses(code, address, found, context);
  else if (e_machine == EM_AARCH64)
    aarch64_addresses(code, address, found, context);
}
