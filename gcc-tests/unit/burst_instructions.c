// Random instructions in random states have the same effect in the engine as on the processor.
// Arguments, for a longer run: the number of instructions to compare, and a seed.
#include "check.h"

#ifdef __x86_64__

#include <cpuid.h>
#include <sys/mman.h>

#include "tracee.h"

// Shared with the child, below 4 GB, and all the memory that the engine may read.
static struct {
  uint8_t code[2 * SPROF_PAGE_SIZE];
  uint8_t data[2 * SPROF_PAGE_SIZE];
} * arena;

static struct tracee tracee;
static uint64_t seed = 1;
static bool has_indexes; // vectors must hold small numbers
static size_t wanted = 30000;

static uint64_t below(uint64_t limit) {
  return random_below(&seed, limit);
}

#define ONE_OF(text) ((uint8_t)(text)[below(sizeof(text) - 1)])

static uint64_t random_word(void) {
  switch (below(5)) {
  case 0:
    return below(70);
  case 1:
    return -below(70);
  case 2:
    return (UINT64_C(1) << ((8 << below(4)) - below(2)) % 64) - below(3);
  default:
    return below(UINT64_MAX);
  }
}

static void fill(void *memory, size_t size) {
  for (size_t i = 0; i < size; i += 8) {
    uint64_t word = has_indexes ? below(40) - 20 : random_word();
    memcpy((uint8_t *)memory + i, &word, sizeof word);
  }
}

// Valid instructions are rare among plain random bytes, so each encoding gets its escape.
static void random_bytes(uint8_t *bytes) {
  for (size_t i = 0; i < ZYDIS_MAX_INSTRUCTION_LENGTH; i++)
    bytes[i] = below(256);
  while (!below(3))
    *bytes++ = ONE_OF("\x66\x66\x66\xf2\xf3\xf3\xf0\x67\x64\x65\x2e\x41");
  uint64_t family = below(10);
  if (family < 7 && below(2))
    *bytes++ = 0x40 + below(16);
  if (family >= 4 && family < 7)
    *bytes++ = 0x0f;
  if (family == 6)
    *bytes = ONE_OF("\x38\x3a");
  if (family == 7) {
    bytes[0] = 0xc4;
    bytes[1] = (bytes[1] & 0xe0) | (1 + below(3));
    bytes[2] |= below(2) ? 0x78 : 0;
  } else if (family > 7) {
    bytes[0] = 0x62;
    bytes[1] = (bytes[1] & 0xf0) | (1 + below(3));
    bytes[2] |= below(2) ? 0x7c : 0x04;
    bytes[3] |= below(2) ? 0x08 : 0;
  }
  if (family >= 7 && !below(8)) { // gathers and scatters
    uint8_t *opcode = bytes + (family == 7 ? 3 : 4);
    opcode[0] = ONE_OF("\x90\xa0") + below(4);
    opcode[1] = (opcode[1] & ~7) | 4;
  }
}

static unsigned long long *slot_of(struct user_regs_struct *r, size_t number) {
  unsigned long long *slots[] = {&r->rax, &r->rcx, &r->rdx, &r->rbx, &r->rsp, &r->rbp,
                                 &r->rsi, &r->rdi, &r->r8,  &r->r9,  &r->r10, &r->r11,
                                 &r->r12, &r->r13, &r->r14, &r->r15};
  return slots[number];
}

// Often across the border of the two pages.
static uint64_t random_place(void) {
  uint64_t place = (uintptr_t)arena->data + SPROF_PAGE_SIZE - 128 + below(256);
  return below(2) ? place : place & -UINT64_C(64);
}

static void aim(struct user_regs_struct *r, const struct decoded *instruction,
                const ZydisDecodedOperandMem *memory) {
  uint64_t rest = random_place() - (uint64_t)memory->disp.value;
  rest -= memory->segment == ZYDIS_REGISTER_FS   ? r->fs_base
          : memory->segment == ZYDIS_REGISTER_GS ? r->gs_base
                                                 : 0;
  if (is_general(memory->index))
    rest -= *slot_of(r, general_number(memory->index)) * memory->scale;
  if (is_general(memory->base)) {
    *slot_of(r, general_number(memory->base)) = rest;
  } else if (memory->base) {
    int32_t distance = (int32_t)(random_place() - r->rip - instruction->info.length);
    memcpy((uint8_t *)r->rip + instruction->info.raw.disp.offset, &distance, sizeof distance);
  }
}

