#include "system.h"

#include <fcntl.h>
#include <libiberty/libiberty.h>
#include <limits.h>
#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

enum { READ_SIZE = 4096 };

uint64_t sprof_clock(clockid_t clock) {
  struct timespec time = {0};
  clock_gettime(clock, &time);
  return (uint64_t)time.tv_sec * SECOND + (uint64_t)time.tv_nsec;
}

char *sprof_proc_path(char *path, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(path, PROC_PATH_SIZE, format, arguments);
  va_end(arguments);
  return path;
}

char *sprof_proc_read(int folder, const char *name) {
  int fd = openat(folder, name, O_RDONLY | O_CLOEXEC);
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

uint64_t sprof_proc_status(pid_t tid, const char *label, int column, int base) {
  SPROF_AUTO char *text = sprof_proc_read(AT_FDCWD, PROC_PATH("%d/status", tid));
  SPROF_AUTO char *heading = sprof_asprintf("\n%s:", label);
  char *at = text ? strstr(text, heading) : NULL;
  if (!at)
    return 0;
  at += strlen(heading);
  while (column--)
    strtoull(at, &at, base);
  return strtoull(at, NULL, base);
}

bool sprof_read_schedule(int schedstat, struct sprof_schedule *ret) {
  char text[64] = "", *at = text;
  bool exists = schedstat < 0 || pread(schedstat, text, sizeof text - 1, 0) > 0;
  ret->cpu_time = strtoull(at, &at, 10);
  ret->waiting = strtoull(at, &at, 10);
  ret->turns = strtoull(at, &at, 10);
  return exists;
}

bool sprof_peek(pid_t tid, uint64_t address, void *data, size_t size) {
  struct iovec local = {data, size}, remote = {(void *)(uintptr_t)address, size};
  return process_vm_readv(tid, &local, 1, &remote, 1, 0) == (ssize_t)size;
}

size_t sprof_count_processors(pid_t pid) {
  cpu_set_t allowed;
  return sched_getaffinity(pid, sizeof allowed, &allowed) ? (size_t)sysconf(_SC_NPROCESSORS_ONLN)
                                                          : (size_t)CPU_COUNT(&allowed);
}

void sprof_raise_file_limit(void) {
  struct rlimit files;
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
}

void sprof_ask_for_short_slices(void) {
  struct {
    uint32_t size, policy;
    uint64_t flags;
    int32_t nice;
    uint32_t priority;
    uint64_t slice, deadline, period;
  } scheduling; // the kernel's struct sched_attr, whose header clashes with <sched.h>
  if (!syscall(SYS_sched_getattr, 0, &scheduling, sizeof scheduling, 0)) {
    scheduling.slice = 500 * MICROSECOND;
    syscall(SYS_sched_setattr, 0, &scheduling, 0);
  }
}
