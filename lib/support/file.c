#include "sprof/file.h"

#include <errno.h>
#include <fcntl.h>
#include <libiberty/libiberty.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sprof/bytes.h"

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

static bool write_all(int fd, const uint8_t *data, size_t size) {
  while (size) {
    ssize_t written = TEMP_FAILURE_RETRY(write(fd, data, size));
    if (written < 0)
      return false;
    data += written;
    size -= (size_t)written;
  }
  return true;
}

// Closes `fd`, and keeps the errno of the first failure.
static bool finish(int fd, bool ok) {
  int cause = errno;
  if (close(fd) && ok)
    return false;
  errno = cause;
  return ok;
}

static mode_t default_mode(void) {
  mode_t mask = umask(0);
  umask(mask);
  return 0666 & ~mask;
}

// A trial stops short of touching `path`.
static bool store(const char *path, const void *data, size_t size, bool trial) {
  struct stat status;
  bool exists = !stat(path, &status);
  if (!exists && (errno != ENOENT || !*path))
    return false;
  if (exists && S_ISDIR(status.st_mode)) {
    errno = EISDIR;
    return false;
  }
  if (exists && access(path, W_OK))
    return false;
  if (exists && !S_ISREG(status.st_mode)) {
    if (trial)
      return true;
    int fd = open(path, O_WRONLY | O_CLOEXEC);
    return fd >= 0 && finish(fd, write_all(fd, data, size));
  }

  SPROF_AUTO char *target = lrealpath(path);
  SPROF_AUTO char *temporary =
      xasprintf("%.*s.sprof-XXXXXX", (int)(lbasename(target) - target), target);
  int fd = mkostemp(temporary, O_CLOEXEC);
  if (fd < 0)
    return false;
  mode_t mode = exists ? status.st_mode & 0777 : default_mode();
  bool ok = finish(fd, write_all(fd, data, size) && !fchmod(fd, mode) && (trial || !fdatasync(fd)));
  ok = ok && (trial || !rename(temporary, target));
  if (!ok || trial) {
    int cause = errno;
    unlink(temporary);
    errno = cause;
  }
  return ok;
}

bool sprof_path_names(const char *path, const struct stat *file) {
  struct stat named;
  return !stat(path, &named) && named.st_dev == file->st_dev && named.st_ino == file->st_ino;
}

struct sprof_error *sprof_file_check_writable(const char *path) {
  // One byte, so that a full disk shows.
  return store(path, "", 1, true) ? NULL : sprof_error_system("cannot write %s", path);
}

struct sprof_error *sprof_file_replace(const char *path, const void *data, size_t size) {
  return store(path, data, size, false) ? NULL : sprof_error_system("cannot write %s", path);
}
