// What Linux shows in the registers of a stopped x86-64 thread.
#ifndef SPROF_COLLECT_LIVE_X86_H
#define SPROF_COLLECT_LIVE_X86_H

#include <errno.h>
#include <stdbool.h>
#include <sys/user.h>

enum { CODE_SEGMENT_64 = 0x33, SYSCALL_INSTRUCTION = 0x050f, SYSCALL_SIZE = 2, SYS_CLOSE_32 = 6 };

// Results by which the kernel restarts a call on the way out; its headers for programs lack them.
enum { ERESTARTSYS = 512, ERESTARTNOINTR, ERESTARTNOHAND, ERESTART_RESTARTBLOCK = 516 };

#define NO_SYSCALL (~0ULL)

// Interrupts and faults leave a negative number.
static inline bool in_system_call(const struct user_regs_struct *registers) {
  return (long long)registers->orig_rax >= 0;
}

// `syscall` leaves its return address in rcx. If they differ, the kernel has already sent the
// thread elsewhere: to a signal handler, or back to repeat the call.
static inline bool is_leaving_call(const struct user_regs_struct *registers) {
  return in_system_call(registers) && registers->rcx == registers->rip;
}

// Whether the thread will go on from just these registers.
static inline bool is_settled(const struct user_regs_struct *registers) {
  long long error = -(long long)registers->rax;
  bool restarts = error == EINTR || (error >= ERESTARTSYS && error <= ERESTART_RESTARTBLOCK);
  return !in_system_call(registers) || (is_leaving_call(registers) && !restarts);
}

#endif
