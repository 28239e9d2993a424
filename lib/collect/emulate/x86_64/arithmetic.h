// Integer operations and their flags. They are quick where `spare` is a constant.
#ifndef SPROF_COLLECT_EMULATE_X86_64_ARITHMETIC_H
#define SPROF_COLLECT_EMULATE_X86_64_ARITHMETIC_H

#include "cpu.h"

HOT unsigned size_of(unsigned spare) {
  return (64 - spare) / 8;
}

HOT uint64_t width_mask(unsigned spare) {
  return UINT64_MAX >> spare;
}

HOT int64_t sign_extend(uint64_t value, unsigned spare) {
  return (int64_t)(value << spare) >> spare;
}

// A 32-bit result clears the rest of its register; a narrower one keeps it.
HOT void set_register(uint64_t *reg, unsigned spare, uint64_t value) {
  uint64_t mask = width_mask(spare), kept = ~mask & -(uint64_t)(spare > 32);
  *reg = (*reg & kept) | (value & mask);
}

HOT bool condition_holds(unsigned condition, unsigned flags) {
  enum { LESS = 1 << 16 };
  static const uint32_t any_of[8] = {OVERFLOW, CARRY,  IS_ZERO, CARRY | IS_ZERO,
                                     SIGN,     PARITY, LESS,    LESS | IS_ZERO};
  // The sign and the overflow meet in the bit above the others.
  flags |= (flags << 1 ^ flags << 16) & LESS;
  return !!(flags & any_of[condition / 2]) ^ condition % 2;
}

#define ON_HOST_AS(type, instruction)                                                              \
  {                                                                                                \
    type result = (type)a;                                                                         \
    uint32_t ax = 0;                                                                               \
    __asm__(instruction " %2, %0; lahf; seto %%al" : "+r"(result), "+a"(ax) : "r"((type)b));       \
    cpu->flags = ax & ALL_FLAGS;                                                                   \
    return result;                                                                                 \
  }

// The recorder's own processor finds the flags fastest.
#define DEFINE_ON_HOST(name, instruction)                                                          \
  HOT uint64_t name(struct cpu *cpu, uint64_t a, uint64_t b, unsigned spare) {                     \
    if (spare == 56)                                                                               \
      ON_HOST_AS(uint8_t, instruction)                                                             \
    if (spare == 48)                                                                               \
      ON_HOST_AS(uint16_t, instruction)                                                            \
    if (spare == 32)                                                                               \
      ON_HOST_AS(uint32_t, instruction)                                                            \
    ON_HOST_AS(uint64_t, instruction)                                                              \
  }

DEFINE_ON_HOST(add, "add")
DEFINE_ON_HOST(subtract, "sub")
DEFINE_ON_HOST(bitwise_and, "and")
DEFINE_ON_HOST(bitwise_or, "or")
DEFINE_ON_HOST(bitwise_xor, "xor")

HOT uint64_t with_flags(struct cpu *cpu, uint64_t result, unsigned spare, bool carry,
                        bool overflow) {
  bitwise_and(cpu, result, result, spare);
  cpu->flags |= carry * CARRY + overflow * OVERFLOW;
  return result;
}

HOT uint64_t step(struct cpu *cpu, uint64_t a, uint64_t b, unsigned spare) {
  unsigned carry = cpu->flags & CARRY;
  uint64_t result = add(cpu, a, b, spare);
  cpu->flags = (cpu->flags & ~CARRY) | carry;
  return result;
}

HOT uint64_t multiply(struct cpu *cpu, uint64_t a, uint64_t b, unsigned spare) {
  int64_t unused;
  bool overflow = __builtin_mul_overflow((int64_t)(a << spare), sign_extend(b, spare), &unused);
  return with_flags(cpu, a * b, spare, overflow, overflow);
}

// For widths of 32 and 64 bits.
HOT uint64_t shift(struct cpu *cpu, enum op_kind kind, uint64_t a, uint64_t count, unsigned spare) {
  count &= 63 - spare;
  if (!count)
    return a;
  uint64_t top = a << spare;
  if (kind == OP_LEFT)
    return with_flags(cpu, a << count, spare, top << (count - 1) >> 63, (top ^ top << 1) >> 63);
  bool carry = a >> (count - 1) & 1;
  if (kind == OP_RIGHT)
    return with_flags(cpu, top >> spare >> count, spare, carry, top >> 63);
  return with_flags(cpu, (uint64_t)(sign_extend(a, spare) >> count), spare, carry, false);
}

HOT uint64_t change_bit(struct cpu *cpu, enum bit_change change, uint64_t a, uint64_t number,
                        unsigned spare) {
  uint64_t bit = UINT64_C(1) << (number & (63 - spare));
  cpu->flags = (cpu->flags & ~CARRY) | (a & bit ? CARRY : 0);
  return change == BIT_SET ? a | bit : change == BIT_CLEAR ? a & ~bit : a ^ bit;
}

// The distance in bytes to the word that holds a bit.
HOT uint64_t word_of_bit(uint64_t number, unsigned spare) {
  return (uint64_t)(sign_extend(number, spare) >> 3) & -(uint64_t)size_of(spare);
}

#endif
