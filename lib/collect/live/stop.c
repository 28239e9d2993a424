#include "stop.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_SIBLINGS = 64, EVENT_SHIFT = 8 };

// A signal would break its call. One that waits for a futex expects to be woken for nothing.
static bool is_easily_disturbed(pid_t pid, pid_t tid) {
  SPROF_AUTO char *call = sprof_proc_read(PROC_PATH("%d/task/%d/syscall", pid, tid));
  return call && strncmp(call, "running", strlen("running")) != 0 &&
         strtol(call, NULL, 10) != SYS_futex && strtol(call, NULL, 10) >= 0;
}

static bool has_easily_disturbed_sibling(const struct sprof_thread *thread) {
  DIR *folder = opendir(PROC_PATH("%d/task", thread->process->pid));
  if (!folder)
    return true;
  bool found = false;
  int count = 0;
  for (const struct dirent *entry; !found && (entry = readdir(folder));) {
    pid_t tid = (pid_t)strtol(entry->d_name, NULL, 10);
    found = tid && tid != thread->tid &&
            (++count > MOST_SIBLINGS || is_easily_disturbed(thread->process->pid, tid));
  }
  closedir(folder);
  return found;
}

static bool expects_children_to_end(pid_t tid) {
  SPROF_AUTO char *status = sprof_proc_read(PROC_PATH("%d/status", tid));
  uint64_t signals = strtoull(sprof_status_field(status, "SigCgt"), NULL, 16) |
                     strtoull(sprof_status_field(status, "SigBlk"), NULL, 16);
  return signals >> (SIGCHLD - 1) & 1;
}

// The kernel does not drop an ignored signal for a thread that is traced, and since that thread is
// stopped, it wakes another for it. So a child that ends during a stop could break a sibling's
// call. A sleeping child takes longer to end than the registers take to read, but a burst may take
// longer still; it is then taken after the stop, from memory that is less fresh.
enum hold { HOLD_FOR_BURST, HOLD_FOR_REGISTERS, HOLD_NOT };
static enum hold choose_hold(const struct sprof_thread *thread) {
  if (thread->stat.thread_count == 1)
    return HOLD_FOR_BURST;
  SPROF_AUTO char *children = sprof_thread_children(thread);
  if (!*children || expects_children_to_end(thread->tid) || !has_easily_disturbed_sibling(thread))
    return HOLD_FOR_BURST;
  // Where it has rivals for the processor, even a short stop may last a time slice.
  bool has_rivals = sprof_count_runnable() > 2;
  enum hold hold = HOLD_FOR_BURST;
  char *at = children;
  for (pid_t child; hold != HOLD_NOT && (child = (pid_t)strtol(at, &at, 10));) {
    struct sprof_stat stat = sprof_read_stat(child, child);
    if (stat.state && (stat.state != 'Z' || stat.thread_count > 1))
      hold = stat.state == 'S' && !stat.is_exiting && !has_rivals ? HOLD_FOR_REGISTERS : HOLD_NOT;
  }
  return hold;
}

static bool still_waits(const struct sprof_thread *thread, int schedstat_fd) {
  struct sprof_schedstat now;
  return sprof_read_schedstat(schedstat_fd, &now) && now.turns == thread->schedstat.turns;
}

// On success, sets the signal that the thread is about to get, or 0.
static enum sprof_stop_outcome interrupt(const struct sprof_thread *thread, int schedstat_fd,
                                         int *signal) {
  if (!still_waits(thread, schedstat_fd))
    return SPROF_STOP_MISSED;
  if (ptrace(PTRACE_SEIZE, thread->tid, 0, 0))
    return errno == EPERM && still_waits(thread, schedstat_fd) ? SPROF_STOP_REFUSED
                                                               : SPROF_STOP_MISSED;
  // The stop is only peeked at: to wait for it would discard its signal, should the worker die.
  siginfo_t event = {0};
  if (!still_waits(thread, schedstat_fd) || ptrace(PTRACE_INTERRUPT, thread->tid, 0, 0) ||
      waitid(P_PID, (id_t)thread->tid, &event, WEXITED | WSTOPPED | WNOWAIT | __WALL) ||
      event.si_code != CLD_TRAPPED)
    return SPROF_STOP_ABANDONED;
  *signal = event.si_status >> EVENT_SHIFT ? 0 : event.si_status;
  return SPROF_STOP_TAKEN;
}

enum sprof_stop_outcome sprof_stop(const struct sprof_thread *thread,
                                   void (*take)(void *context, const struct sprof_registers *),
                                   void *context) {
  enum hold hold = choose_hold(thread);
  if (hold == HOLD_NOT)
    return SPROF_STOP_DEFERRED;
  int fd = open(PROC_PATH("%d/schedstat", thread->tid), O_RDONLY | O_CLOEXEC), signal = 0;
  if (fd < 0)
    return SPROF_STOP_MISSED;
  enum sprof_stop_outcome outcome = interrupt(thread, fd, &signal);
  close(fd);
  if (outcome != SPROF_STOP_TAKEN)
    return outcome;
  struct sprof_registers registers;
  bool is_readable = sprof_registers_from_stop(thread->tid, &registers);
  if (is_readable && hold == HOLD_FOR_BURST)
    take(context, &registers);
  if (ptrace(PTRACE_DETACH, thread->tid, 0, signal))
    return SPROF_STOP_ABANDONED; // it was killed meanwhile
  if (is_readable && hold == HOLD_FOR_REGISTERS)
    take(context, &registers);
  return is_readable ? SPROF_STOP_TAKEN : SPROF_STOP_REFUSED;
}
