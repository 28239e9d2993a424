#include "system.h"

#include <errno.h>
#include <fcntl.h>
#include <libiberty/libiberty.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <unistd.h>

enum { READ_SIZE = 4096, STACK_SIZE = 1 << 20 };

uint64_t sprof_clock(clockid_t clock) {
  struct timespec time = {0};
  clock_gettime(clock, &time);
  return (uint64_t)time.tv_sec * SECOND + (uint64_t)time.tv_nsec;
}

void sprof_sleep_until(uint64_t time) {
  struct timespec end = sprof_timespec(time);
  clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &end, NULL);
}

char *sprof_proc_path(char *path, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(path, PROC_PATH_SIZE, format, arguments);
  va_end(arguments);
  return path;
}

char *sprof_proc_read(const char *path) {
  int fd = open(path, O_RDONLY | O_CLOEXEC);
  if (fd < 0)
    return NULL;
  struct sprof_buffer text = {0};
  ssize_t size = 0;
  do {
    text.count += (size_t)size;
    sprof_reserve(&text, text.count + READ_SIZE);
    size = read(fd, text.items + text.count, READ_SIZE);
  } while (size > 0);
  close(fd);
  if (size < 0) {
    free(text.items);
    return NULL;
  }
  sprof_push(&text, 0);
  return (char *)text.items;
}

char *sprof_proc_link(const char *path) {
  char target[PATH_MAX];
  ssize_t size = readlink(path, target, sizeof target);
  return size < 0 ? NULL : xmemdup(target, (size_t)size, (size_t)size + 1);
}

const char *sprof_status_field(const char *text, const char *label) {
  size_t size = strlen(label);
  for (; text && (text = strchr(text, '\n')); text++)
    if (!strncmp(text + 1, label, size) && text[size + 1] == ':')
      return text + size + 2 + strspn(text + size + 2, " \t");
  return "";
}

uint64_t sprof_proc_status(pid_t tid, const char *label, int base) {
  SPROF_AUTO char *text = sprof_proc_read(PROC_PATH("%d/status", tid));
  return strtoull(sprof_status_field(text, label), NULL, base);
}

bool sprof_thread_exists(pid_t pid, pid_t tid) {
  return !tgkill(pid, tid, 0) || (errno != ESRCH && errno != EINVAL);
}

struct sprof_stat sprof_read_stat(pid_t pid, pid_t tid) {
  if (!sprof_thread_exists(pid, tid))
    return (struct sprof_stat){0};
  // As proc(5) numbers them.
  enum {
    STATE = 3,
    PARENT,
    FLAGS = 9,
    THREADS = 20,
    START = 22,
    EXIT_SIGNAL = 38,
    CPU,
    ARGUMENTS = 48,
    END,
    FIELDS
  };
  enum { PF_EXITING = 4 };
  SPROF_AUTO char *text = sprof_proc_read(PROC_PATH("%d/task/%d/stat", pid, tid));
  char *name_end = text ? strrchr(text, ')') : NULL; // the name may hold anything
  if (!name_end)
    return (struct sprof_stat){0};
  char *at = name_end + 3;
  uint64_t fields[FIELDS];
  for (int i = STATE + 1; i < FIELDS; i++)
    fields[i] = strtoull(at, &at, 10);
  return (struct sprof_stat){.state = name_end[2],
                             .is_exiting = fields[FLAGS] & PF_EXITING,
                             .parent = (pid_t)fields[PARENT],
                             .thread_count = fields[THREADS],
                             .start_time = fields[START] * (SECOND / sysconf(_SC_CLK_TCK)),
                             .exit_signal = (int)fields[EXIT_SIGNAL],
                             .cpu = (int)fields[CPU],
                             .arguments = (char *)fields[ARGUMENTS],
                             .arguments_end = (char *)fields[END]};
}

bool sprof_read_schedstat(int fd, struct sprof_schedstat *ret) {
  char text[64] = "", *at = text;
  bool exists = pread(fd, text, sizeof text - 1, 0) > 0;
  ret->cpu_time = strtoull(at, &at, 10);
  ret->waiting = strtoull(at, &at, 10);
  ret->turns = strtoull(at, &at, 10);
  return exists;
}

size_t sprof_raise_file_limit(void) {
  struct rlimit files;
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
  return files.rlim_cur;
}

static bool set_scheduling(int policy, int priority, int nice) {
  struct {
    uint32_t size, policy;
    uint64_t flags;
    int32_t nice;
    uint32_t priority;
    uint64_t slice, deadline, period;
  } attributes = {.size = sizeof attributes, // struct sched_attr, whose header clashes with libc's
                  .policy = policy,
                  .nice = nice,
                  .priority = priority,
                  .slice = policy == SCHED_OTHER ? 300 * MICROSECOND : 0};
  return !syscall(SYS_sched_setattr, 0, &attributes, 0);
}

void sprof_ask_for_short_slices(void) {
  set_scheduling(SCHED_OTHER, 0, getpriority(PRIO_PROCESS, 0));
}

void sprof_ask_to_preempt(void) {
  enum { BELOW_INTERRUPTS = 49 }; // the kernel's threads for interrupts have 50
  if (!set_scheduling(SCHED_FIFO, BELOW_INTERRUPTS, 0) && !set_scheduling(SCHED_OTHER, 0, PRIO_MIN))
    sprof_ask_for_short_slices();
}

bool sprof_start_thread(pthread_t *thread, void *(*run)(void *), void *argument) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, STACK_SIZE);
  sigset_t blocked;
  sigfillset(&blocked);
  sigdelset(&blocked, SIGILL);
  sigdelset(&blocked, SIGFPE);
  sigdelset(&blocked, SIGSEGV);
  sigdelset(&blocked, SIGBUS);
  pthread_attr_setsigmask_np(&attributes, &blocked);
  int error = pthread_create(thread, &attributes, run, argument);
  pthread_attr_destroy(&attributes);
  errno = error;
  return !error;
}

void sprof_join_thread(pthread_t thread) {
  cpu_set_t allowed;
  if (!sched_getaffinity(0, sizeof allowed, &allowed))
    pthread_setaffinity_np(thread, sizeof allowed, &allowed);
  pthread_join(thread, NULL);
}

bool sprof_move_to_cpu(int cpu) {
  size_t size = CPU_ALLOC_SIZE(cpu + 1);
  SPROF_AUTO cpu_set_t *only = sprof_allocate(size, 1);
  CPU_SET_S(cpu, size, only);
  return !sched_setaffinity(0, size, only);
}

size_t sprof_count_runnable(void) {
  SPROF_AUTO char *text = sprof_proc_read("/proc/loadavg"); // "0.20 0.18 0.12 RUNNABLE/ALL PID"
  const char *slash = text ? strchr(text, '/') : NULL;
  const char *number = slash ? memrchr(text, ' ', (size_t)(slash - text)) : NULL;
  return number ? strtoul(number, NULL, 10) : SIZE_MAX;
}

uint64_t sprof_measure_timer_cost(void) {
  // The processor's timer is set only for the earliest of the kernel's, and again when that goes.
  const struct itimerspec soon = {.it_value = sprof_timespec(50 * MICROSECOND)}, never = {0};
  int timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
  uint64_t costs[9];
  const size_t count = sizeof costs / sizeof *costs;
  for (size_t i = 0; i < count; i++) {
    uint64_t start = sprof_now();
    timerfd_settime(timer, 0, &soon, NULL);
    timerfd_settime(timer, 0, &never, NULL);
    costs[i] = (sprof_now() - start) / 2;
  }
  close(timer);
  sprof_sort_counts(costs, count);
  return costs[2 * count / 3];
}