static void randomize_extended(void) {
  struct user_fpregs_struct *legacy = (void *)tracee.xsave;
  legacy->cwd = 0x37f | below(4) << 10;
  legacy->swd = below(8) << 11;
  legacy->ftw = below(4) ? 0xff : below(256);
  legacy->mxcsr = 0x1f80 | below(8) << 13;
  for (size_t i = 0; i < 8; i++) {
    long double number = (long double)(int64_t)random_word() / 7;
    memcpy(&legacy->st_space[4 * i], &number, 10);
  }
  fill(legacy->xmm_space, sizeof legacy->xmm_space);

  uint64_t enabled, present = 3; // the kernel reports XCR0 in the first byte left to software
  memcpy(&enabled, tracee.xsave + 464, sizeof enabled);
  static unsigned sizes[8], offsets[8], unused;
  for (unsigned i = 2; i < 8; i++) {
    if (!(enabled & 0xe4 & 1 << i) || !below(8))
      continue;
    if (!sizes[i])
      __cpuid_count(0xd, i, sizes[i], offsets[i], unused, unused);
    fill(tracee.xsave + offsets[i], sizes[i]);
    present |= 1 << i;
  }
  memcpy(tracee.xsave + 512, &present, sizeof present);
}

// Places one instruction, sometimes across two pages, with UD2 behind it.
static void random_case(struct decoded *instruction) {
  uint8_t bytes[64] = {0};
  do
    random_bytes(bytes);
  while (!decode(bytes, ZYDIS_MAX_INSTRUCTION_LENGTH, instruction));
  uint8_t *start = arena->code + SPROF_PAGE_SIZE - 1 - below(40);
  memcpy(start, bytes, instruction->info.length);
  memcpy(start + instruction->info.length, "\x0f\x0b", 3);
  instruction->bytes = start;

  struct user_regs_struct *r = &tracee.state.registers;
  for (size_t i = 0; i < ZERO; i++)
    *slot_of(r, i) = random_word();
  r->rip = (uintptr_t)start;
  r->orig_rax = -1;
  r->eflags = 0x202 | (below(0x1000) & 0xcc5);
  r->fs_base = 64 * below(100);
  r->gs_base = 64 * below(100);
  if (instruction->info.meta.category == ZYDIS_CATEGORY_STRINGOP)
    r->rcx = below(20);
  foreach_operand (operand, instruction)
    if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
      aim(r, instruction, &operand->mem);
  fill(arena->data + SPROF_PAGE_SIZE - 256, 512);
  const ZydisDecodedOperand *memory = memory_operand(instruction);
  has_indexes = memory && memory->mem.type == ZYDIS_MEMOP_TYPE_VSIB;
  randomize_extended();
  has_indexes = false;
}

static enum page_kind read_arena(void *context, uint64_t address, enum access access,
                                 uint8_t *page) {
  (void)context, (void)access;
  return address - (uintptr_t)arena < sizeof *arena &&
                 memcpy(page, (void *)address, SPROF_PAGE_SIZE)
             ? PAGE_VARIABLE
             : PAGE_UNREADABLE;
}

// Makes some registers unknown from some byte on, and changes what the emulator finds there.
// Bytes that this processor's registers lack stay zero.
static void hide_some(struct cpu *cpu) {
  size_t width = __builtin_cpu_supports("avx512f") ? 64 : __builtin_cpu_supports("avx") ? 32 : 16;
  for (size_t i = FIRST_MASK; i < RESOURCE_COUNT; i++) {
    uint8_t *bytes =
        i < FIRST_VECTOR ? (uint8_t *)&cpu->masks[i - FIRST_MASK] : cpu->vectors[i - FIRST_VECTOR];
    size_t size = i < FIRST_VECTOR ? sizeof *cpu->masks : width;
    if (below(2))
      continue;
    cpu->known[i] = i < FIRST_VECTOR ? 0 : ONE_OF("\0\0\x04\x08\x10\x20");
    for (size_t at = cpu->known[i]; at < size; at++)
      bytes[at] ^= 1 + below(255);
  }
}

// With work for a single block, and enough for a string instruction's pages.
static bool run_in_emulator(const struct decoded *instruction) {
  bool is_string = instruction->info.meta.category == ZYDIS_CATEGORY_STRINGOP;
  interpreter->work_limit = is_string ? MAX_WORK : 1;
  const struct thread_state *state = &tracee.state;
  struct sprof_registers registers;
  sprof_registers_set(&registers, &state->registers, state->xsave, state->xsave_size);
  memset(&interpreter->operand_history, 0, sizeof interpreter->operand_history);
  tracee.hides_registers = below(2);
  if (tracee.hides_registers)
    hide_some((struct cpu *)registers.contents);
  emulate_registers(&registers, (struct page_reader){.read = read_arena});
  return burst.runs.count && !interpreter->has_recalled;
}

