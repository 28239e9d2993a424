// A struct sprof_registers holds a struct cpu.
#ifndef SPROF_COLLECT_EMULATE_X86_64_REGISTERS_H
#define SPROF_COLLECT_EMULATE_X86_64_REGISTERS_H

#include <stddef.h>
#include <sys/user.h>

#include "collect/emulate/registers.h"
#include "cpu.h"

enum { CODE_SEGMENT_64 = 0x33, SYSCALL_INSTRUCTION = 0x050f, SYSCALL_SIZE = 2 };

// `xsave` is as ptrace gives NT_X86_XSTATE or NT_PRFPREG. If it is shorter than either, the vector
// and x87 registers are unknown. False unless the thread is in 64-bit mode.
bool sprof_registers_set(struct sprof_registers *registers, const struct user_regs_struct *general,
                         const void *xsave, size_t xsave_size);

void sprof_registers_get(const struct sprof_registers *registers, struct cpu *ret);

#endif
