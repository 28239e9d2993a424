#include "files.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <libiberty/libiberty.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/table.h"
#include "system.h"

static const char deleted[] = " (deleted)";

void sprof_files_init(struct sprof_files *files, struct sprof_recording *recording) {
  *files = (struct sprof_files){recording, sprof_table_create(sizeof(struct sprof_mapped_file))};
  elf_version(EV_CURRENT);
}

void sprof_files_deinit(struct sprof_files *files) {
  for (size_t i = 0; i < sprof_table_count(files->by_inode); i++) {
    struct sprof_mapped_file *file = sprof_table_value(files->by_inode, i);
    if (file->fd >= 0)
      close(file->fd);
    free(file->path);
  }
  sprof_table_destroy(files->by_inode);
}

// Merely opening a device may act on it. An inode of 0 matches any.
static int open_regular(const char *path, uint64_t inode) {
  struct stat status;
  if (stat(path, &status) || !S_ISREG(status.st_mode) || (inode && status.st_ino != inode))
    return -1;
  return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
}

static int open_mapped(pid_t tid, const struct sprof_mapping *mapping, uint64_t inode) {
  // The direct way is only for the privileged.
  int fd = open_regular(
      PROC_PATH("%d/map_files/%jx-%jx", tid, (uintmax_t)mapping->start, (uintmax_t)mapping->end),
      0);
  if (fd < 0)
    fd = open_regular(mapping->path, inode);
  if (fd >= 0)
    return fd;
  SPROF_AUTO char *program = sprof_proc_link(PROC_PATH("%d/exe", tid));
  if (program && !strcmp(program, mapping->path))
    return open_regular(PROC_PATH("%d/exe", tid), 0);
  SPROF_AUTO char *in_container = sprof_asprintf("/proc/%d/root%s", tid, mapping->path);
  return open_regular(in_container, 0);
}

static bool same_time(struct timespec a, struct timespec b) {
  return a.tv_sec == b.tv_sec && a.tv_nsec == b.tv_nsec;
}

// A file that could not be opened keeps the kernel's mark, lest its successor be taken for it.
static char *name_for(const struct sprof_mapping *mapping, bool opened) {
  size_t size = strlen(mapping->path), mark = sizeof deleted - 1;
  if (opened && size > mark && !strcmp(mapping->path + size - mark, deleted))
    size -= mark;
  return xstrndup(mapping->path, size);
}

struct sprof_mapped_file *sprof_files_open(struct sprof_files *files, pid_t tid,
                                           const struct sprof_mapping *mapping, uint64_t device,
                                           uint64_t inode) {
  const uint64_t key[] = {device, inode};
  bool added;
  struct sprof_mapped_file *file = sprof_table_get(files->by_inode, key, sizeof key, &added);
  if (added || file->fd < 0) {
    free(file->path);
    *file = (struct sprof_mapped_file){.fd = open_mapped(tid, mapping, inode)};
    file->path = name_for(mapping, file->fd >= 0);
  }
  struct stat status;
  if (file->fd >= 0 && !fstat(file->fd, &status)) {
    if (!same_time(file->written, status.st_mtim))
      file->object = 0;
    file->written = status.st_mtim;
    file->changed = status.st_ctim;
  }
  return file;
}

bool sprof_mapped_file_changed(const struct sprof_mapped_file *file) {
  struct stat status;
  return file->fd >= 0 && !fstat(file->fd, &status) && !same_time(file->changed, status.st_ctim);
}

static void read_build_id(struct sprof_object *object) {
  Elf *elf = elf_begin(object->fd, ELF_C_READ, NULL);
  const void *id;
  ssize_t size = elf ? dwelf_elf_gnu_build_id(elf, &id) : 0;
  if (size > 0 && size <= SPROF_MAX_BUILD_ID) {
    memcpy(object->build_id, id, (size_t)size);
    object->build_id_size = (size_t)size;
  }
  elf_end(elf);
}

static uint32_t add_object(struct sprof_recording *recording, const char *path, int fd) {
  struct sprof_object object = {.path = path, .fd = fcntl(fd, F_DUPFD_CLOEXEC, 0)};
  if (object.fd >= 0)
    read_build_id(&object);
  return sprof_recording_object(recording, &object);
}

uint32_t sprof_files_object(struct sprof_files *files, struct sprof_mapped_file *file) {
  if (file->object)
    return file->object;
  size_t known = files->recording->objects.count;
  file->object = add_object(files->recording, file->path, file->fd);
  // Without build IDs, only a name of its own keeps a file apart from the one that it replaced.
  if (file->object < known && file->fd >= 0 &&
      !files->recording->objects.items[file->object].build_id_size) {
    SPROF_AUTO char *path = sprof_asprintf("%s (file %zu)", file->path, known);
    file->object = add_object(files->recording, path, file->fd);
  }
  return file->object;
}
