// What Linux shows in the registers of a stopped x86-64 thread.
#ifndef SPROF_RECORD_X86_H
#define SPROF_RECORD_X86_H

#include <stdbool.h>
#include <sys/user.h>

enum { CODE_SEGMENT_64 = 0x33, SYSCALL_SIZE = 2, SYS_CLOSE_32 = 6 };

#define NO_SYSCALL (~0ULL)

// Interrupts and faults leave a negative number.
static inline bool in_system_call(const struct user_regs_struct *registers) {
  return (long long)registers->orig_rax >= 0;
}

#endif
