// write-ticks PATH START OFFSET [ADDRESS COUNT]...
//
// Prints a perf.data in which PATH is mapped at START, and a timer found it COUNT times at each
// ADDRESS. A PATH in brackets is the kernel.
#include <stdlib.h>

#include "perf-writer.h"

int main(int argc, char **argv) {
  const int is_kernel = argv[1][0] == '[';
  const uint16_t mode = is_kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER;
  const uint64_t mapping[] = {is_kernel ? UINT32_MAX : 1, strtoull(argv[2], NULL, 0), 1 << 24,
                              strtoull(argv[3], NULL, 0)};
  perf_begin(stdout);
  perf_event(stdout, perf_attribute(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK, 0), 0);
  perf_change(stdout, PERF_RECORD_MMAP, mode, perf_at(1, 1), mapping, sizeof mapping, argv[1]);
  for (int i = 4; i + 1 < argc; i += 2) {
    const struct {
      uint64_t address;
      struct perf_stamp stamp;
    } sample = {strtoull(argv[i], NULL, 0), perf_at(1, 2)};
    for (int n = atoi(argv[i + 1]); n > 0; n--)
      perf_record(stdout, PERF_RECORD_SAMPLE, mode, &sample, sizeof sample);
  }
}
