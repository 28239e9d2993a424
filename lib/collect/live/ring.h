// The buffer into which the kernel writes the perf records of one processor, and the events that
// feed it.
#ifndef SPROF_COLLECT_LIVE_RING_H
#define SPROF_COLLECT_LIVE_RING_H

#include <linux/perf_event.h>
#include <sys/types.h>

#include "support/bytes.h"

struct sprof_ring {
  int cpu;
  int fd; // readable after a sample that has registers, and when the ring is half full
  struct perf_event_mmap_page *header;
  size_t size;
};

// How every sample begins. With registers, their ABI and their words follow.
struct sprof_ring_sample {
  struct perf_event_header header;
  uint64_t address;
  uint32_t pid, tid;
  uint64_t time;
};

// How every other record ends.
struct sprof_ring_trailer {
  uint32_t pid, tid;
  uint64_t time;
};

// False, with errno set, on failure.
bool sprof_ring_init(struct sprof_ring *ring, int cpu, size_t pages);
void sprof_ring_deinit(struct sprof_ring *ring);

// What every event that feeds a ring must ask for.
struct perf_event_attr sprof_ring_attributes(bool with_registers);

// Opens an event for thread `tid` on the ring's processor. Returns -1, with errno set, on failure.
int sprof_ring_attach(const struct sprof_ring *ring, const struct perf_event_attr *attributes,
                      pid_t tid);

// The same for whatever runs there in the cgroup whose folder is open as `cgroup`, or if that is
// -1, for everything.
int sprof_ring_attach_wide(const struct sprof_ring *ring, const struct perf_event_attr *attributes,
                           int cgroup);

// Moves the oldest record to the end of `out`, and returns its time. Returns 0 if there is none, or
// if it is later than `until`.
uint64_t sprof_ring_take(struct sprof_ring *ring, uint64_t until, struct sprof_buffer *out);

#endif
