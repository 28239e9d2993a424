// Spends its time where its argument says. With -DLIBRARY, this is the library that it calls.
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static inline unsigned mix(unsigned value, int rounds) {
  while (rounds--)
    value = value * 69069 + (value >> 7);
  return value;
}

unsigned in_library(unsigned value);

#ifdef LIBRARY
unsigned in_library(unsigned value) {
  return mix(value, 1000);
}
#else
static volatile unsigned sink = 1;

// Too many and too large for the allocator's shortest paths.
static void allocate(void) {
  static void *volatile blocks[1000];
  for (int i = 0; i < 3000000; i++) {
    sink = mix(sink, 1);
    free(blocks[sink % 1000]);
    blocks[sink % 1000] = malloc(200 + sink % 2000);
  }
}

static void touch_pages(void) {
  enum { SIZE = 1 << 20 };
  for (int i = 0; i < 400; i++) {
    char *area = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (int at = 0; at < SIZE; at += 4096)
      area[at] = (char)(sink = mix(sink, 1000));
    munmap(area, SIZE);
  }
}

int main(int argc, char **argv) {
  const char *mode = argv[argc - 1];
  if (!strcmp(mode, "allocator"))
    allocate();
  else if (!strcmp(mode, "page-faults"))
    touch_pages();
  else
    for (int i = 0; i < 50000; i++)
      sink = strcmp(mode, "library") ? mix(sink, 2000) : in_library(mix(sink, 1000));
}
#endif
