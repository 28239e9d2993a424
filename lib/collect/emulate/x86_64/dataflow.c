#include "dataflow.h"

#include <string.h>
#include <sys/param.h>

#include "binary/instruction_cost.h"

uint8_t sprof_resource_of(ZydisRegister reg) {
  if (is_general(reg))
    return general_number(reg);
  if (is_vector(reg))
    return FIRST_VECTOR + ZydisRegisterGetId(reg);
  switch (ZydisRegisterGetClass(reg)) {
  case ZYDIS_REGCLASS_FLAGS:
    return FLAGS;
  case ZYDIS_REGCLASS_MASK:
    return FIRST_MASK + ZydisRegisterGetId(reg);
  case ZYDIS_REGCLASS_X87:
    return X87;
  default:
    return ZERO;
  }
}

#define XMM_SIZE 16

// The mnemonic, without the letter that marks the newer encodings.
static const char *name_of(const struct decoded *instruction) {
  const char *name = ZydisMnemonicGetString(instruction->info.mnemonic);
  return name + (*name == 'v');
}

// `words` each stand between spaces.
static bool is_one_of(const struct decoded *instruction, const char *words) {
  const char *name = name_of(instruction);
  size_t length = strlen(name);
  for (const char *at = words; (at = strstr(at + 1, name));)
    if (at[-1] == ' ' && at[length] == ' ')
      return true;
  return false;
}

// The usual ways to make a constant: each gives the same for any value that is both its sources.
static bool ignores_its_sources(const struct decoded *instruction) {
  size_t count = instruction->info.operand_count_visible;
  const ZydisDecodedOperand *last = &instruction->operands[count ? count - 1 : 0];
  if (count < 2 || instruction->info.avx.mask.reg > ZYDIS_REGISTER_K0 || uses_x87(instruction))
    return false;
  if (is_one_of(instruction, " pternlogd pternlogq "))
    return (uint8_t)last->imm.value.u == UINT8_MAX;
  return last[-1].type == ZYDIS_OPERAND_TYPE_REGISTER && last->type == last[-1].type &&
         last->reg.value == last[-1].reg.value &&
         is_one_of(instruction, " pxor pxord pxorq xorps xorpd pcmpeqb pcmpeqw pcmpeqd pcmpeqq"
                                " kxorb kxorw kxord kxorq kxnorb kxnorw kxnord kxnorq ");
}

// Whether it computes only the first element of a vector, from the first of others.
static bool is_scalar(const struct decoded *instruction) {
  return is_one_of(instruction, " addss addsd subss subsd mulss mulsd divss divsd minss minsd maxss"
                                " maxsd cmpss cmpsd comiss comisd ucomiss ucomisd cvtss2si cvtsd2si"
                                " cvttss2si cvttsd2si movd movq ");
}

// The same, but the vector that gives the other elements gives nothing to the first.
static bool is_scalar_conversion(const struct decoded *instruction) {
  return is_one_of(instruction, " movss movsd sqrtss sqrtsd rcpss rsqrtss roundss roundsd cvtsi2ss"
                                " cvtsi2sd cvtss2sd cvtsd2ss ");
}

static uint8_t resource_of_operand(const ZydisDecodedOperand *operand) {
  if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
    return operand->reg.value == ZYDIS_REGISTER_K0 &&
                   operand->encoding == ZYDIS_OPERAND_ENCODING_MASK
               ? ZERO
               : sprof_resource_of(operand->reg.value);
  return operand->type == ZYDIS_OPERAND_TYPE_MEMORY ? SCRATCH : ZERO;
}

// A vector counts whole, because an operand's size does not say which part of it is meant.
static uint8_t size_of_operand(const ZydisDecodedOperand *operand) {
  if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER && is_vector(operand->reg.value))
    return ZydisRegisterGetWidth(ZYDIS_MACHINE_MODE_LONG_64, operand->reg.value) / 8;
  return operand->type == ZYDIS_OPERAND_TYPE_MEMORY ? operand->size / 8 : sizeof(uint64_t);
}

static void add_input(struct dataflow *flow, uint8_t resource, uint8_t size) {
  flow->inputs[flow->input_count++] = (struct input){resource, size};
}

// Whether some of the bytes that size_of_operand counts may keep their value.
static bool is_written_in_part(const struct decoded *instruction,
                               const ZydisDecodedOperand *operand) {
  if (operand->actions & ZYDIS_OPERAND_ACTION_CONDWRITE ||
      is_one_of(instruction, " maskmovps maskmovpd pmaskmovd pmaskmovq "))
    return operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE &&
           resource_of_operand(operand) > FLAGS;
  return operand->actions & ZYDIS_OPERAND_ACTION_WRITE &&
         resource_of_operand(operand) >= FIRST_VECTOR && operand->size < 8 * XMM_SIZE &&
         is_legacy(instruction) && !is_one_of(instruction, " cvtpd2ps cvtpd2dq cvttpd2dq ");
}

