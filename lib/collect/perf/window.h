// A fixed-size view that slides over a file or a pipe.
#ifndef SPROF_COLLECT_PERF_WINDOW_H
#define SPROF_COLLECT_PERF_WINDOW_H

#include "support/bytes.h"

enum { WINDOW_SIZE = 1 << 20 };

struct window {
  int fd;
  uint64_t file_size; // 0 for a pipe, in which only what is still in view can be had again
  uint64_t base;      // the offset of bytes[0]
  size_t count;
  uint8_t *bytes;
  void (*progress)(uint64_t done, uint64_t size); // may be NULL
};

// `head` is all that has been read from `fd` so far.
void sprof_window_init(struct window *window, int fd, const uint8_t *head, size_t size);
void sprof_window_deinit(struct window *window);

// The `size` bytes at `offset`, or fewer where the input ends. They last until the next call.
struct sprof_error *sprof_window_peek(struct window *window, uint64_t offset, size_t size,
                                      struct sprof_cursor *ret);

// The same, but the end of the input is an error.
struct sprof_error *sprof_window_view(struct window *window, uint64_t offset, size_t size,
                                      struct sprof_cursor *ret);

#endif
