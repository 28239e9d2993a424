#include "repair.h"

#ifdef __x86_64__

#include <errno.h>
#include <limits.h>
#include <linux/major.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/xattr.h>

#include "system.h"
#include "x86.h"

// The kernel moves no more than this in one call.
#define MAX_TRANSFER UINT64_C(0x7ffff000)

struct sprof_transfer {
  struct user_regs_struct returning; // from the program's own call; rax counts the bytes so far
  uint64_t call, flags;              // of the calls that move the pieces
  bool entered;
  size_t piece_count;
  struct iovec pieces[];
};

// Whether a blocking read takes all that it asks for, unless a signal comes.
static bool is_endless(const struct stat *status) {
  return S_ISCHR(status->st_mode) && major(status->st_rdev) == MEM_MAJOR &&
         minor(status->st_rdev) <= 9; // zero, full, random and urandom; not kmsg
}

static bool waits_for_all(const char *socket, uint64_t flags) {
  char protocol[32] = "";
  return (flags & (MSG_WAITALL | MSG_PEEK | MSG_DONTWAIT)) == MSG_WAITALL &&
         getxattr(socket, "system.sockprotoname", protocol, sizeof protocol - 1) > 0 &&
         (strstr(protocol, "TCP") || strstr(protocol, "STREAM"));
}

// The call that moves one piece of what `call` was asked to, or -1 if a short count is its own
// doing. A write that does not block goes on to EAGAIN, which does no harm.
static long call_for_rest(pid_t tid, uint64_t call, int fd, uint64_t flags) {
  if (call == SYS_getrandom)
    return SYS_getrandom;
  const char *path = PROC_PATH("%d/fd/%d", tid, fd);
  struct stat status;
  if (stat(path, &status))
    return -1;
  bool stream = S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode) || S_ISCHR(status.st_mode);
  switch (call) {
  case SYS_read:
  case SYS_readv:
    return is_endless(&status) ? SYS_read : -1;
  case SYS_write:
  case SYS_writev:
    return stream ? SYS_write : -1;
  case SYS_sendto:
  case SYS_sendmsg:
    return flags & MSG_DONTWAIT ? -1 : SYS_sendto;
  case SYS_recvfrom:
  case SYS_recvmsg:
    return waits_for_all(path, flags) ? SYS_recvfrom : -1;
  default:
    return SYS_sendfile;
  }
}

static struct sprof_transfer *allocate_transfer(size_t pieces) {
  struct sprof_transfer *transfer =
      sprof_allocate(1, sizeof *transfer + pieces * sizeof *transfer->pieces);
  transfer->piece_count = pieces;
  return transfer;
}

static struct sprof_transfer *one_piece(uint64_t address, uint64_t size, uint64_t flags) {
  struct sprof_transfer *transfer = allocate_transfer(1);
  transfer->pieces[0] = (struct iovec){(void *)address, size};
  transfer->flags = flags;
  return transfer;
}

static struct sprof_transfer *many_pieces(pid_t tid, uint64_t address, uint64_t count,
                                          uint64_t flags) {
  if (count > IOV_MAX)
    return NULL;
  struct sprof_transfer *transfer = allocate_transfer(count);
  transfer->flags = flags;
  if (sprof_peek(tid, address, transfer->pieces, count * sizeof *transfer->pieces))
    return transfer;
  free(transfer);
  return NULL;
}

// What the call was asked to move, or NULL if it is no transfer.
static struct sprof_transfer *read_request(pid_t tid, const struct user_regs_struct *registers) {
  struct msghdr message;
  switch (registers->orig_rax) {
  case SYS_read:
  case SYS_write:
    return one_piece(registers->rsi, registers->rdx, 0);
  case SYS_sendto:
  case SYS_recvfrom:
    return one_piece(registers->rsi, registers->rdx, registers->r10);
  case SYS_getrandom:
    return one_piece(registers->rdi, registers->rsi, 0);
  case SYS_sendfile:
    return one_piece(0, registers->r10, 0);
  case SYS_readv:
  case SYS_writev:
    return many_pieces(tid, registers->rsi, registers->rdx, 0);
  case SYS_sendmsg:
  case SYS_recvmsg:
    // What comes with ancillary data ends where that does.
    if (!sprof_peek(tid, registers->rsi, &message, sizeof message) ||
        (registers->orig_rax == SYS_recvmsg && message.msg_controllen))
      return NULL;
    return many_pieces(tid, (uint64_t)message.msg_iov, message.msg_iovlen, registers->rdx);
  default:
    return NULL;
  }
}

