#include "stubs.h"

#include <string.h>
#include <sys/mman.h>

#include "host.h"
#include "support/table.h"

#define MAPPING_SIZE (STUB_CODE_SIZE + 5 * SPROF_PAGE_SIZE)
#define MAX_STUB_SIZE 512
_Static_assert(sizeof(struct cpu) <= SPROF_PAGE_SIZE, "the registers fit in their page");

// clang-format off
#define SAVE_REGISTERS    "\x53\x55\x41\x54\x41\x55\x41\x56\x41\x57" // push rbx, rbp, r12 to r15
#define RETURN            "\x41\x5f\x41\x5e\x41\x5d\x41\x5c\x5d\x5b\xc3" // pop them; ret
#define FLAGS_FROM_EDI    "\x89\xf8\x04\x7f\x9e"             // mov eax, edi; add al, 127; sahf
#define FLAGS_TO_EAX      "\x9f\x0f\x90\xc0\x0f\xb7\xc0"     // lahf; seto al; movzx eax, ax
#define ZERO_TO_EAX       "\x31\xc0"                         // xor eax, eax
#define VZEROUPPER        "\xc5\xf8\x77"
#define REPORT_FAULT      "\xdb\xe3\x83\xc8\xff"             // fninit; or eax, -1
// clang-format on

// A stub being written.
struct assembly {
  const uint8_t *destination;
  uint8_t bytes[MAX_STUB_SIZE];
  size_t size;
  bool failed;
};

static void emit_bytes(struct assembly *assembly, const void *bytes, size_t size) {
  if (size > MAX_STUB_SIZE - assembly->size) {
    assembly->failed = true;
    return;
  }
  memcpy(assembly->bytes + assembly->size, bytes, size);
  assembly->size += size;
}

#define EMIT(assembly, text) emit_bytes((assembly), (text), sizeof(text) - 1)

static void emit_request(struct assembly *assembly, ZydisEncoderRequest *request) {
  uint8_t bytes[ZYDIS_MAX_INSTRUCTION_LENGTH];
  ZyanUSize size = sizeof bytes;
  request->machine_mode = ZYDIS_MACHINE_MODE_LONG_64;
  if (ZYAN_SUCCESS(ZydisEncoderEncodeInstructionAbsolute(
          request, bytes, &size, (uintptr_t)(assembly->destination + assembly->size))))
    emit_bytes(assembly, bytes, size);
  else
    assembly->failed = true;
}

static ZydisEncoderOperand memory_at(const void *place, size_t size) {
  return (ZydisEncoderOperand){
      .type = ZYDIS_OPERAND_TYPE_MEMORY,
      .mem = {.base = ZYDIS_REGISTER_RIP, .displacement = (intptr_t)place, .size = (ZyanU16)size}};
}

static ZydisEncoderOperand in_register(ZydisRegister reg) {
  return (ZydisEncoderOperand){.type = ZYDIS_OPERAND_TYPE_REGISTER, .reg.value = reg};
}

static void emit_move(struct assembly *assembly, ZydisMnemonic mnemonic, ZydisRegister reg,
                      const void *place, bool store) {
  size_t size = ZydisRegisterGetWidth(ZYDIS_MACHINE_MODE_LONG_64, reg) / 8;
  ZydisEncoderRequest request = {.mnemonic = mnemonic, .operand_count = 1};
  request.operands[0] = store ? memory_at(place, size) : in_register(reg);
  if (mnemonic == ZYDIS_MNEMONIC_VMOVDQU64)
    request.operands[request.operand_count++] = in_register(ZYDIS_REGISTER_K0);
  request.operands[request.operand_count++] = store ? in_register(reg) : memory_at(place, size);
  emit_request(assembly, &request);
}

// An instruction as a stub holds it.
struct rewritten {
  uint8_t bytes[ZYDIS_MAX_INSTRUCTION_LENGTH + sizeof(int32_t)];
  uint8_t size;
  bool rbp_is_rsp; // RBP stands in for the stack pointer
};

// Older instructions leave the upper part of a vector alone; newer ones clear all of it.
static void emit_vector_move(struct assembly *assembly, const struct cpu *cpu, int number,
                             bool legacy, bool store) {
  const void *place = cpu->vectors[number];
  if (legacy)
    emit_move(assembly, ZYDIS_MNEMONIC_MOVUPS, ZYDIS_REGISTER_XMM0 + number, place, store);
  else if (sprof_host_has_avx512())
    emit_move(assembly, ZYDIS_MNEMONIC_VMOVDQU64, ZYDIS_REGISTER_ZMM0 + number, place, store);
  else
    emit_move(assembly, ZYDIS_MNEMONIC_VMOVDQU, ZYDIS_REGISTER_YMM0 + number, place, store);
}

