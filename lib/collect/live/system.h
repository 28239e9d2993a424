// Clocks, limits, scheduling and /proc.
#ifndef SPROF_COLLECT_LIVE_SYSTEM_H
#define SPROF_COLLECT_LIVE_SYSTEM_H

#include <pthread.h>
#include <sys/types.h>
#include <time.h>

#include "support/bytes.h"
#include "support/parallel.h"

#define MICROSECOND UINT64_C(1000)
#define MILLISECOND (1000 * MICROSECOND)
#define SECOND (1000 * MILLISECOND)

// In nanoseconds; 0 if the clock's process is gone.
uint64_t sprof_clock(clockid_t clock);

static inline uint64_t sprof_now(void) {
  return sprof_clock(CLOCK_MONOTONIC);
}

static inline struct timespec sprof_timespec(uint64_t nanoseconds) {
  return (struct timespec){(time_t)(nanoseconds / SECOND), (long)(nanoseconds % SECOND)};
}

void sprof_sleep_until(uint64_t time);

// The kernel's CPUCLOCK_PROF, _VIRT and _SCHED. The first two advance by whole timer ticks.
enum sprof_cpu_clock { SPROF_ALL_TICKS, SPROF_USER_TICKS, SPROF_RUN_TIME };

// Summed over the threads of a process. It needs no permission.
static inline uint64_t sprof_cpu_time(pid_t pid, enum sprof_cpu_clock clock) {
  return sprof_clock((clockid_t)(~(unsigned)pid << 3 | clock));
}

// A name in /proc, which lasts to the end of the calling block.
enum { PROC_PATH_SIZE = 96 };
char *sprof_proc_path(char *path, const char *format, ...) SPROF_PRINTF(2);
#define PROC_PATH(...) sprof_proc_path((char[PROC_PATH_SIZE]){0}, "/proc/" __VA_ARGS__)

// A file's text, which the caller frees, or NULL.
char *sprof_proc_read(const char *path);

// A link's target, which the caller frees, or NULL.
char *sprof_proc_link(const char *path);

// What follows a label in the text of a "status" file; "" if the label or the text is missing.
const char *sprof_status_field(const char *text, const char *label);

// The number on a line of /proc/TID/status; 0 if there is none.
uint64_t sprof_proc_status(pid_t tid, const char *label, int base);

// Ask this before looking up a thread in /proc. The kernel would spin there until it has removed
// the files of one that has ended, which a thread that the caller has preempted may be about to do.
bool sprof_thread_exists(pid_t pid, pid_t tid);

// From a thread's "stat".
struct sprof_stat {
  char state; // 0 if the thread is gone
  bool is_exiting;
  pid_t parent;
  size_t thread_count;
  uint64_t start_time; // by CLOCK_BOOTTIME, rounded down
  int exit_signal, cpu;
  char *arguments, *arguments_end; // in its own address space
};

struct sprof_stat sprof_read_stat(pid_t pid, pid_t tid);

struct sprof_schedstat {
  uint64_t cpu_time; // lags by up to a timer tick while the thread runs
  uint64_t waiting;  // for a processor
  uint64_t turns;    // on one
};

// From a thread's open "schedstat". False if the thread is gone.
bool sprof_read_schedstat(int fd, struct sprof_schedstat *ret);

// Raises the limit on descriptors as far as it goes, and returns it.
size_t sprof_raise_file_limit(void);

// Since Linux 6.12, a thread with a shorter time slice goes first when it wakes up.
void sprof_ask_for_short_slices(void);

// Makes the calling thread take a processor from others as soon as it wakes up, as far as
// its privileges allow.
void sprof_ask_to_preempt(void);

// Starts a thread that takes no signals but faults. False, with errno set, on failure.
bool sprof_start_thread(pthread_t *thread, void *(*run)(void *), void *argument);

// Waits for its end. It may go to any of the caller's processors, since it may get no turn on its
// own.
void sprof_join_thread(pthread_t thread);

// Keeps the calling thread there. False if that is not allowed.
bool sprof_move_to_cpu(int cpu);

// How many threads of the whole machine run or wait for a processor.
size_t sprof_count_runnable(void);

// What it takes to set the processor's timer, in nanoseconds. In a virtual machine that is a trip
// to the host, and so is most of what an interrupt costs.
uint64_t sprof_measure_timer_cost(void);

#endif
