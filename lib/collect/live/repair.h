// A stop that meets a system call breaks it, as a signal would: the call fails with EINTR, or moves
// fewer bytes than it was asked to. This undoes the damage, on x86-64.
#ifndef SPROF_COLLECT_LIVE_REPAIR_H
#define SPROF_COLLECT_LIVE_REPAIR_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>
#include <sys/user.h>

// The rest of a transfer, which the thread makes in further system calls while it is traced.
struct sprof_transfer;

// Mends the system call that a stopped thread is leaving. If the result is not NULL, the thread
// must be resumed with PTRACE_SYSCALL until the transfer ends.
struct sprof_transfer *sprof_repair(pid_t tid, const struct user_regs_struct *registers);

// For each system-call stop. False if the transfer is over.
bool sprof_transfer_step(struct sprof_transfer *transfer, pid_t tid);

// Makes the stopped thread's own system call return all that was moved, and frees the transfer.
void sprof_transfer_end(struct sprof_transfer *transfer, pid_t tid);

// Frees the transfer of a thread that is gone. Accepts NULL.
void sprof_transfer_destroy(struct sprof_transfer *transfer);

#endif
