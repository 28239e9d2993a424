// The private copy of a thread's registers, and the micro-operations that work on it.
#ifndef SPROF_COLLECT_EMULATE_X86_64_CPU_H
#define SPROF_COLLECT_EMULATE_X86_64_CPU_H

#include <stdbool.h>
#include <stdint.h>

#include "collect/emulate/predictor.h"

#define HOT static inline __attribute__((always_inline))
#define RARELY(condition) __builtin_expect(!!(condition), 0)

// The general registers have the processor's own numbers, 0 to 15.
enum reg {
  RAX,
  RCX,
  RDX,
  RBX,
  RSP,
  RBP,
  RSI,
  RDI,
  R8,
  R9,
  R10,
  ZERO = 16,
  FS_BASE,
  GS_BASE,
  BLOCK_ADDRESS,
  // Temporaries, which live for one instruction.
  FIRST_OPERAND,
  SECOND_OPERAND,
  ADDRESS,
  REGISTER_COUNT,
  // The rest only name dependencies.
  FLAGS = REGISTER_COUNT,
  SCRATCH,
  X87,
  FIRST_MASK,
  FIRST_VECTOR = FIRST_MASK + 8,
  RESOURCE_COUNT = FIRST_VECTOR + 32
};

// As LAHF and SETO leave them in AX. The auxiliary carry is not kept: the only instructions that
// reveal it end a burst.
enum { OVERFLOW = 1, CARRY = 1 << 8, PARITY = 1 << 10, IS_ZERO = 1 << 14, SIGN = 1 << 15 };
enum { ALL_FLAGS = OVERFLOW | CARRY | PARITY | IS_ZERO | SIGN };

// From the low byte of RFLAGS, which has all but the overflow.
static inline unsigned flags_from_byte(uint64_t byte, bool overflow) {
  return (byte << 8 | overflow) & ALL_FLAGS;
}

#define VECTOR_SIZE 64
#define MXCSR_MASKS 0x1f80u
#define X87_STACK_FAULT 0x40
#define ALL_KNOWN UINT8_MAX
#define UNKNOWN_BASE (UINT64_C(1) << 63) // of a segment: far from all that can be read

// As FNSAVE lays it out.
struct x87 {
  uint32_t control, status, tags, last_instruction[4];
  uint8_t stack[8][10];
};

struct cpu {
  uint8_t vectors[32][VECTOR_SIZE];
  uint64_t masks[8];
  struct x87 x87;
  uint32_t mxcsr;
  uint32_t flags;
  uint32_t backwards; // the direction flag
  uint64_t registers[REGISTER_COUNT];
  // How many of each one's first bytes have the thread's own value. A burst ends before anything
  // unknown gets into a general register or the flags.
  uint8_t known[(RESOURCE_COUNT + 7) / 8 * 8]; // leaves no padding
};

// Below, A is register `a`, B is register `b` plus `value`, and "the address" is A + `value` +
// (register `b` << `detail`). Results go to register `to`, under the processor's rules for a width.
enum op_kind {
  OP_MOVE,         // B
  OP_ADDRESS,      // the address
  OP_EXTEND,       // B without its top `detail` bits, with zeros
  OP_SIGNED,       // the same, with the sign
  OP_GET_HIGH,     // the second byte of B
  OP_SET_HIGH,     // A, with B as its second byte
  OP_LOAD,         // from the address, extended with zeros to the whole register
  OP_STORE,        // register `to`, to the address
  OP_PUSH,         // B
  OP_POP,          //
  OP_ADD,          // from here to OP_SELECT: of A and B
  OP_SUBTRACT,     //
  OP_STEP,         // adds, but keeps the carry
  OP_AND,          //
  OP_OR,           //
  OP_XOR,          //
  OP_NOT,          //
  OP_MULTIPLY,     //
  OP_LEFT,         //
  OP_RIGHT,        //
  OP_RIGHT_SIGNED, //
  OP_BIT,          // `detail` is an enum bit_change
  OP_SELECT,       // B if condition `detail` holds, else A
  OP_CONDITION,    // 1 if condition `detail` holds, else 0
  OP_BIT_WORD,     // the address of the word that holds bit B of the string at A
  OP_FETCH,        // `to` bytes, from the address to the scratch memory
  OP_FETCH_ANY,    // the same for a masked access, of which a part may be unmapped
  OP_DEPOSIT,      // back from the scratch memory
  OP_DEPOSIT_ANY,
  OP_NATIVE,     // runs `stub`
  OP_STRING,     // `detail` is an enum string_kind, and `value` an enum repeat
  OP_GATHER,     // vector `to` from the addresses that A, `detail` and `lanes` give
  OP_SCATTER,    // to them
  OP_DIRECTION,  // sets the direction flag to `value`
  OP_ZERO_UPPER, // clears the first 16 vectors from byte `value` on
  OP_GET_MXCSR,
  OP_SET_MXCSR, // to B
  OP_FENCE,     // does nothing, slowly
  // Each block ends in one of these.
  OP_BRANCH,      // to offset `value` from the block, if condition `detail` holds
  OP_BRANCH_ZERO, // the same, if A is 0
  OP_JUMP,        // to B; `detail` is an enum sprof_run_end
  OP_CONTINUE,
  OP_PAUSE,
  OP_SYSTEM_CALL,
  OP_STOP, // stands for an instruction that cannot be run ahead
};

enum bit_change { BIT_KEEP, BIT_SET, BIT_CLEAR, BIT_FLIP };
enum string_kind { STRING_MOVE, STRING_STORE, STRING_LOAD, STRING_COMPARE, STRING_SCAN };
enum repeat { ONCE, WHILE_EQUAL, WHILE_UNEQUAL };
enum width_variant { WIDTH_64, WIDTH_32, WIDTH_16, WIDTH_8 };
enum jump_variant { DIRECT_JUMP, DIRECT_CALL, RETURN_JUMP, INDIRECT_JUMP };

struct op {
  union {
    uint64_t value;
    const struct stub *stub;
    struct lanes {
      int32_t displacement;
      uint8_t count, index_size;
      uint8_t indexes, mask; // each an enum reg
    } lanes;
  };
  union {
    struct {
      uint8_t kind : 6;
      uint8_t variant : 2; // an enum jump_variant for OP_JUMP, and else an enum width_variant
    };
    uint8_t handler; // both at once
  };
  uint8_t to, a, b;
  uint8_t spare; // 64 minus the width in bits
  uint8_t detail;
  uint8_t start, previous; // offsets in the block of this instruction and of the one before it
};

static inline bool is_indirect(const struct op *op) {
  return op->kind == OP_JUMP && op->variant >= RETURN_JUMP;
}

// Instructions up to the first branch. The operations hold no address, so processes share them.
struct block {
  uint64_t address, version;   // where and when it last equalled a thread's code
  struct block *successors[2]; // guesses, for a branch not taken and taken
  struct block *next;          // in its hash chain
  struct branch_history history;
  uint8_t size; // of the code, a copy of which follows the operations
  uint8_t op_count;
  uint8_t burst;  // the low bits of the number of the last that ran it
  uint8_t proven; // bit 0 if a burst has surely not taken its branch, and bit 1 if one surely has
  struct op ops[];
};

static inline const struct op *last_op(const struct block *block) {
  return &block->ops[block->op_count - 1];
}

#endif
