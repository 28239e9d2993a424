// Each translate_ function returns false if it does not take the instruction. Operations that can
// fault come before those that change a register.
#include "translate.h"

#include "collect/emulate/burst.h"
#include "emit.h"

static bool has_only_integers(const struct decoded *instruction) {
  for (size_t i = 0; i < instruction->info.operand_count_visible; i++) {
    const ZydisDecodedOperand *operand = &instruction->operands[i];
    if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER && !is_general(operand->reg.value))
      return false;
  }
  return is_legacy(instruction) && instruction->info.meta.branch_type != ZYDIS_BRANCH_TYPE_FAR;
}

// The first operand becomes the result of `kind` on itself and `source`.
static struct op *update(struct emitter *e, enum op_kind kind, struct value source) {
  const ZydisDecodedOperand *target = e->instruction.operands;
  uint8_t reg = read_operand(e, target).reg;
  bool writes = target->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
  struct op *op = emit(e, kind, target->size, writes ? reg : FIRST_OPERAND, reg, source);
  // These clear a register without waiting for it.
  if ((kind == OP_XOR || kind == OP_SUBTRACT) && source.reg == reg)
    op->a = op->b = ZERO;
  if (writes)
    write_back(e, target, reg);
  return op;
}

static struct op *combine(struct emitter *e, enum op_kind kind) {
  return update(e, kind, read_operand(e, &e->instruction.operands[1]));
}

