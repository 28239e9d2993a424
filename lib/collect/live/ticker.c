#include "ticker.h"

#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "system.h"

// The kernel's header, and a ring of one page. The mapping keeps the event alive.
enum { PAGES = 2 };

struct sprof_ticker {
  pid_t tid;
  struct perf_event_mmap_page *ring;
};

static size_t page_size(void) {
  return (size_t)getpagesize();
}

struct sprof_ticker *sprof_ticker_create(pid_t tid, uint64_t period) {
  struct perf_event_attr event = {.type = PERF_TYPE_SOFTWARE,
                                  .size = sizeof event,
                                  .config = PERF_COUNT_SW_CPU_CLOCK,
                                  .sample_period = period,
                                  .sample_type = PERF_SAMPLE_IP,
                                  .exclude_kernel = 1,
                                  .exclude_hv = 1};
  int fd = (int)syscall(SYS_perf_event_open, &event, tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
  if (fd < 0)
    return NULL;
  void *ring = mmap(NULL, PAGES * page_size(), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  close(fd);
  if (ring == MAP_FAILED)
    return NULL;
  struct sprof_ticker *ticker = SPROF_NEW(struct sprof_ticker, 1);
  *ticker = (struct sprof_ticker){tid, ring};
  return ticker;
}

void sprof_ticker_destroy(struct sprof_ticker *ticker) {
  if (ticker)
    munmap(ticker->ring, PAGES * page_size());
  free(ticker);
}

// Records are made of aligned 8-byte words, so a word never wraps around.
static const void *word_at(const struct sprof_ticker *ticker, uint64_t position) {
  return (const char *)ticker->ring + page_size() + position % page_size();
}

uint64_t sprof_ticker_drain(struct sprof_ticker *ticker, struct sprof_maps *maps) {
  uint64_t head = __atomic_load_n(&ticker->ring->data_head, __ATOMIC_ACQUIRE), samples = 0;
  for (uint64_t tail = ticker->ring->data_tail; tail < head;) {
    const struct perf_event_header *header = word_at(ticker, tail);
    if (header->type == PERF_RECORD_SAMPLE) {
      if (!samples++)
        sprof_maps_begin(maps, ticker->tid);
      const uint64_t *address = word_at(ticker, tail + sizeof *header);
      sprof_maps_check(maps, ticker->tid, *address);
      sprof_address place = sprof_maps_translate(maps, *address);
      sprof_recording_add(maps->files->recording, SPROF_TICK, place, place, 1);
    }
    tail += header->size;
  }
  __atomic_store_n(&ticker->ring->data_tail, head, __ATOMIC_RELEASE);
  return samples;
}
