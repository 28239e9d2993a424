// perf.data, in both containers.
#include "collect/perf/perf.h"

#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (!sprof_perf_recognize(data, size))
    return 0;
  int fd = memfd_create("perf.data", 0);
  if (write(fd, data, size) != (ssize_t)size || lseek(fd, SPROF_PERF_MAGIC_SIZE, SEEK_SET) < 0)
    __builtin_trap();
  struct sprof_perf_facts facts;
  struct sprof_recording *recording = NULL;
  sprof_error_destroy(
      sprof_perf_read(fd, data, &(struct sprof_perf_options){0}, &facts, &recording));
  sprof_recording_destroy(recording);
  close(fd);
  return 0;
}
