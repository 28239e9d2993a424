#include "binary/operands.h"

#include <elf.h>

#include "check.h"

static void stubs_name_their_slots(void) {
  static const uint8_t x86[] = {0xf3, 0x0f, 0x1e, 0xfa, 0xf2, 0xff, 0x25, 0xf0, 0xff, 0xff, 0xff};
  static const uint32_t aarch64[] = {0x90000110, 0xf9400611}; // adrp 0x20 pages on; ldr [, #8]
  CHECK(sprof_operand_slot(EM_X86_64, sprof_cursor_over(x86, sizeof x86), 0x1000) == 0xffb);
  CHECK(sprof_operand_slot(EM_AARCH64, sprof_cursor_over(aarch64, sizeof aarch64), 0x1640) ==
        0x21008);
}

static void look_for(void *context, uint64_t address) {
  uint64_t *sought = context;
  *sought = *sought == address ? 0 : *sought;
}

static bool computes(unsigned e_machine, const void *code, size_t size, uint64_t sought) {
  sprof_operand_addresses(e_machine, sprof_cursor_over(code, size), 0x1640, look_for, &sought);
  return !sought;
}

static void computed_addresses_are_found(void) {
  static const uint8_t lea[] = {0x48, 0x8d, 0x3d, 0xf0, 0xff, 0xff, 0xff};
  static const uint8_t load[] = {0x48, 0x8b, 0x3d, 0xf0, 0xff, 0xff, 0xff};
  static const uint32_t same[] = {0x90000100,
                                  0x91004001}; // adrp x0, 0x20 pages on; add x1, x0, #16
  static const uint32_t other[] = {0x90000102, 0x91004001}; // the page is in x2
  CHECK(computes(EM_X86_64, lea, sizeof lea, 0x1637));
  CHECK(!computes(EM_X86_64, load, sizeof load, 0x1637));
  CHECK(computes(EM_AARCH64, same, sizeof same, 0x21010));
  CHECK(!computes(EM_AARCH64, other, sizeof other, 0x21010));
}

int main(void) {
  RUN(stubs_name_their_slots);
  RUN(computed_addresses_are_found);
}
