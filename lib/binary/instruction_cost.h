// What instructions cost, as is typical of Intel's and AMD's cores since about 2019.
#ifndef SPROF_BINARY_INSTRUCTION_COST_H
#define SPROF_BINARY_INSTRUCTION_COST_H

#include <stdint.h>

// Shares of a program's time, where a simple instruction takes 1.
enum { SPROF_TRANSFER_SHARE = 2, SPROF_DIVISION_SHARE = 16, SPROF_ATOMIC_SHARE = 32 };

struct sprof_instruction_cost {
  uint8_t latency; // cycles from its inputs to its result
  uint8_t share;   // a short latency is hidden behind other work
};

// `mnemonic` is in lower case, as Intel spells it.
struct sprof_instruction_cost sprof_instruction_cost_x86(const char *mnemonic);

#endif