// Results are loaded too, because many instructions write only a part of theirs.
static void emit_moves(struct assembly *assembly, const struct cpu *cpu,
                       const struct instruction *instruction, bool rbp_is_rsp, bool store) {
  foreach_operand (operand, instruction) {
    if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER ||
        (store && !(operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)))
      continue;
    ZydisRegister reg = operand->reg.value;
    if (is_general(reg)) {
      uint8_t number = general_number(reg);
      assembly->failed |= number == RSP;
      emit_move(assembly, ZYDIS_MNEMONIC_MOV, ZYDIS_REGISTER_RAX + number,
                &cpu->registers[number == RBP && rbp_is_rsp ? RSP : number], store);
    } else if (is_vector(reg)) {
      emit_vector_move(assembly, cpu, ZydisRegisterGetId(reg), is_legacy(instruction), store);
    } else if (ZydisRegisterGetClass(reg) == ZYDIS_REGCLASS_MASK) {
      emit_move(assembly, ZYDIS_MNEMONIC_KMOVQ, reg, &cpu->masks[reg - ZYDIS_REGISTER_K0], store);
    }
  }
}

static bool uses_class(const struct instruction *instruction, ZydisRegisterClass class) {
  foreach_operand (operand, instruction)
    if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
        ZydisRegisterGetClass(operand->reg.value) == class)
      return true;
  return false;
}

static bool uses_x87(const struct instruction *instruction) {
  return instruction->info.meta.isa_ext == ZYDIS_ISA_EXT_X87 ||
         instruction->info.meta.isa_ext == ZYDIS_ISA_EXT_MMX ||
         uses_class(instruction, ZYDIS_REGCLASS_X87) || uses_class(instruction, ZYDIS_REGCLASS_MMX);
}

// FNSAVE also resets the unit, which is how C expects to find it.
static void emit_x87_move(struct assembly *assembly, const struct cpu *cpu, bool store) {
  ZydisEncoderRequest request = {.mnemonic = store ? ZYDIS_MNEMONIC_FNSAVE : ZYDIS_MNEMONIC_FRSTOR,
                                 .operand_count = 1,
                                 .operands = {memory_at(&cpu->x87, sizeof cpu->x87)}};
  emit_request(assembly, &request);
}

static void emit_instruction(struct assembly *assembly, const struct instruction *instruction,
                             const uint8_t *scratch) {
  size_t start = assembly->size;
  emit_bytes(assembly, instruction->bytes, instruction->info.length);
  const ZydisDecodedOperand *memory = memory_operand(instruction);
  if (!memory || assembly->failed)
    return;
  assembly->failed =
      memory->mem.base != ZYDIS_REGISTER_RIP || memory->mem.segment != ZYDIS_REGISTER_DS;
  int32_t distance = (int32_t)(scratch - (assembly->destination + assembly->size));
  memcpy(assembly->bytes + start + instruction->info.raw.disp.offset, &distance, sizeof distance);
}

static void emit_stub(struct assembly *assembly, const struct stubs *stubs,
                      const struct instruction *instruction, bool rbp_is_rsp, bool has_flags) {
  EMIT(assembly, SAVE_REGISTERS);
  if (has_flags)
    EMIT(assembly, FLAGS_FROM_EDI);
  if (uses_x87(instruction))
    emit_x87_move(assembly, stubs->cpu, false);
  emit_moves(assembly, stubs->cpu, instruction, rbp_is_rsp, false);
  emit_instruction(assembly, instruction, stubs->scratch);
  emit_moves(assembly, stubs->cpu, instruction, rbp_is_rsp, true);
  if (uses_x87(instruction))
    emit_x87_move(assembly, stubs->cpu, true);
  if (has_flags)
    EMIT(assembly, FLAGS_TO_EAX);
  else
    EMIT(assembly, ZERO_TO_EAX);
  if (!is_legacy(instruction))
    EMIT(assembly, VZEROUPPER);
  EMIT(assembly, RETURN);
}

// The code is never writable and executable at once.
static bool install(struct stubs *stubs, const void *bytes, size_t size) {
  if (size > STUB_CODE_SIZE - stubs->code_used)
    return false;
  size_t lead = stubs->code_used % SPROF_PAGE_SIZE;
  uint8_t *page = stubs->code + stubs->code_used - lead;
  if (mprotect(page, lead + size, PROT_READ | PROT_WRITE))
    return false;
  memcpy(page + lead, bytes, size);
  stubs->code_used += size;
  return !mprotect(page, lead + size, PROT_READ | PROT_EXEC);
}

// Decodes again, so that the allow-list judges the very bytes that will run.
static void build(struct stubs *stubs, const struct rewritten *rewritten, struct stub *stub) {
  struct instruction instruction;
  if (!instruction_decode(rewritten->bytes, rewritten->size, &instruction) ||
      instruction.info.length != rewritten->size || !sprof_instruction_only_computes(&instruction))
    return;
  uint8_t *start = stubs->code + stubs->code_used;
  struct assembly assembly = {.destination = start};
  stub->has_flags = uses_class(&instruction, ZYDIS_REGCLASS_FLAGS);
  sprof_stub_describe(stub, &instruction);
  emit_stub(&assembly, stubs, &instruction, rewritten->rbp_is_rsp, stub->has_flags);
  if (!assembly.failed && install(stubs, assembly.bytes, assembly.size))
    stub->run = (int (*)(unsigned))start;
}

