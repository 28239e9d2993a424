#include "huge.h"

#include <stdint.h>
#include <sys/mman.h>
#include <sys/param.h>

#define HUGE_PAGE_SIZE ((size_t)2 << 20)

void *sprof_huge_map(size_t size) {
  size = roundup(size, HUGE_PAGE_SIZE);
  uint8_t *mapping = mmap(NULL, size + HUGE_PAGE_SIZE, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapping == MAP_FAILED)
    return NULL;
  size_t lead = -(uintptr_t)mapping % HUGE_PAGE_SIZE;
  munmap(mapping, lead);
  munmap(mapping + lead + size, HUGE_PAGE_SIZE - lead);
  madvise(mapping + lead, size, MADV_HUGEPAGE);
  madvise(mapping + lead, size, MADV_DONTFORK);
  // To clear a huge page takes longer than a burst, so it must not happen during one.
  madvise(mapping + lead, size, MADV_POPULATE_WRITE);
  return mapping + lead;
}

void sprof_huge_unmap(void *memory, size_t size) {
  munmap(memory, roundup(size, HUGE_PAGE_SIZE));
}
