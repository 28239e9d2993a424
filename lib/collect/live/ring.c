#include "ring.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "collect/emulate/registers.h"

static int open_event(const struct perf_event_attr *attributes, int target, int cpu,
                      unsigned long flags) {
  return (int)syscall(SYS_perf_event_open, attributes, target, cpu, -1,
                      flags | PERF_FLAG_FD_CLOEXEC);
}

static void close_quietly(int fd) {
  int cause = errno;
  close(fd);
  errno = cause;
}

struct perf_event_attr sprof_ring_attributes(bool with_registers) {
  return (struct perf_event_attr){
      .size = sizeof(struct perf_event_attr),
      .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
                     (with_registers ? PERF_SAMPLE_REGS_USER : 0),
      .sample_regs_user = with_registers ? sprof_registers_sample_mask() : 0,
      .wakeup_events = with_registers,
      .sample_id_all = 1,
      .exclude_kernel = 1,
      .exclude_hv = 1,
      .use_clockid = 1,
      .clockid = CLOCK_MONOTONIC};
}

// The ring belongs to an event that counts nothing, and so outlives every thread that feeds it.
bool sprof_ring_init(struct sprof_ring *ring, int cpu, size_t pages) {
  struct perf_event_attr owner = sprof_ring_attributes(false);
  owner.type = PERF_TYPE_SOFTWARE;
  owner.config = PERF_COUNT_SW_DUMMY;
  owner.disabled = 1;
  *ring = (struct sprof_ring){cpu, open_event(&owner, 0, cpu, 0), NULL, pages * getpagesize()};
  if (ring->fd < 0)
    return false;
  ring->header =
      mmap(NULL, ring->size + getpagesize(), PROT_READ | PROT_WRITE, MAP_SHARED, ring->fd, 0);
  if (ring->header != MAP_FAILED)
    return true;
  close_quietly(ring->fd);
  errno = errno == EPERM ? ENOMEM : errno; // the limit on locked memory
  return false;
}

void sprof_ring_deinit(struct sprof_ring *ring) {
  munmap(ring->header, ring->size + getpagesize());
  close(ring->fd);
}

static int feed(const struct sprof_ring *ring, int fd) {
  if (fd < 0 || !ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd))
    return fd;
  close_quietly(fd);
  return -1;
}

int sprof_ring_attach(const struct sprof_ring *ring, const struct perf_event_attr *attributes,
                      pid_t tid) {
  return feed(ring, open_event(attributes, tid, ring->cpu, 0));
}

int sprof_ring_attach_wide(const struct sprof_ring *ring, const struct perf_event_attr *attributes,
                           int cgroup) {
  return feed(ring,
              open_event(attributes, cgroup, ring->cpu, cgroup < 0 ? 0 : PERF_FLAG_PID_CGROUP));
}

// Records are made of aligned 8-byte words, so a word never wraps around.
static const void *word_at(const struct sprof_ring *ring, uint64_t position) {
  return (const char *)ring->header + ring->header->data_offset + (position & (ring->size - 1));
}

uint64_t sprof_ring_take(struct sprof_ring *ring, uint64_t until, struct sprof_buffer *out) {
  uint64_t tail = ring->header->data_tail;
  if (tail == __atomic_load_n(&ring->header->data_head, __ATOMIC_ACQUIRE))
    return 0;
  const struct perf_event_header *header = word_at(ring, tail);
  size_t size = header->size;
  size_t time_end = header->type == PERF_RECORD_SAMPLE ? sizeof(struct sprof_ring_sample) : size;
  uint64_t time = *(const uint64_t *)word_at(ring, tail + time_end - sizeof time);
  if (time > until)
    return 0;
  size_t first = MIN(size, ring->size - (tail & (ring->size - 1)));
  sprof_write_bytes(out, header, first);
  if (first < size)
    sprof_write_bytes(out, word_at(ring, 0), size - first);
  __atomic_store_n(&ring->header->data_tail, tail + size, __ATOMIC_RELEASE);
  return MAX(time, 1);
}
