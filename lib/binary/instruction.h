// What an instruction does to the flow of control, and roughly what it costs.
#ifndef SPROF_BINARY_INSTRUCTION_H
#define SPROF_BINARY_INSTRUCTION_H

#include "support/bytes.h"

enum sprof_control {
  SPROF_GOES_ON,
  SPROF_CALLS,
  SPROF_BRANCHES, // or goes on
  SPROF_JUMPS,
  SPROF_LEAVES, // a return or a trap
  SPROF_UNDECODED,
};

struct sprof_instruction {
  uint64_t address;
  uint64_t target; // 0 unless it is stated in the instruction
  enum sprof_control control;
  uint8_t size; // never 0
  uint8_t cost; // 1 for a simple one
  bool is_padding;
  bool is_thread_local; // it reads the thread pointer, or memory by way of it
  bool is_vzeroupper;   // which GCC takes for a call
  bool indexes;         // as one would into a table of places to jump to
};

// `e_machine` is as in the ELF header. x86 and AArch64 are decoded; other code comes in pieces of
// one size, as SPROF_UNDECODED.
struct sprof_instruction sprof_instruction_decode(unsigned e_machine, struct sprof_cursor code,
                                                  uint64_t address);

#endif