// The first stretch that has not been moved; empty if there is none.
static struct iovec next_piece(const struct sprof_transfer *transfer) {
  uint64_t done = transfer->returning.rax, room = MAX_TRANSFER - MIN(done, MAX_TRANSFER);
  for (size_t i = 0; i < transfer->piece_count; i++) {
    struct iovec piece = transfer->pieces[i];
    if (done < piece.iov_len)
      return (struct iovec){(void *)((uint64_t)piece.iov_base + done),
                            MIN(piece.iov_len - done, room)};
    done -= piece.iov_len;
  }
  return (struct iovec){0};
}

// Sends the thread back to its `syscall` instruction, if anything is left.
static bool call_again(struct sprof_transfer *transfer, pid_t tid) {
  struct iovec piece = next_piece(transfer);
  struct user_regs_struct registers = transfer->returning;
  registers.rip -= SYSCALL_SIZE;
  registers.rax = transfer->call;
  registers.orig_rax = NO_SYSCALL;
  if (transfer->call == SYS_sendfile) {
    registers.r10 = piece.iov_len;
  } else if (transfer->call == SYS_getrandom) {
    registers.rdi = (uint64_t)piece.iov_base;
    registers.rsi = piece.iov_len;
  } else {
    registers.rsi = (uint64_t)piece.iov_base;
    registers.rdx = piece.iov_len;
    registers.r10 = transfer->flags & ~(uint64_t)MSG_FASTOPEN;
    registers.r8 = registers.r9 = 0;
  }
  return piece.iov_len && !ptrace(PTRACE_SETREGS, tid, 0, &registers);
}

static struct sprof_transfer *continue_transfer(pid_t tid,
                                                const struct user_regs_struct *registers) {
  struct sprof_transfer *transfer = read_request(tid, registers);
  if (!transfer)
    return NULL;
  transfer->returning = *registers;
  long call = next_piece(transfer).iov_len
                  ? call_for_rest(tid, registers->orig_rax, (int)registers->rdi, transfer->flags)
                  : -1;
  transfer->call = (uint64_t)call;
  if (call >= 0 && call_again(transfer, tid))
    return transfer;
  free(transfer);
  return NULL;
}

static void set_result(pid_t tid, long result) {
  ptrace(PTRACE_POKEUSER, tid, offsetof(struct user, regs.rax), result);
}

struct sprof_transfer *sprof_repair(pid_t tid, const struct user_regs_struct *registers) {
  bool wide = registers->cs == CODE_SEGMENT_64;
  long result = wide ? (long)registers->rax : (int)registers->rax;
  if (wide ? !is_leaving_call(registers) : !in_system_call(registers))
    return NULL;
  // With this result the program still gets EINTR if a signal handler does run. A close has taken
  // effect in any case.
  if (result == -EINTR && registers->orig_rax != (wide ? SYS_close : SYS_CLOSE_32))
    set_result(tid, -ERESTARTNOHAND);
  if (!wide)
    return NULL;
  // A debugger's child found the recorder in its place.
  if (registers->orig_rax == SYS_ptrace && registers->rdi == PTRACE_TRACEME && result == -EPERM)
    set_result(tid, -ERESTARTNOINTR);
  return result > 0 ? continue_transfer(tid, registers) : NULL;
}

bool sprof_transfer_step(struct sprof_transfer *transfer, pid_t tid) {
  transfer->entered = !transfer->entered;
  if (transfer->entered)
    return true;
  long result = ptrace(PTRACE_PEEKUSER, tid, offsetof(struct user, regs.rax), 0);
  if (result > 0)
    transfer->returning.rax += (uint64_t)result;
  // After a signal, its stop comes before the next call does, and decides.
  return (result > 0 || result == -ERESTARTSYS) && call_again(transfer, tid);
}

void sprof_transfer_end(struct sprof_transfer *transfer, pid_t tid) {
  ptrace(PTRACE_SETREGS, tid, 0, &transfer->returning);
  free(transfer);
}

void sprof_transfer_destroy(struct sprof_transfer *transfer) {
  free(transfer);
}

#endif
