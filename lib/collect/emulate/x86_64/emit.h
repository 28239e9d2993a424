// Micro-operations that fetch and store an instruction's operands.
#ifndef SPROF_COLLECT_EMULATE_X86_64_EMIT_H
#define SPROF_COLLECT_EMULATE_X86_64_EMIT_H

#include "translate.h"

// No instruction needs more, with the operation that ends the block.
#define MAX_INSTRUCTION_OPS 10

struct emitter {
  struct translation *out;
  struct decoded instruction;
  uint8_t start, previous; // as in struct op
};

// A register plus a constant.
struct value {
  uint8_t reg;
  uint64_t constant;
};

static inline struct value in(uint8_t reg) {
  return (struct value){reg, 0};
}

static inline struct value constant(uint64_t number) {
  return (struct value){ZERO, number};
}

// The address of the next instruction, plus `distance`.
static inline struct value after_instruction(const struct emitter *e, uint64_t distance) {
  return (struct value){BLOCK_ADDRESS, e->start + e->instruction.info.length + distance};
}

static inline struct op *emit(struct emitter *e, enum op_kind kind, unsigned width, uint8_t to,
                              uint8_t a, struct value b) {
  struct op *op = &e->out->ops[e->out->op_count++];
  *op = (struct op){.value = b.constant,
                    .kind = kind,
                    .variant = (width < 64) + (width < 32) + (width < 16),
                    .to = to,
                    .a = a,
                    .b = b.reg,
                    .spare = 64 - width,
                    .start = e->start,
                    .previous = e->previous};
  return op;
}

struct location {
  uint8_t base;
  struct value index;
  uint8_t shift;
};

static inline void emit_at(struct emitter *e, enum op_kind kind, unsigned width, uint8_t to,
                           struct location location) {
  emit(e, kind, width, to, location.base, location.index)->detail = location.shift;
}

// A memory operand's address within its segment, before it is cut to the address width.
static inline struct location offset_of(const struct emitter *e,
                                        const ZydisDecodedOperandMem *memory) {
  uint64_t displacement = (uint64_t)memory->disp.value;
  if (memory->base == ZYDIS_REGISTER_RIP || memory->base == ZYDIS_REGISTER_EIP)
    return (struct location){ZERO, after_instruction(e, displacement), 0};
  struct location location = {memory->base ? general_number(memory->base) : ZERO,
                              constant(displacement), 0};
  if (is_general(memory->index)) {
    location.index.reg = general_number(memory->index);
    location.shift = __builtin_ctz(memory->scale);
  }
  return location;
}

static inline struct location locate(struct emitter *e, const ZydisDecodedOperand *operand) {
  struct location location = offset_of(e, &operand->mem);
  uint8_t segment = operand->mem.segment == ZYDIS_REGISTER_FS   ? FS_BASE
                    : operand->mem.segment == ZYDIS_REGISTER_GS ? GS_BASE
                                                                : ZERO;
  unsigned width = e->instruction.info.address_width;
  if (segment == ZERO && width == 64)
    return location;
  emit_at(e, OP_ADDRESS, width, ADDRESS, location);
  return (struct location){segment, in(ADDRESS), 0};
}

static inline bool is_high_byte(const ZydisDecodedOperand *operand) {
  return operand->type == ZYDIS_OPERAND_TYPE_REGISTER && operand->reg.value >= ZYDIS_REGISTER_AH &&
         operand->reg.value <= ZYDIS_REGISTER_BH;
}

static inline bool is_plain_register(const ZydisDecodedOperand *operand) {
  return operand->type == ZYDIS_OPERAND_TYPE_REGISTER && !is_high_byte(operand);
}

// The register that stands for an operand: itself, or a temporary.
static inline uint8_t register_of(const ZydisDecodedOperand *operand) {
  if (is_plain_register(operand))
    return general_number(operand->reg.value);
  return operand->id ? SECOND_OPERAND : FIRST_OPERAND;
}

static inline struct value read_operand(struct emitter *e, const ZydisDecodedOperand *operand) {
  if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
    return operand->imm.is_relative ? after_instruction(e, operand->imm.value.u)
                                    : constant(operand->imm.value.u);
  if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
    emit_at(e, OP_LOAD, operand->size, register_of(operand), locate(e, operand));
  else if (is_high_byte(operand))
    emit(e, OP_GET_HIGH, 64, register_of(operand), ZERO, in(general_number(operand->reg.value)));
  return in(register_of(operand));
}

// Moves a result from register `from` to where the operand really is, if that is elsewhere.
static inline void write_back(struct emitter *e, const ZydisDecodedOperand *operand, uint8_t from) {
  if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY) {
    emit_at(e, OP_STORE, operand->size, from, locate(e, operand));
  } else if (is_high_byte(operand)) {
    uint8_t whole = general_number(operand->reg.value);
    emit(e, OP_SET_HIGH, 64, whole, whole, in(from));
  }
}

#endif
