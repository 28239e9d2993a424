#include "stop.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EVENT_SHIFT = 8 };

// The kernel does not drop an ignored signal for a thread that is traced, and if that thread is
// stopped, wakes another for it. So a child that ended during a stop would break a sibling's call.
// But a signal that is pending already wakes nobody when it comes again. Hence such a thread is
// sent SIGCHLD before it stops, which it discards when it has been let go.
static bool needs_pending_child_signal(const struct sprof_thread *thread) {
  if (thread->stat.thread_count == 1)
    return false;
  SPROF_AUTO char *children = sprof_thread_children(thread);
  SPROF_AUTO char *status = *children ? sprof_proc_read(PROC_PATH("%d/status", thread->tid)) : NULL;
  uint64_t arranged = strtoull(sprof_status_field(status, "SigCgt"), NULL, 16) |
                      strtoull(sprof_status_field(status, "SigBlk"), NULL, 16) |
                      strtoull(sprof_status_field(status, "SigIgn"), NULL, 16);
  return status && !(arranged >> (SIGCHLD - 1) & 1);
}

static bool still_waits(const struct sprof_thread *thread, int schedstat_fd) {
  struct sprof_schedstat now;
  return sprof_read_schedstat(schedstat_fd, &now) && now.turns == thread->schedstat.turns;
}

// On success, sets the signal that the thread is about to get, or 0.
static enum sprof_stop_outcome interrupt(const struct sprof_thread *thread, int schedstat_fd,
                                         int *signal) {
  bool signals = needs_pending_child_signal(thread);
  if (!still_waits(thread, schedstat_fd))
    return SPROF_STOP_MISSED;
  if (ptrace(PTRACE_SEIZE, thread->tid, 0, 0))
    return errno == EPERM && still_waits(thread, schedstat_fd) ? SPROF_STOP_REFUSED
                                                               : SPROF_STOP_MISSED;
  // The stop is only peeked at: to wait for it would discard its signal, should the worker die.
  siginfo_t event = {0};
  if (!still_waits(thread, schedstat_fd) || (signals && kill(thread->tid, SIGCHLD)) ||
      ptrace(PTRACE_INTERRUPT, thread->tid, 0, 0) ||
      waitid(P_PID, (id_t)thread->tid, &event, WEXITED | WSTOPPED | WNOWAIT | __WALL) ||
      event.si_code != CLD_TRAPPED)
    return SPROF_STOP_ABANDONED;
  *signal = event.si_status >> EVENT_SHIFT ? 0 : event.si_status;
  return SPROF_STOP_TAKEN;
}

enum sprof_stop_outcome sprof_stop(const struct sprof_thread *thread,
                                   void (*take)(void *context, const struct sprof_registers *),
                                   void *context) {
  int fd = open(PROC_PATH("%d/schedstat", thread->tid), O_RDONLY | O_CLOEXEC), signal = 0;
  if (fd < 0)
    return SPROF_STOP_MISSED;
  enum sprof_stop_outcome outcome = interrupt(thread, fd, &signal);
  close(fd);
  if (outcome != SPROF_STOP_TAKEN)
    return outcome;
  struct sprof_registers registers;
  bool is_readable = sprof_registers_from_stop(thread->tid, &registers);
  if (is_readable)
    take(context, &registers);
  if (ptrace(PTRACE_DETACH, thread->tid, 0, signal))
    return SPROF_STOP_ABANDONED; // it was killed meanwhile
  return is_readable ? SPROF_STOP_TAKEN : SPROF_STOP_REFUSED;
}
