#include "faults.h"

#include <sys/mman.h>
#include <time.h>

#include "pages.h"

enum { PAGES = 500 };

static uint64_t own_time(void) {
  struct timespec time = {0};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

// So few pages are never a huge one.
uint32_t sprof_measure_page_fault(void) {
  const size_t size = (size_t)PAGES * SPROF_PAGE_SIZE;
  volatile char *area =
      mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (area == MAP_FAILED)
    return 0;
  uint64_t start = own_time();
  for (size_t offset = 0; offset < size; offset += SPROF_PAGE_SIZE)
    area[offset] = 1;
  munmap((void *)area, size);
  return (uint32_t)((own_time() - start) / PAGES);
}
