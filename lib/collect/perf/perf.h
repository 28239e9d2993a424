// Recordings made by Linux perf, read as a stream: memory does not grow with their length.
#ifndef SPROF_COLLECT_PERF_PERF_H
#define SPROF_COLLECT_PERF_PERF_H

#include "collect/recording.h"

#define SPROF_PERF_MAGIC_SIZE 8

// Whether a file that begins so is a perf.data, if perhaps of a kind that cannot be read.
bool sprof_perf_recognize(const void *data, size_t size);

struct sprof_perf_options {
  bool ignore_branch_stacks;
  const char *event; // the only one to use; NULL for the best
  // Gets what the user should know although the work succeeded. May be NULL.
  void (*notice)(const char *message);
  // Called every megabyte or so. `size` is 0 for a pipe. May be NULL.
  void (*progress)(uint64_t done, uint64_t size);
};

struct sprof_perf_facts {
  uint64_t samples;    // of all events
  uint64_t branches;   // entries of all branch stacks
  uint64_t lost;       // samples that perf could not keep
  uint64_t impossible; // branch entries and ranges that were dropped
};

// Reads the rest of a file or pipe, of which just `magic` has been read. Branch stacks give ranges
// and branches; without them, the samples of the event nearest to time give ticks. A file without
// samples is an error. Errors lack the file's name.
struct sprof_error *sprof_perf_read(int fd, const uint8_t magic[SPROF_PERF_MAGIC_SIZE],
                                    const struct sprof_perf_options *options,
                                    struct sprof_perf_facts *facts, struct sprof_recording **ret);

#endif
