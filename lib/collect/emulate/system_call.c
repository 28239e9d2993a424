#include "system_call.h"

#include <linux/futex.h>
#include <sys/epoll.h>
#include <sys/syscall.h>
#include <time.h>

#define LONGEST_READ (64 << 10)

static bool receive(struct pages *pages, const uint64_t *arguments) {
  return arguments[2] <= LONGEST_READ &&
         sprof_pages_mark_unknown(pages, arguments[1], arguments[2]);
}

bool sprof_system_call_assume(const struct system_call *call, const struct system_call *previous,
                              struct pages *pages, uint64_t *result) {
  const uint64_t *arguments = call->arguments;
  // A loop that reads until nothing is left would never end.
  bool is_repeated = call->number == previous->number && arguments[0] == previous->arguments[0] &&
                     previous->arguments[1];
  switch (call->number) {
  case SYS_write:
  case SYS_pwrite64:
  case SYS_sendto:
    *result = arguments[2];
    return true;
  case SYS_read:
  case SYS_pread64:
  case SYS_recvfrom:
    *result = arguments[2];
    return !is_repeated && (call->number != SYS_recvfrom || !arguments[4]) &&
           receive(pages, arguments);
#ifdef SYS_epoll_wait // newer processors have only the other
  case SYS_epoll_wait:
#endif
  case SYS_epoll_pwait:
    // One that may wait mostly finds something.
    *result = 1;
    return (int)arguments[3] &&
           sprof_pages_mark_unknown(pages, arguments[1], sizeof(struct epoll_event));
  case SYS_getpid:
    *result = (uint64_t)call->pid;
    return true;
  case SYS_gettid:
  case SYS_getppid: // any other process will do
    *result = (uint64_t)call->tid + (call->number == SYS_getppid);
    return true;
  case SYS_clock_gettime:
    *result = 0;
    return sprof_pages_mark_unknown(pages, arguments[1], sizeof(struct timespec));
  case SYS_futex:
    *result = 0;
    return (arguments[1] & FUTEX_CMD_MASK) == FUTEX_WAKE;
  case SYS_clock_nanosleep:
  case SYS_close:
  case SYS_epoll_ctl:
  case SYS_fdatasync:
  case SYS_fsync:
  case SYS_nanosleep:
  case SYS_sched_yield:
  case SYS_setsockopt:
    *result = 0;
    return true;
  default:
    return false;
  }
}