static void describe_vector(struct dataflow *flow, const struct decoded *instruction) {
  foreach_operand (operand, instruction) {
    uint8_t resource = resource_of_operand(operand);
    if (resource != ZERO && (operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ ||
                             is_written_in_part(instruction, operand)))
      add_input(flow, resource, resource == X87 ? 0 : size_of_operand(operand));
  }
  if (flow->result >= FIRST_VECTOR && is_legacy(instruction)) {
    flow->result_size = XMM_SIZE;
    flow->rest = flow->result;
  }
  flow->is_bytewise =
      instruction->info.avx.mask.reg <= ZYDIS_REGISTER_K0 &&
      !instruction->info.avx.broadcast.mode &&
      is_one_of(instruction, " movaps movapd movups movupd movdqa movdqu andps andpd"
                             " andnps andnpd orps orpd xorps xorpd ");
  // The C library reads short strings so, into registers that it never clears.
  if (instruction->info.avx.mask.reg > ZYDIS_REGISTER_K0 && !instruction->info.avx.broadcast.mode &&
      flow->result != SCRATCH &&
      is_one_of(instruction,
                " movdqu8 movdqu32 pcmpb pcmpub pcmpd pcmpeqb pcmpeqd ptestmb ptestnmb ")) {
    flow->mask = sprof_resource_of(instruction->info.avx.mask.reg);
    flow->element_size = instruction->operands[2].element_size / 8;
  }
}

static void describe_scalar(struct dataflow *flow, const struct decoded *instruction) {
  const ZydisDecodedOperand *operands = instruction->operands;
  const char *name = name_of(instruction);
  bool is_conversion = is_scalar_conversion(instruction), is_move = !strncmp(name, "mov", 3);
  bool clears_rest = is_move && (!is_conversion || memory_operand(instruction));
  const ZydisDecodedOperand *rest = is_legacy(instruction) ? operands : operands + 1;
  uint8_t size = strstr(name, "ss") || !strcmp(name, "movd") ? sizeof(float) : sizeof(double);
  uint8_t source_size = !strcmp(name, "cvtsd2ss") ? sizeof(double) : size;
  if (flow->result >= FIRST_VECTOR && (!clears_rest || is_legacy(instruction))) {
    flow->result_size = clears_rest ? XMM_SIZE : !strcmp(name, "cvtss2sd") ? sizeof(double) : size;
    flow->rest = resource_of_operand(rest);
  }
  foreach_operand (operand, instruction) {
    uint8_t resource = resource_of_operand(operand);
    bool gives_only_rest = is_conversion && !clears_rest && operand == rest;
    if (resource != ZERO && operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ && !gives_only_rest)
      add_input(flow, resource, resource >= FIRST_VECTOR ? source_size : size_of_operand(operand));
  }
  flow->reads_scalars = flow->needs_all && !flow->uses_x87 && flow->input_count <= 2;
  for (size_t i = 0; i < flow->input_count; i++)
    flow->reads_scalars &=
        flow->inputs[i].resource == SCRATCH || flow->inputs[i].resource >= FIRST_VECTOR;
}

// An x87 stack that is unknown is taken to be empty, as it is between statements. If it was not, an
// instruction that uses it raises a stack fault. These would not, and need more to be known.
static uint8_t x87_needed_by(const struct decoded *instruction) {
  if (uses_class(instruction, ZYDIS_REGCLASS_MMX) || is_one_of(instruction, " fnsave "))
    return ALL_KNOWN;
  return is_one_of(instruction, " fnstsw fxam fnstenv ") ? X87_IN_USE : 0;
}

struct dataflow sprof_dataflow_of(const struct decoded *instruction) {
  struct dataflow flow = {.latency = sprof_instruction_cost_x86(name_of(instruction)).latency,
                          .rest = ZERO,
                          .result = ZERO,
                          .mask = ZERO};
  flow.needs_all = flow.uses_x87 = uses_x87(instruction);
  foreach_operand (operand, instruction) {
    uint8_t resource = resource_of_operand(operand);
    if (resource == ZERO || !(operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
      continue;
    flow.outputs[flow.output_count++] = resource;
    if (resource == SCRATCH || resource > X87)
      flow.result = resource;
    else
      flow.needs_all = true;
  }
  if ((is_scalar(instruction) || is_scalar_conversion(instruction)) &&
      instruction->info.encoding != ZYDIS_INSTRUCTION_ENCODING_EVEX)
    describe_scalar(&flow, instruction);
  else
    describe_vector(&flow, instruction);
  if (is_one_of(instruction, " div idiv ") && instruction->operands->size >= 32)
    flow.divisor_size = instruction->operands->size / 8;
  if (ignores_its_sources(instruction))
    flow.input_count = 0;
  if (flow.uses_x87)
    add_input(&flow, X87, x87_needed_by(instruction));
  return flow;
}

uint8_t sprof_dataflow_known_under_mask(const struct dataflow *flow, const struct cpu *cpu) {
  uint64_t mask = cpu->masks[flow->mask - FIRST_MASK];
  // Only a mask of the first few elements is followed.
  if (cpu->known[flow->mask] != ALL_KNOWN || mask & (mask + 1))
    return 0;
  unsigned size = (unsigned)__builtin_popcountll(mask) * flow->element_size;
  // A move has the old elements as its first input.
  bool is_move = flow->result >= FIRST_VECTOR;
  for (size_t i = is_move && flow->inputs[0].resource == flow->result; i < flow->input_count; i++) {
    struct input input = flow->inputs[i];
    if (cpu->known[input.resource] < MIN(size, input.size))
      return 0;
  }
  return is_move ? MIN(size, VECTOR_SIZE) : ALL_KNOWN;
}
