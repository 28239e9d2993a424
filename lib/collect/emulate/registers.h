// A thread's registers, from a perf sample or a ptrace stop. Only the processor's own folder in
// lib/collect/emulate knows what they are.
#ifndef SPROF_COLLECT_EMULATE_REGISTERS_H
#define SPROF_COLLECT_EMULATE_REGISTERS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#define SPROF_REGISTERS_SIZE 3072

// May be copied.
struct sprof_registers {
  uint64_t instruction_pointer, stack_pointer;
  _Alignas(64) uint8_t contents[SPROF_REGISTERS_SIZE];
};

// What to ask for in perf_event_attr.sample_regs_user.
uint64_t sprof_registers_sample_mask(void);

// `words` is a sample's PERF_SAMPLE_REGS_USER part: the ABI, then a word for each bit of the mask.
// Vector registers and the thread pointer stay unknown. False if the thread runs code of another
// kind, such as 32-bit code.
bool sprof_registers_from_sample(const uint64_t *words, struct sprof_registers *ret);

// Of a thread in a ptrace stop. False as above, if it has died, or if the kernel may yet restart
// its system call, so that it will not go on from these registers.
bool sprof_registers_from_stop(pid_t tid, struct sprof_registers *ret);

// What perf_event_attr.bp_len must be for a breakpoint on an instruction.
unsigned sprof_breakpoint_length(void);

#endif
