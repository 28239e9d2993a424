// Clocks, limits, /proc and the memory of other processes.
#ifndef SPROF_COLLECT_LIVE_SYSTEM_H
#define SPROF_COLLECT_LIVE_SYSTEM_H

#include <sys/types.h>
#include <time.h>

#include "support/bytes.h"

#define MICROSECOND UINT64_C(1000)
#define MILLISECOND (1000 * MICROSECOND)
#define SECOND (1000 * MILLISECOND)

// In nanoseconds.
uint64_t sprof_clock(clockid_t clock);

static inline uint64_t sprof_now(void) {
  return sprof_clock(CLOCK_MONOTONIC);
}

// A name in /proc, which lasts to the end of the calling block.
enum { PROC_PATH_SIZE = 96 };
char *sprof_proc_path(char *path, const char *format, ...) SPROF_PRINTF(2);
#define PROC_PATH(...) sprof_proc_path((char[PROC_PATH_SIZE]){0}, "/proc/" __VA_ARGS__)

// A file's text, which the caller frees, or NULL. `folder` is as for openat.
char *sprof_proc_read(int folder, const char *name);

// A link's target, which the caller frees, or NULL.
char *sprof_proc_link(const char *path);

// The number in `column`, from 0, of a line of /proc/TID/status; 0 if there is none.
uint64_t sprof_proc_status(pid_t tid, const char *label, int column, int base);

struct sprof_schedule {
  uint64_t cpu_time; // lags by up to a timer tick while the thread runs
  uint64_t waiting;  // for a processor
  uint64_t turns;    // on one
};

// From a thread's open "schedstat"; zeros if that is -1. False if the thread is gone.
bool sprof_read_schedule(int schedstat, struct sprof_schedule *ret);

// Reads all or nothing. The kernel refuses device memory here, unlike in /proc/PID/mem.
bool sprof_peek(pid_t tid, uint64_t address, void *data, size_t size);

// How many the process may run on.
size_t sprof_count_processors(pid_t pid);

// Each thread that is watched takes two descriptors.
void sprof_raise_file_limit(void);

// So that waking up preempts a program on the same processor. Linux heeds this since 6.12.
void sprof_ask_for_short_slices(void);

#endif
