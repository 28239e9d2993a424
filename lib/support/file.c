#include "file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bytes.h"

enum { READ_SIZE = 1 << 16 };

// Streams have no size to check beforehand, and some never end.
#define MAX_STREAM_SIZE ((size_t)1 << 30)

static bool read_stream(struct sprof_file *file, int fd, const void *head, size_t head_size) {
  struct sprof_buffer buffer = {0};
  sprof_write_bytes(&buffer, head, head_size);
  ssize_t size;
  do {
    sprof_reserve(&buffer, buffer.count + READ_SIZE);
    size = TEMP_FAILURE_RETRY(read(fd, buffer.items + buffer.count, READ_SIZE));
    if (size > 0 && (buffer.count += (size_t)size) >= MAX_STREAM_SIZE - READ_SIZE) {
      errno = EFBIG;
      size = -1;
    }
  } while (size > 0);
  if (size < 0) {
    free(buffer.items);
    return false;
  }
  *file = (struct sprof_file){buffer.items, buffer.count, false};
  return true;
}

bool sprof_file_init_rest(struct sprof_file *file, int fd, const void *head, size_t size) {
  struct stat status;
  if (fstat(fd, &status))
    return false;
  if (!S_ISREG(status.st_mode) || !status.st_size)
    return read_stream(file, fd, head, size);
  void *data = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
  if (data == MAP_FAILED)
    return false;
  *file = (struct sprof_file){data, (size_t)status.st_size, true};
  return true;
}

struct sprof_error *sprof_file_init(struct sprof_file *file, const char *path) {
  *file = (struct sprof_file){0};
  int fd = open(path, O_RDONLY | O_CLOEXEC);
  struct sprof_error *error =
      fd >= 0 && sprof_file_init_rest(file, fd, NULL, 0) ? NULL : sprof_error_system("%s", path);
  if (fd >= 0)
    close(fd);
  return error;
}

void sprof_file_deinit(struct sprof_file *file) {
  if (file->mapped)
    munmap((void *)file->data, file->size);
  else
    free((void *)file->data);
}

bool sprof_path_names(const char *path, const struct stat *file) {
  struct stat named;
  return !stat(path, &named) && named.st_dev == file->st_dev && named.st_ino == file->st_ino;
}