static bool affects_address(uint8_t prefix) {
  return prefix && strchr("\x26\x2e\x36\x3e\x64\x65\x67", prefix);
}

static bool is_rex(uint8_t prefix) {
  return (prefix & 0xf0) == 0x40;
}

static void append(struct rewritten *rewritten, const uint8_t *bytes, size_t size) {
  memcpy(rewritten->bytes + rewritten->size, bytes, size);
  rewritten->size += size;
}

// RSP becomes RBP, the next register, unless that is taken.
static uint8_t without_stack_pointer(const struct instruction *instruction, uint8_t modrm) {
  uint8_t changed = modrm;
  foreach_operand (operand, instruction) {
    if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER || !is_general(operand->reg.value))
      continue;
    uint8_t number = general_number(operand->reg.value);
    if (number == RBP)
      return modrm;
    if (number == RSP && operand->encoding == ZYDIS_OPERAND_ENCODING_MODRM_REG)
      changed |= 1 << 3;
    if (number == RSP && operand->encoding == ZYDIS_OPERAND_ENCODING_MODRM_RM)
      changed |= 1;
  }
  return changed;
}

// Makes the memory operand [rip + 0], which is the same in every encoding.
static void rewrite(const struct instruction *instruction, struct rewritten *ret) {
  const ZydisDecodedInstruction *info = &instruction->info;
  const uint8_t *bytes = instruction->bytes;
  size_t next = 0;
  for (; next < info->raw.prefix_count; next++)
    if (!affects_address(bytes[next]) &&
        (!is_rex(bytes[next]) || next + 1 == info->raw.prefix_count))
      append(ret, bytes + next, 1);

  if (info->attributes & ZYDIS_ATTRIB_HAS_MODRM) {
    size_t at = info->raw.modrm.offset;
    append(ret, bytes + next, at - next);
    uint8_t modrm[1 + sizeof(int32_t)] = {without_stack_pointer(instruction, bytes[at])};
    ret->rbp_is_rsp = modrm[0] != bytes[at];
    bool has_memory = memory_operand(instruction);
    if (has_memory)
      modrm[0] = (modrm[0] & 070) | 005;
    append(ret, modrm, has_memory ? sizeof modrm : 1);
    next = at + 1 + !!(info->attributes & ZYDIS_ATTRIB_HAS_SIB) + info->raw.disp.size / 8;
  }
  append(ret, bytes + next, info->length - next);
}

const struct stub *sprof_stubs_get(struct stubs *stubs, const struct instruction *instruction) {
  if (!sprof_instruction_only_computes(instruction))
    return NULL;
  struct rewritten rewritten = {0};
  rewrite(instruction, &rewritten);
  bool added;
  struct stub *stub = sprof_table_get(stubs->table, &rewritten, sizeof rewritten, &added);
  if (added)
    build(stubs, &rewritten, stub);
  return stub->run ? stub : NULL;
}

static const char fault_exit[] = REPORT_FAULT RETURN;

void sprof_stubs_clear(struct stubs *stubs) {
  sprof_table_destroy(stubs->table);
  stubs->table = sprof_table_create(sizeof(struct stub));
  stubs->code_used = sizeof fault_exit;
}

struct sprof_error *sprof_stubs_init(struct stubs *stubs) {
  uint8_t *code = mmap(NULL, MAPPING_SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (code == MAP_FAILED)
    return sprof_error_system("cannot map memory for running ahead");
  uint8_t(*pages)[SPROF_PAGE_SIZE] = (void *)(code + STUB_CODE_SIZE);
  *stubs = (struct stubs){.code = code, .cpu = (struct cpu *)pages[1], .scratch = pages[3]};
  if (mprotect(stubs->cpu, SPROF_PAGE_SIZE, PROT_READ | PROT_WRITE) ||
      mprotect(stubs->scratch, SPROF_PAGE_SIZE, PROT_READ | PROT_WRITE) ||
      !install(stubs, fault_exit, sizeof fault_exit)) {
    struct sprof_error *error =
        sprof_error_system("running ahead needs executable memory (SELinux's execmem, or systemd's "
                           "MemoryDenyWriteExecute=no)");
    munmap(code, MAPPING_SIZE);
    return error;
  }
  sprof_stubs_clear(stubs);
  return NULL;
}

void sprof_stubs_deinit(struct stubs *stubs) {
  sprof_table_destroy(stubs->table);
  munmap(stubs->code, MAPPING_SIZE);
}
