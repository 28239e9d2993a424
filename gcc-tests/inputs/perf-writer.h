// Writes perf.data in the form that perf sends down a pipe, for tests and benchmarks.
#ifndef SPROF_TESTS_PERF_WRITER_H
#define SPROF_TESTS_PERF_WRITER_H

#include <linux/perf_event.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { PERF_ATTRIBUTE = 64, PERF_BUILD_ID = 67, PERF_ROUND = 68, PERF_TRACE = 71, PERF_ZSTD = 81 };

// Who, when, and by which event. Every record of the kernel's carries this.
struct perf_stamp {
  uint32_t pid, tid;
  uint64_t time, id;
};

struct perf_branch {
  uint64_t from, to, flags;
};

static inline struct perf_stamp perf_at(uint32_t pid, uint64_t time) {
  return (struct perf_stamp){pid, pid, time, 0};
}

static inline void perf_head(FILE *out, uint32_t type, uint16_t misc, size_t body_size) {
  struct perf_event_header header = {type, misc, (uint16_t)(sizeof header + body_size)};
  fwrite(&header, sizeof header, 1, out);
}

static inline void perf_record(FILE *out, uint32_t type, uint16_t misc, const void *body,
                               size_t size) {
  perf_head(out, type, misc, size);
  fwrite(body, 1, size, out);
}

static inline void perf_begin(FILE *out) {
  fwrite("PERFILE2\x10\0\0\0\0\0\0\0", 16, 1, out);
}

// Its samples have branch stacks unless `branch_type` is 0.
static inline struct perf_event_attr perf_attribute(uint32_t type, uint64_t config,
                                                    uint64_t branch_type) {
  return (struct perf_event_attr){.type = type,
                                  .size = sizeof(struct perf_event_attr),
                                  .config = config,
                                  .sample_period = 100003,
                                  .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID |
                                                 PERF_SAMPLE_TIME | PERF_SAMPLE_ID |
                                                 (branch_type ? PERF_SAMPLE_BRANCH_STACK : 0),
                                  .sample_id_all = 1,
                                  .branch_sample_type = branch_type};
}

static inline void perf_event(FILE *out, struct perf_event_attr attribute, uint64_t id) {
  perf_head(out, PERF_ATTRIBUTE, 0, sizeof attribute + sizeof id);
  fwrite(&attribute, sizeof attribute, 1, out);
  fwrite(&id, sizeof id, 1, out);
}

// A record of the kernel's: fixed fields, a name unless that is NULL, and the stamp.
static inline void perf_change(FILE *out, uint32_t type, uint16_t misc, struct perf_stamp stamp,
                               const void *fields, size_t size, const char *name) {
  size_t length = name ? strlen(name) : 0, padding = name ? 8 - length % 8 : 0;
  perf_head(out, type, misc, size + length + padding + sizeof stamp);
  fwrite(fields, size, 1, out);
  fputs(name ? name : "", out);
  fwrite("\0\0\0\0\0\0\0", 1, padding, out);
  fwrite(&stamp, sizeof stamp, 1, out);
}

static inline void perf_map(FILE *out, struct perf_stamp stamp, uint64_t start, uint64_t size,
                            uint64_t offset, const char *path) {
  const uint64_t fields[] = {(uint64_t)stamp.tid << 32 | stamp.pid, start, size, offset};
  perf_change(out, PERF_RECORD_MMAP, PERF_RECORD_MISC_USER, stamp, fields, sizeof fields, path);
}

// `stack` is NULL for an event without branch stacks; otherwise its newest entry is first.
static inline void perf_sample(FILE *out, struct perf_stamp stamp, uint64_t ip,
                               const struct perf_branch *stack, uint64_t depth) {
  perf_head(out, PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER,
            sizeof ip + sizeof stamp + (stack ? sizeof depth + depth * sizeof *stack : 0));
  fwrite(&ip, sizeof ip, 1, out);
  fwrite(&stamp, sizeof stamp, 1, out);
  if (stack) {
    fwrite(&depth, sizeof depth, 1, out);
    fwrite(stack, sizeof *stack, depth, out);
  }
}

#endif
