// What a natively run instruction waits for, and how long it takes. The figures are typical of
// Intel's and AMD's cores since about 2019.
#include <string.h>

#include "stubs.h"

// The first fragment that a mnemonic holds decides. Anything else takes one cycle.
static const struct {
  const char *fragment;
  uint8_t cycles;
} latencies[] = {
    {"sqrt", 17}, {"div", 14},   {"rdtsc", 30}, {"mul", 4},   {"madd", 4},  {"msub", 4},
    {"padd", 1},  {"psub", 1},   {"add", 3},    {"sub", 3},   {"cvt", 5},   {"comis", 4},
    {"str", 8},   {"movmsk", 3}, {"kmov", 3},   {"movq", 3},  {"movdq", 1}, {"movd", 3},
    {"extr", 4},  {"insr", 3},   {"perm", 3},   {"round", 6}, {"aes", 4},   {"sha", 4},
    {"crc", 3},   {"cnt", 2},    {"bsf", 3},    {"bsr", 3},   {"shld", 3},  {"shrd", 3},
};

static uint8_t latency_of(const struct instruction *instruction) {
  const char *name = ZydisMnemonicGetString(instruction->info.mnemonic);
  for (size_t i = 0; i < sizeof latencies / sizeof *latencies; i++)
    if (strstr(name, latencies[i].fragment))
      return latencies[i].cycles;
  return 1;
}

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

void sprof_stub_describe(struct stub *stub, const struct instruction *instruction) {
  stub->latency = latency_of(instruction);
  foreach_operand (operand, instruction) {
    uint8_t resource = operand->type == ZYDIS_OPERAND_TYPE_MEMORY ? SCRATCH : ZERO;
    if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
      resource = sprof_resource_of(operand->reg.value);
    if (resource != ZERO && operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ)
      stub->inputs[stub->input_count++] = resource;
    if (resource != ZERO && operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
      stub->outputs[stub->output_count++] = resource;
  }
  // The usual way to clear a vector waits for nothing.
  if (stub->input_count == 2 && stub->inputs[0] == stub->inputs[1] &&
      strstr(ZydisMnemonicGetString(instruction->info.mnemonic), "xor"))
    stub->input_count = 0;
}
