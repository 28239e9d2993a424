#include "binary/instruction.h"

#include <elf.h>

#include "check.h"

static bool decodes_as(unsigned machine, uint32_t bytes, enum sprof_control control,
                       uint64_t target) {
  struct sprof_instruction found =
      sprof_instruction_decode(machine, sprof_cursor_over(&bytes, sizeof bytes), 0x1000);
  return equal(found.control, control) && equal(found.target, target);
}

static void branches_are_decoded(void) {
  CHECK(decodes_as(EM_X86_64, 0xfc75, SPROF_BRANCHES, 0xffe));
  CHECK(decodes_as(EM_X86_64, 0xe0ff, SPROF_JUMPS, 0));
  CHECK(decodes_as(EM_386, 0xc340, SPROF_GOES_ON, 0)); // inc, which is a prefix in 64 bits
  CHECK(decodes_as(EM_X86_64, 0xc340, SPROF_LEAVES, 0));
  CHECK(decodes_as(EM_AARCH64, 0x17ffffff, SPROF_JUMPS, 0xffc));
  CHECK(decodes_as(EM_AARCH64, 0x94000004, SPROF_CALLS, 0x1010));
  CHECK(decodes_as(EM_AARCH64, 0x54ffffa1, SPROF_BRANCHES, 0xff4));
  CHECK(decodes_as(EM_AARCH64, 0xb4000040, SPROF_BRANCHES, 0x1008));
  CHECK(decodes_as(EM_AARCH64, 0x3607ffe0, SPROF_BRANCHES, 0xffc));
  CHECK(decodes_as(EM_AARCH64, 0xd63f0020, SPROF_CALLS, 0));
  CHECK(decodes_as(EM_AARCH64, 0xd65f03c0, SPROF_LEAVES, 0));
  CHECK(decodes_as(EM_RISCV, 0x8082, SPROF_UNDECODED, 0));
}

// Linkers put this where a call for a thread-local variable was.
static void thread_pointers_are_decoded(void) {
  static const uint8_t x86[] = {0x64, 0x48, 0x8b, 0x04, 0x25, 0, 0, 0, 0};
  const uint32_t aarch64 = 0xd53bd041;
  CHECK(sprof_instruction_decode(EM_X86_64, sprof_cursor_over(x86, sizeof x86), 0).is_thread_local);
  CHECK(!sprof_instruction_decode(EM_X86_64, sprof_cursor_over(x86 + 1, sizeof x86 - 1), 0)
             .is_thread_local);
  CHECK(sprof_instruction_decode(EM_AARCH64, sprof_cursor_over(&aarch64, 4), 0).is_thread_local);
}

int main(void) {
  RUN(branches_are_decoded);
  RUN(thread_pointers_are_decoded);
}
