// The interpreter, and the trace that it leaves.
#ifndef SPROF_COLLECT_EMULATE_X86_64_MACHINE_H
#define SPROF_COLLECT_EMULATE_X86_64_MACHINE_H

#include "blocks.h"
#include "translate.h"

// Work is counted in micro-operations; reading a page takes about as long as this many.
#define PAGE_WORK 200
#define MAX_WORK 32768

struct step {
  uint64_t address;
  const struct block *block;
  uint64_t third_argument; // as the block left it
};

struct trace {
  size_t step_count;
  struct step steps[MAX_WORK];
  // In order: the address of each load, store, push, pop, fetch and deposit, and the number of
  // bytes of each string operation.
  uint64_t accesses[MAX_WORK + MAX_BLOCK_OPS];
  // The operation of the last step that could not be done; NULL if the block ran to its end.
  const struct op *failed;
  uint64_t next_address; // of the first instruction that did not run
  bool is_waiting;       // the thread spins until another one does something
};

struct machine {
  struct pages pages;
  struct cpu *cpu;
  size_t work, work_limit;
  struct trace trace;
  struct blocks blocks;
};

static inline bool has_work_left(const struct machine *machine) {
  return machine->work + machine->pages.count * PAGE_WORK < machine->work_limit;
}

// Runs from `address` until the work is used up or an instruction cannot be run.
void sprof_machine_run(struct machine *machine, uint64_t address);

// Does an OP_STRING, and counts its bytes. False if it did not get to its end.
bool sprof_machine_string(struct machine *machine, const struct op *op, uint64_t *bytes);

// Does an OP_GATHER or OP_SCATTER.
bool sprof_machine_lanes(struct machine *machine, const struct op *op);

#endif
