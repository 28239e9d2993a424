// Stubs run single instructions natively. A stub loads the registers that its instruction lists
// from a struct cpu, and stores them back. Its memory operand is always the scratch memory, and it
// never leaves the recorder's stack, so nothing that it computes can become an address.
#ifndef SPROF_COLLECT_EMULATE_X86_64_STUBS_H
#define SPROF_COLLECT_EMULATE_X86_64_STUBS_H

#include "dataflow.h"
#include "support/error.h"

#define STUB_CODE_SIZE (4 << 20)

struct stub {
  // Takes and returns the flags. Negative after a fault.
  int (*run)(unsigned flags);
  bool has_flags;
  struct dataflow dataflow;
};

struct stubs {
  // One mapping holds these three, with unmapped pages between them.
  uint8_t *code; // starts with the way out after a fault
  struct cpu *cpu;
  uint8_t *scratch;
  size_t code_used;
  struct sprof_table *table; // from an instruction, without its address, to its struct stub
};

struct sprof_error *sprof_stubs_init(struct stubs *stubs);
void sprof_stubs_deinit(struct stubs *stubs);

// Forgets all stubs.
void sprof_stubs_clear(struct stubs *stubs);

// NULL if the instruction is not allowed, or there is no room.
const struct stub *sprof_stubs_get(struct stubs *stubs, const struct decoded *instruction);

// False if the instruction faulted.
static inline bool stub_run(const struct stub *stub, struct cpu *cpu) {
  int ax = stub->run(cpu->flags);
  if (ax < 0)
    return false;
  if (stub->has_flags)
    cpu->flags = ax & ALL_FLAGS;
  return true;
}

#endif
