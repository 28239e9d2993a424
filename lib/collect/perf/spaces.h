// Which file is where, in each process and in the kernel.
#ifndef SPROF_COLLECT_PERF_SPACES_H
#define SPROF_COLLECT_PERF_SPACES_H

#include "collect/recording.h"
#include "support/table.h"

#define KERNEL_PID UINT32_MAX

struct mapping {
  uint64_t start, end;
  uint64_t offset; // of `start` in the object
  uint32_t object; // 0 for anything but code from a file
};

// By address, without overlaps.
struct space {
  struct mapping *items;
  size_t count, capacity;
};

struct spaces {
  struct sprof_table *by_pid;
  const struct space *kernel;
  size_t mapping_count;
};

void sprof_spaces_init(struct spaces *spaces);
void sprof_spaces_deinit(struct spaces *spaces);

// Each is false if that makes too many mappings.
bool sprof_spaces_map(struct spaces *spaces, uint32_t pid, struct mapping mapping);
bool sprof_spaces_fork(struct spaces *spaces, uint32_t pid, uint32_t parent);

void sprof_spaces_exec(struct spaces *spaces, uint32_t pid);

// One process's view, which lasts until the spaces change.
struct locator {
  uint32_t pid;
  const struct space *process, *kernel;
  struct mapping latest;
};

struct locator sprof_spaces_locator(const struct spaces *spaces, uint32_t pid);
bool sprof_locator_seek(struct locator *locator, uint64_t address);

static inline sprof_address sprof_locator_address(struct locator *locator, uint64_t address) {
  const struct mapping *latest = &locator->latest;
  if (address - latest->start >= latest->end - latest->start &&
      !sprof_locator_seek(locator, address))
    return 0;
  return sprof_address_of(latest->object, address - latest->start + latest->offset);
}

#endif
