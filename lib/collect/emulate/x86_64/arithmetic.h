// Integer operations and their flags. Operands are moved to the top of a 64-bit word, where carry,
// overflow, sign and zero come out the same for every width.
#ifndef SPROF_COLLECT_EMULATE_X86_64_ARITHMETIC_H
#define SPROF_COLLECT_EMULATE_X86_64_ARITHMETIC_H

#include "cpu.h"

static inline unsigned size_of(unsigned spare) {
  return (64 - spare) / 8;
}

static inline uint64_t width_mask(unsigned spare) {
  return UINT64_MAX >> spare;
}

static inline int64_t sign_extend(uint64_t value, unsigned spare) {
  return (int64_t)(value << spare) >> spare;
}

// A 32-bit result clears the rest of its register; a narrower one keeps it.
static inline void set_register(uint64_t *reg, unsigned spare, uint64_t value) {
  uint64_t mask = width_mask(spare), kept = ~mask & -(uint64_t)(spare > 32);
  *reg = (*reg & kept) | (value & mask);
}

static inline bool condition_holds(unsigned condition, unsigned flags) {
  // Bit n of each is whether the flag is set in n.
  enum { C = 0xaaaaaaaa, O = 0xcccccccc, P = 0xf0f0f0f0, Z = 0xff00ff00, S = 0xffff0000 };
  static const uint32_t truth[16] = {O, ~O, C, ~C, Z,     ~Z,       C | Z,       ~(C | Z),
                                     S, ~S, P, ~P, S ^ O, ~(S ^ O), Z | (S ^ O), ~(Z | (S ^ O))};
  return truth[condition] >> flags & 1;
}

static inline uint64_t with_flags(struct cpu *cpu, uint64_t result, unsigned spare, bool carry,
                                  bool overflow) {
  uint64_t top = result << spare;
  cpu->flags = carry * CARRY + overflow * OVERFLOW + !__builtin_parity((uint8_t)result) * PARITY +
               !top * IS_ZERO + (unsigned)(top >> 63) * SIGN;
  return result;
}

static inline uint64_t add(struct cpu *cpu, uint64_t a, uint64_t b, unsigned spare) {
  int64_t unused;
  bool overflow = __builtin_add_overflow((int64_t)(a << spare), (int64_t)(b << spare), &unused);
  return with_flags(cpu, a + b, spare, (a + b) << spare < a << spare, overflow);
}

static inline uint64_t subtract(struct cpu *cpu, uint64_t a, uint64_t b, unsigned spare) {
  int64_t unused;
  bool overflow = __builtin_sub_overflow((int64_t)(a << spare), (int64_t)(b << spare), &unused);
  return with_flags(cpu, a - b, spare, a << spare < b << spare, overflow);
}

static inline uint64_t step(struct cpu *cpu, uint64_t a, uint64_t b, unsigned spare) {
  unsigned carry = cpu->flags & CARRY;
  uint64_t result = add(cpu, a, b, spare);
  cpu->flags = (cpu->flags & ~CARRY) | carry;
  return result;
}

static inline uint64_t multiply(struct cpu *cpu, uint64_t a, uint64_t b, unsigned spare) {
  int64_t unused;
  bool overflow = __builtin_mul_overflow((int64_t)(a << spare), sign_extend(b, spare), &unused);
  return with_flags(cpu, a * b, spare, overflow, overflow);
}

// For widths of 32 and 64 bits.
static inline uint64_t shift(struct cpu *cpu, enum op_kind kind, uint64_t a, uint64_t count,
                             unsigned spare) {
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

static inline uint64_t change_bit(struct cpu *cpu, enum bit_change change, uint64_t a,
                                  uint64_t number, unsigned spare) {
  uint64_t bit = UINT64_C(1) << (number & (63 - spare));
  cpu->flags = (cpu->flags & ~CARRY) | (a & bit ? CARRY : 0);
  return change == BIT_SET ? a | bit : change == BIT_CLEAR ? a & ~bit : a ^ bit;
}

// The distance in bytes to the word that holds a bit.
static inline uint64_t word_of_bit(uint64_t number, unsigned spare) {
  return (uint64_t)(sign_extend(number, spare) >> 3) & -(uint64_t)size_of(spare);
}

#endif