static bool translate_move(struct emitter *e, enum op_kind kind) {
  const ZydisDecodedOperand *target = e->instruction.operands, *source = target + 1;
  uint8_t reg = register_of(target);
  if (source->type == ZYDIS_OPERAND_TYPE_MEMORY && kind != OP_SIGNED && target->size >= 32) {
    emit_at(e, OP_LOAD, source->size, reg, locate(e, source));
    return true;
  }
  struct value value = read_operand(e, source);
  if (is_plain_register(target) || source->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
    emit(e, kind, is_plain_register(target) ? target->size : 64, reg, ZERO, value)->detail =
        64 - source->size;
  else
    reg = value.reg;
  write_back(e, target, reg);
  return true;
}

static bool translate_negate(struct emitter *e) {
  const ZydisDecodedOperand *target = e->instruction.operands;
  struct value value = read_operand(e, target);
  emit(e, OP_SUBTRACT, target->size, value.reg, ZERO, value);
  write_back(e, target, value.reg);
  return true;
}

static bool translate_multiply(struct emitter *e) {
  const ZydisDecodedOperand *operands = e->instruction.operands;
  size_t count = e->instruction.info.operand_count_visible;
  if (count < 2)
    return false;
  uint8_t a = read_operand(e, &operands[count - 2]).reg;
  emit(e, OP_MULTIPLY, operands->size, register_of(operands), a,
       read_operand(e, &operands[count - 1]));
  return true;
}

// A bit number in a register may lie far outside a memory operand.
static bool translate_bit(struct emitter *e, enum bit_change change) {
  const ZydisDecodedOperand *target = e->instruction.operands, *number = target + 1;
  if (target->type != ZYDIS_OPERAND_TYPE_MEMORY || number->type != ZYDIS_OPERAND_TYPE_REGISTER) {
    combine(e, OP_BIT)->detail = change;
    return true;
  }
  if (e->instruction.info.address_width != 64)
    return false;
  struct location word = {ADDRESS, constant(0), 0};
  emit_at(e, OP_ADDRESS, 64, ADDRESS, locate(e, target));
  emit(e, OP_BIT_WORD, target->size, ADDRESS, ADDRESS, in(register_of(number)));
  emit_at(e, OP_LOAD, target->size, FIRST_OPERAND, word);
  emit(e, OP_BIT, target->size, FIRST_OPERAND, FIRST_OPERAND, in(register_of(number)))->detail =
      change;
  if (change != BIT_KEEP)
    emit_at(e, OP_STORE, target->size, FIRST_OPERAND, word);
  return true;
}

static bool translate_address(struct emitter *e) {
  const ZydisDecodedOperand *target = e->instruction.operands;
  unsigned width = e->instruction.info.address_width;
  emit_at(e, OP_ADDRESS, target->size < width ? target->size : width, register_of(target),
          offset_of(e, &target[1].mem));
  return true;
}

static bool translate_integer(struct emitter *e) {
  bool is_wide = e->instruction.info.operand_width >= 32;
  switch (e->instruction.info.mnemonic) {
  case ZYDIS_MNEMONIC_MOV:
    return translate_move(e, OP_MOVE);
  case ZYDIS_MNEMONIC_MOVZX:
    return translate_move(e, OP_EXTEND);
  case ZYDIS_MNEMONIC_MOVSX:
  case ZYDIS_MNEMONIC_MOVSXD:
  case ZYDIS_MNEMONIC_CDQE:
    return translate_move(e, OP_SIGNED);
  case ZYDIS_MNEMONIC_LEA:
    return translate_address(e);
  case ZYDIS_MNEMONIC_ADD:
    return combine(e, OP_ADD);
  case ZYDIS_MNEMONIC_SUB:
  case ZYDIS_MNEMONIC_CMP:
    return combine(e, OP_SUBTRACT);
  case ZYDIS_MNEMONIC_AND:
  case ZYDIS_MNEMONIC_TEST:
    return combine(e, OP_AND);
  case ZYDIS_MNEMONIC_OR:
    return combine(e, OP_OR);
  case ZYDIS_MNEMONIC_XOR:
    return combine(e, OP_XOR);
  case ZYDIS_MNEMONIC_INC:
    return update(e, OP_STEP, constant(1));
  case ZYDIS_MNEMONIC_DEC:
    return update(e, OP_STEP, constant(UINT64_MAX));
  case ZYDIS_MNEMONIC_NOT:
    return update(e, OP_NOT, constant(0));
  case ZYDIS_MNEMONIC_NEG:
    return translate_negate(e);
  case ZYDIS_MNEMONIC_IMUL:
    return translate_multiply(e);
  case ZYDIS_MNEMONIC_SHL:
    return is_wide && combine(e, OP_LEFT);
  case ZYDIS_MNEMONIC_SHR:
    return is_wide && combine(e, OP_RIGHT);
  case ZYDIS_MNEMONIC_SAR:
    return is_wide && combine(e, OP_RIGHT_SIGNED);
  case ZYDIS_MNEMONIC_BT:
    return translate_bit(e, BIT_KEEP);
  case ZYDIS_MNEMONIC_BTS:
    return translate_bit(e, BIT_SET);
  case ZYDIS_MNEMONIC_BTR:
    return translate_bit(e, BIT_CLEAR);
  case ZYDIS_MNEMONIC_BTC:
    return translate_bit(e, BIT_FLIP);
  default:
    return false;
  }
}

static bool jump(struct emitter *e, struct value target, enum sprof_run_end end) {
  struct op *op = emit(e, OP_JUMP, 64, ZERO, ZERO, target);
  op->detail = end;
  if (target.reg == BLOCK_ADDRESS)
    op->variant = end == SPROF_RUN_CALL ? DIRECT_CALL : DIRECT_JUMP;
  else
    op->variant = end == SPROF_RUN_RETURN ? RETURN_JUMP : INDIRECT_JUMP;
  return true;
}

static bool translate_control(struct emitter *e) {
  const ZydisDecodedInstruction *info = &e->instruction.info;
  const ZydisDecodedOperand *operand = e->instruction.operands;
  // Intel and AMD disagree on what the operand-size prefix does to a branch.
  if (info->attributes & ZYDIS_ATTRIB_HAS_OPERANDSIZE && !info->raw.rex.W)
    return false;
  switch (info->mnemonic) {
  case ZYDIS_MNEMONIC_PUSH:
    return emit(e, OP_PUSH, 64, ZERO, ZERO, read_operand(e, operand));
  case ZYDIS_MNEMONIC_POP:
    return is_plain_register(operand) &&
           emit(e, OP_POP, 64, register_of(operand), ZERO, constant(0));
  case ZYDIS_MNEMONIC_LEAVE:
    emit(e, OP_LOAD, 64, FIRST_OPERAND, RBP, constant(0));
    emit(e, OP_MOVE, 64, RSP, ZERO, (struct value){RBP, 8});
    return emit(e, OP_MOVE, 64, RBP, ZERO, in(FIRST_OPERAND));
  case ZYDIS_MNEMONIC_JMP:
    return jump(e, read_operand(e, operand), SPROF_RUN_JUMP);
  case ZYDIS_MNEMONIC_CALL: {
    struct value target = read_operand(e, operand);
    return target.reg != RSP && emit(e, OP_PUSH, 64, ZERO, ZERO, after_instruction(e, 0)) &&
           jump(e, target, SPROF_RUN_CALL);
  }
  case ZYDIS_MNEMONIC_RET:
    emit(e, OP_POP, 64, FIRST_OPERAND, ZERO, constant(0));
    if (info->operand_count_visible)
      emit(e, OP_MOVE, 64, RSP, ZERO, (struct value){RSP, operand->imm.value.u});
    return jump(e, in(FIRST_OPERAND), SPROF_RUN_RETURN);
  case ZYDIS_MNEMONIC_JRCXZ:
  case ZYDIS_MNEMONIC_JECXZ:
    return emit(e, OP_BRANCH_ZERO, info->address_width, ZERO, RCX, read_operand(e, operand));
  default:
    return false;
  }
}

// The low four bits of these opcodes are the condition.
static bool translate_conditional(struct emitter *e) {
  const ZydisDecodedInstruction *info = &e->instruction.info;
  const ZydisDecodedOperand *operand = e->instruction.operands;
  uint8_t condition = info->opcode & 15, row = info->opcode >> 4;
  switch (info->meta.category) {
  case ZYDIS_CATEGORY_CMOV:
    combine(e, OP_SELECT)->detail = condition;
    return true;
  case ZYDIS_CATEGORY_SETCC:
    emit(e, OP_CONDITION, 8, register_of(operand), ZERO, constant(0))->detail = condition;
    write_back(e, operand, register_of(operand));
    return true;
  case ZYDIS_CATEGORY_COND_BR:
    if ((row != 7 && row != 8) || info->attributes & ZYDIS_ATTRIB_HAS_OPERANDSIZE)
      return false;
    emit(e, OP_BRANCH, 64, ZERO, ZERO, read_operand(e, operand))->detail = condition;
    return true;
  default:
    return false;
  }
}

static bool has_segment(const ZydisDecodedInstruction *info) {
  return info->attributes & (ZYDIS_ATTRIB_HAS_SEGMENT_FS | ZYDIS_ATTRIB_HAS_SEGMENT_GS);
}

static bool translate_string(struct emitter *e) {
  static const uint8_t kinds[8] = {[2] = STRING_MOVE,
                                   [3] = STRING_COMPARE,
                                   [5] = STRING_STORE,
                                   [6] = STRING_LOAD,
                                   [7] = STRING_SCAN};
  const ZydisDecodedInstruction *info = &e->instruction.info;
  if (info->meta.category != ZYDIS_CATEGORY_STRINGOP || info->address_width != 64 ||
      has_segment(info))
    return false;
  enum repeat repeat = ONCE;
  for (size_t i = 0; i < info->raw.prefix_count; i++)
    if ((info->raw.prefixes[i].value & ~1) == 0xf2)
      repeat = info->raw.prefixes[i].value & 1 ? WHILE_EQUAL : WHILE_UNEQUAL;
  emit(e, OP_STRING, info->operand_width, ZERO, ZERO, constant(repeat))->detail =
      kinds[info->opcode >> 1 & 7];
  return true;
}

static bool emit_plain(struct emitter *e, enum op_kind kind, uint64_t value) {
  return emit(e, kind, 64, ZERO, ZERO, constant(value));
}

static bool translate_special(struct emitter *e) {
  const ZydisDecodedOperand *operand = e->instruction.operands;
  switch (e->instruction.info.mnemonic) {
  case ZYDIS_MNEMONIC_NOP:
  case ZYDIS_MNEMONIC_ENDBR64:
  case ZYDIS_MNEMONIC_RDSSPQ: // as without a shadow stack
  case ZYDIS_MNEMONIC_SFENCE:
    return true;
  case ZYDIS_MNEMONIC_LFENCE:
  case ZYDIS_MNEMONIC_MFENCE:
    return emit_plain(e, OP_FENCE, 0);
  case ZYDIS_MNEMONIC_PAUSE: // with REX.B, some processors exchange RAX and R8
    return !e->instruction.info.raw.rex.B && emit_plain(e, OP_PAUSE, 0);
  case ZYDIS_MNEMONIC_SYSCALL:
    return emit_plain(e, OP_SYSTEM_CALL, 0);
  case ZYDIS_MNEMONIC_CLD:
    return emit_plain(e, OP_DIRECTION, 0);
  case ZYDIS_MNEMONIC_STD:
    return emit_plain(e, OP_DIRECTION, 1);
  case ZYDIS_MNEMONIC_VZEROUPPER:
    return emit_plain(e, OP_ZERO_UPPER, 16);
  case ZYDIS_MNEMONIC_VZEROALL:
    return emit_plain(e, OP_ZERO_UPPER, 0);
  case ZYDIS_MNEMONIC_LDMXCSR:
  case ZYDIS_MNEMONIC_VLDMXCSR:
    return emit(e, OP_SET_MXCSR, 32, ZERO, ZERO, read_operand(e, operand));
  case ZYDIS_MNEMONIC_STMXCSR:
  case ZYDIS_MNEMONIC_VSTMXCSR:
    emit(e, OP_GET_MXCSR, 32, FIRST_OPERAND, ZERO, constant(0));
    write_back(e, operand, FIRST_OPERAND);
    return true;
  default:
    return e->instruction.info.meta.category == ZYDIS_CATEGORY_PREFETCH;
  }
}

static bool is_masked(const ZydisDecodedInstruction *info) {
  return info->avx.mask.reg > ZYDIS_REGISTER_K0 || info->mnemonic == ZYDIS_MNEMONIC_VMASKMOVPS ||
         info->mnemonic == ZYDIS_MNEMONIC_VMASKMOVPD ||
         info->mnemonic == ZYDIS_MNEMONIC_VPMASKMOVD || info->mnemonic == ZYDIS_MNEMONIC_VPMASKMOVQ;
}

// A store is fetched too, because it may leave some of its bytes alone.
static bool translate_native(struct emitter *e, struct stubs *stubs) {
  const struct stub *stub = sprof_stubs_get(stubs, &e->instruction);
  if (!stub)
    return false;
  const ZydisDecodedOperand *memory = memory_operand(&e->instruction);
  bool masked = is_masked(&e->instruction.info);
  bool stores = memory && memory->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
  struct location location = {0};
  if (memory)
    location = locate(e, memory);
  if (stores && memory->actions & ZYDIS_OPERAND_ACTION_MASK_READ) {
    // An exchange may change the registers that its address came from.
    emit_at(e, OP_ADDRESS, 64, ADDRESS, location);
    location = (struct location){ADDRESS, constant(0), 0};
  }
  if (memory)
    emit_at(e, masked ? OP_FETCH_ANY : OP_FETCH, 64, memory->size / 8, location);
  emit(e, OP_NATIVE, 64, ZERO, ZERO, constant(0))->stub = stub;
  if (stores)
    emit_at(e, masked ? OP_DEPOSIT_ANY : OP_DEPOSIT, 64, memory->size / 8, location);
  return true;
}

static bool translate_lanes(struct emitter *e) {
  const ZydisDecodedInstruction *info = &e->instruction.info;
  const ZydisDecodedOperand *memory = memory_operand(&e->instruction);
  bool gathers = info->opcode >> 4 == 9, scatters = info->opcode >> 4 == 10;
  if (!memory || memory->mem.type != ZYDIS_MEMOP_TYPE_VSIB || !(gathers || scatters) ||
      info->address_width != 64 || has_segment(info))
    return false;
  // AVX2 lists data, memory and mask; AVX-512 has the mask in the middle.
  const ZydisDecodedOperand *operands = e->instruction.operands;
  bool is_avx2 = info->encoding == ZYDIS_INSTRUCTION_ENCODING_VEX;
  unsigned width = (is_avx2 ? info->raw.vex.W : info->raw.evex.W) ? 64 : 32;
  unsigned index_width = info->opcode & 1 ? 64 : 32;
  struct location location = offset_of(e, &memory->mem);
  struct op *op =
      emit(e, gathers ? OP_GATHER : OP_SCATTER, width,
           sprof_resource_of(operands[gathers ? 0 : 2].reg.value), location.base, constant(0));
  op->detail = __builtin_ctz(memory->mem.scale);
  op->lanes =
      (struct lanes){.displacement = (int32_t)memory->mem.disp.value,
                     .count = info->avx.vector_length / (width > index_width ? width : index_width),
                     .index_size = index_width / 8,
                     .indexes = sprof_resource_of(memory->mem.index),
                     .mask = sprof_resource_of(operands[is_avx2 ? 2 : 1].reg.value)};
  return true;
}

static void translate_instruction(struct emitter *e, struct stubs *stubs) {
  if (e->instruction.info.attributes & ZYDIS_ATTRIB_HAS_LOCK)
    emit_plain(e, OP_FENCE, 0);
  if (has_only_integers(&e->instruction) && (translate_integer(e) || translate_conditional(e) ||
                                             translate_control(e) || translate_string(e)))
    return;
  if (!translate_special(e) && !translate_lanes(e) && !translate_native(e, stubs))
    emit_plain(e, OP_STOP, 0);
}

bool sprof_translate(struct stubs *stubs, const uint8_t *code, size_t size,
                     struct translation *ret) {
  struct emitter e = {.out = ret};
  ret->op_count = ret->size = 0;
  while (ret->op_count + MAX_INSTRUCTION_OPS <= MAX_BLOCK_OPS &&
         decode(code + ret->size, size - ret->size, &e.instruction)) {
    e.previous = e.start;
    e.start = ret->size;
    ret->size += e.instruction.info.length;
    translate_instruction(&e, stubs);
    if (ret->op_count && ret->ops[ret->op_count - 1].kind >= OP_BRANCH)
      return true;
  }
  emit_plain(&e, OP_CONTINUE, 0);
  return ret->size;
}
