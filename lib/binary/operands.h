// The addresses that x86-64 and AArch64 code computes.
#ifndef SPROF_BINARY_OPERANDS_H
#define SPROF_BINARY_OPERANDS_H

#include "support/bytes.h"

// Where the call, or the stub, at `address` reads its destination from; 0 if that is not stated.
// `e_machine` is as in the ELF header.
uint64_t sprof_operand_slot(unsigned e_machine, struct sprof_cursor code, uint64_t address);

// Gives `found` each address that the code puts in a register or in memory, among many numbers that
// only look like one: nothing is decoded.
void sprof_operand_addresses(unsigned e_machine, struct sprof_cursor code, uint64_t address,
                             void (*found)(void *context, uint64_t address), void *context);

#endif