// False if it faults, which for want of alignment or permission the engine does not foresee.
static bool run_on_processor(const struct decoded *instruction) {
  struct iovec area = {tracee.xsave, tracee.state.xsave_size};
  CHECK(!ptrace(PTRACE_SETREGS, tracee.pid, NULL, &tracee.state.registers));
  CHECK(!ptrace(PTRACE_SETREGSET, tracee.pid, NT_X86_XSTATE, &area));
  do {
    if (tracee_step(&tracee) != SIGTRAP)
      return false;
  } while (instruction->info.meta.category == ZYDIS_CATEGORY_STRINGOP &&
           tracee.state.registers.rip == (uintptr_t)instruction->bytes);
  return true;
}

// The clock, and where the last x87 instruction was, differ by nature.
static bool is_comparable(const struct decoded *instruction) {
  ZydisMnemonic mnemonic = instruction->info.mnemonic;
  return mnemonic != ZYDIS_MNEMONIC_RDTSC && mnemonic != ZYDIS_MNEMONIC_RDTSCP &&
         mnemonic != ZYDIS_MNEMONIC_FNSAVE && mnemonic != ZYDIS_MNEMONIC_FNSTENV;
}

static bool same_memory(const uint8_t *before) {
  for (size_t at = 0; at < sizeof arena->data; at += SPROF_PAGE_SIZE) {
    struct page ours = {.data = (uint8_t *)before + at};
    for (size_t i = 0; i < pages.count; i++)
      if (pages.numbers[i] * SPROF_PAGE_SIZE == (uintptr_t)arena->data + at)
        ours = pages.used[i];
    for (size_t i = 0; ours.unknown && i < SPROF_PAGE_SIZE; i++)
      ours.data[i] = ours.unknown[i] ? arena->data[at + i] : ours.data[i];
    if (memcmp(ours.data, arena->data + at, SPROF_PAGE_SIZE) != 0)
      return false;
  }
  return true;
}

static unsigned defined_flags(const struct decoded *instruction) {
  uint32_t undefined = instruction->info.cpu_flags ? instruction->info.cpu_flags->undefined : 0;
  return ~flags_from_byte(undefined, undefined & ZYDIS_CPUFLAG_OF);
}

static void describe(const struct decoded *instruction) {
  printf("in %s:", ZydisMnemonicGetString(instruction->info.mnemonic));
  for (size_t i = 0; i < instruction->info.length; i++)
    printf(" %02x", instruction->bytes[i]);
  putchar('\n');
}

static void test_random_instructions(void) {
  if (!CHECK_OK(emulation_start()))
    return;
  static bool seen[ZYDIS_MNEMONIC_MAX_VALUE + 1];
  static uint8_t before[sizeof arena->data];
  size_t compared = 0, mnemonics = 0, mismatches = 0;
  tracee_get_state(&tracee);
  for (size_t tries = 0; compared < wanted && tries < 10 * wanted && mismatches < 20; tries++) {
    struct decoded instruction;
    random_case(&instruction);
    if (!is_comparable(&instruction) || !run_in_emulator(&instruction))
      continue;
    memcpy(before, arena->data, sizeof before);
    if (!run_on_processor(&instruction))
      continue;
    if (!tracee_agrees(&tracee, defined_flags(&instruction)) || !CHECK(same_memory(before))) {
      describe(&instruction);
      mismatches++;
    }
    compared++;
    mnemonics += !seen[instruction.info.mnemonic];
    seen[instruction.info.mnemonic] = true;
  }
  printf("%zu instructions compared, with %zu mnemonics\n", compared, mnemonics);
  CHECK_EQUAL(compared, wanted);
  CHECK(mnemonics > 400);
  sprof_emulator_destroy(emulator);
}

int main(int argc, char **argv) {
  if (argc == 3) {
    wanted = strtoull(argv[1], NULL, 10);
    seed = strtoull(argv[2], NULL, 10);
  }
  arena = mmap(NULL, sizeof *arena, PROT_READ | PROT_WRITE | PROT_EXEC,
               MAP_SHARED | MAP_ANONYMOUS | MAP_32BIT, -1, 0);
  if (arena == MAP_FAILED || !tracee_start(&tracee, abort))
    puts("UNSUPPORTED: ptrace or writable code is forbidden");
  else
    RUN(test_random_instructions);
  tracee_end(&tracee);
}

#else

int main(void) {
  puts("UNSUPPORTED: running ahead needs x86-64");
}

#endif
