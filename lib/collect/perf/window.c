#include "window.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

void sprof_window_init(struct window *window, int fd, const uint8_t *head, size_t size) {
  *window = (struct window){.fd = fd, .count = size, .bytes = SPROF_NEW(uint8_t, WINDOW_SIZE)};
  memcpy(window->bytes, head, size);
  struct stat status;
  if (!fstat(fd, &status) && S_ISREG(status.st_mode) && lseek(fd, 0, SEEK_CUR) == (off_t)size)
    window->file_size = (uint64_t)status.st_size;
}

void sprof_window_deinit(struct window *window) {
  free(window->bytes);
}

static bool in_view(const struct window *window, uint64_t offset, size_t size) {
  return offset >= window->base && size <= window->count &&
         offset - window->base <= window->count - size;
}

// Makes room by giving up bytes before `offset`, as late as possible.
static void slide(struct window *window, uint64_t offset) {
  if (window->file_size && !in_view(window, offset, 0)) {
    window->base = offset < window->file_size ? offset : window->file_size;
    window->count = 0;
  } else if (window->count == WINDOW_SIZE) {
    size_t spent = in_view(window, offset, 0) ? offset - window->base : window->count;
    memmove(window->bytes, window->bytes + spent, window->count -= spent);
    window->base += spent;
    if (window->progress)
      window->progress(window->base, window->file_size);
  }
}

static ssize_t fill(struct window *window) {
  uint8_t *end = window->bytes + window->count;
  size_t room = WINDOW_SIZE - window->count;
  return TEMP_FAILURE_RETRY(
      window->file_size ? pread(window->fd, end, room, (off_t)(window->base + window->count))
                        : read(window->fd, end, room));
}

struct sprof_error *sprof_window_peek(struct window *window, uint64_t offset, size_t size,
                                      struct sprof_cursor *ret) {
  if (offset < window->base && !window->file_size)
    return sprof_error_create("its parts are in an order that a pipe cannot deliver; save it to a "
                              "file first");
  while (!in_view(window, offset, size)) {
    slide(window, offset);
    ssize_t got = fill(window);
    if (got < 0)
      return sprof_error_system("cannot read");
    window->count += (size_t)got;
    if (!got) {
      if (!in_view(window, offset, 0))
        offset = window->base + window->count;
      size = window->base + window->count - offset;
    }
  }
  *ret = sprof_cursor_over(window->bytes + (offset - window->base), size);
  return NULL;
}

struct sprof_error *sprof_window_view(struct window *window, uint64_t offset, size_t size,
                                      struct sprof_cursor *ret) {
  SPROF_TRY(sprof_window_peek(window, offset, size, ret));
  if (sprof_cursor_left(ret) < size)
    return sprof_error_create("cut off at byte %" PRIu64 "; copy or record it again",
                              window->base + window->count);
  return NULL;
}
