#include "files.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <libiberty/libiberty.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "binary/lookup.h"
#include "support/file.h"
#include "support/parameter.h"
#include "support/table.h"
#include "system.h"

static SPROF_PARAMETER(most_unused_bytes, "record.most-unused-bytes", 128 << 20, 0, 1e12,
                       "space for removed files that no process uses any more");

static const char deleted[] = " (deleted)";

void sprof_files_init(struct sprof_files *files) {
  *files = (struct sprof_files){.by_key = sprof_table_create(sizeof(struct sprof_mapped_file *)),
                                .paths = sprof_table_create(0),
                                .most_descriptors = SIZE_MAX};
  clock_gettime(CLOCK_REALTIME_COARSE, &files->start);
  elf_version(EV_CURRENT);
}

static void close_descriptor(struct sprof_files *files, int *fd) {
  if (*fd >= 0) {
    close(*fd);
    files->descriptors--;
  }
  *fd = -1;
}

static void destroy_file(struct sprof_files *files, struct sprof_mapped_file *file) {
  close_descriptor(files, &file->fd);
  close_descriptor(files, &file->debug_fd);
  free(file->path);
  free(file);
}

void sprof_files_deinit(struct sprof_files *files) {
  sprof_foreach (file, &files->all)
    destroy_file(files, *file);
  free(files->all.items);
  sprof_table_destroy(files->by_key);
  sprof_table_destroy(files->paths);
}

const char *sprof_files_path(struct sprof_files *files, const char *path) {
  return sprof_table_key(files->paths, sprof_table_get(files->paths, path, strlen(path), NULL));
}

// Merely opening a device may act on it. An inode of 0 matches any.
static bool is_regular(const char *path, uint64_t inode, struct stat *status) {
  return !stat(path, status) && S_ISREG(status->st_mode) && (!inode || status->st_ino == inode);
}

static size_t size_without_mark(const char *path) {
  size_t size = strlen(path), mark = sizeof deleted - 1;
  return size > mark && !strcmp(path + size - mark, deleted) ? size - mark : size;
}

// A path that leads to the mapped file, which the caller frees, or NULL.
static char *find_original(pid_t tid, const struct sprof_vma *vma, struct stat *status) {
  char *inside = sprof_asprintf("/proc/%d/root%s", tid, vma->path);
  if (is_regular(inside, vma->inode, status))
    return inside;
  // Only the privileged may follow this link, but all may read it.
  const char *direct =
      PROC_PATH("%d/map_files/%jx-%jx", tid, (uintmax_t)vma->start, (uintmax_t)vma->end);
  SPROF_AUTO char *target = sprof_proc_link(direct);
  size_t size = size_without_mark(vma->path);
  bool is_mapped = target && size_without_mark(target) == size && !memcmp(target, vma->path, size);
  // A layered file system may give a file two inode numbers.
  if (is_mapped && !target[size] && is_regular(inside, 0, status))
    return inside;
  free(inside);
  if (is_regular(direct, is_mapped ? 0 : vma->inode, status))
    return xstrdup(direct);
  if (is_regular(vma->path, vma->inode, status))
    return xstrdup(vma->path);
  const char *program = PROC_PATH("%d/exe", tid);
  SPROF_AUTO char *name = sprof_proc_link(program);
  bool is_program = name && target && is_mapped && !strcmp(name, target);
  return is_regular(program, is_program ? 0 : vma->inode, status) ? xstrdup(program) : NULL;
}

// The place for the file that has this name, and this mark of one kind or another.
enum mark { MARK_INODE, MARK_VERSION, MARK_BUILD_ID };
static struct sprof_mapped_file **slot_of(struct sprof_files *files, const char *path,
                                          enum mark kind, const void *mark, size_t size) {
  SPROF_AUTO struct sprof_buffer key = {0};
  sprof_write_bytes(&key, path, size_without_mark(path));
  sprof_write_fixed(&key, kind << 8, 2);
  sprof_write_bytes(&key, mark, size);
  return sprof_table_get(files->by_key, key.items, key.count, NULL);
}

static void read_header(struct sprof_mapped_file *file) {
  Elf *elf = elf_begin(file->fd, ELF_C_READ, NULL);
  file->is_elf = elf && elf_kind(elf) == ELF_K_ELF;
  const void *id;
  ssize_t size = file->is_elf ? dwelf_elf_gnu_build_id(elf, &id) : 0;
  if (size > 0 && size <= SPROF_MAX_BUILD_ID) {
    memcpy(file->build_id, id, (size_t)size);
    file->build_id_size = (size_t)size;
  }
  elf_end(elf);
}

// Returns the copy's size; or 0, and then the original stays.
static uint64_t replace_by_copy(int *fd) {
  int copy = *fd < 0 ? -1 : memfd_create("sprof", MFD_CLOEXEC);
  if (copy < 0)
    return 0;
  off_t size = 0;
  ssize_t moved;
  while ((moved = sendfile(copy, *fd, &size, 1 << 30)) > 0)
    continue;
  close(moved ? copy : *fd);
  *fd = moved ? *fd : copy;
  return moved ? 0 : (uint64_t)size;
}

static void keep_as_copy(struct sprof_mapped_file *file) {
  file->copied = replace_by_copy(&file->fd) + replace_by_copy(&file->debug_fd);
}

static bool is_before(struct timespec a, struct timespec b) {
  return a.tv_sec != b.tv_sec ? a.tv_sec < b.tv_sec : a.tv_nsec < b.tv_nsec;
}

static bool is_same_file(const char *a, const char *b) {
  struct stat status;
  return !stat(a, &status) && sprof_path_names(b, &status);
}

// A debug file that will not be there later, or not for the recorder, is found at once.
static void keep(struct sprof_files *files, pid_t tid, struct sprof_mapped_file *file) {
  const char *root = PROC_PATH("%d/root", tid);
  bool is_new = !is_before(file->changed, files->start);
  if (is_new || !is_same_file(root, "/") ||
      !is_same_file(PROC_PATH("%d/ns/mnt", tid), "/proc/self/ns/mnt")) {
    file->debug_fd = sprof_lookup_debug_in_root(file->path, file->fd, root);
    files->descriptors += file->debug_fd >= 0;
  }
  if (is_new)
    keep_as_copy(file);
}

// A file that cannot be opened gets the kernel's mark, lest its successor be taken for it.
static struct sprof_mapped_file *add_file(struct sprof_files *files, pid_t tid, const char *path,
                                          const char *original, struct timespec changed) {
  struct sprof_mapped_file *file = SPROF_NEW(struct sprof_mapped_file, 1);
  *file = (struct sprof_mapped_file){.fd = -1, .debug_fd = -1, .changed = changed};
  file->path =
      sprof_asprintf("%.*s%s", (int)size_without_mark(path), path, original ? "" : deleted);
  if (original)
    file->fd = open(original, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
  files->descriptors += file->fd >= 0;
  read_header(file);
  if (file->build_id_size) {
    struct sprof_mapped_file **same =
        slot_of(files, path, MARK_BUILD_ID, file->build_id, file->build_id_size);
    if (*same && (*same)->copied) {
      destroy_file(files, file);
      return *same;
    }
    *same = file;
  }
  // Past the limit, the file is opened again by its name, and checked by its build ID.
  if (!file->is_elf || files->descriptors > files->most_descriptors)
    close_descriptor(files, &file->fd);
  else if (!files->is_raw)
    keep(files, tid, file);
  sprof_push(&files->all, file);
  return file;
}

struct sprof_mapped_file *sprof_files_open(struct sprof_files *files, pid_t tid,
                                           const struct sprof_vma *vma) {
  struct stat status;
  SPROF_AUTO char *original = find_original(tid, vma, &status);
  struct sprof_mapped_file **latest =
      slot_of(files, vma->path, MARK_INODE, &vma->inode, sizeof vma->inode);
  if (original) {
    const uint64_t version[] = {status.st_dev, status.st_ino, status.st_size, status.st_mtim.tv_sec,
                                status.st_mtim.tv_nsec};
    struct sprof_mapped_file **file =
        slot_of(files, vma->path, MARK_VERSION, version, sizeof version);
    if (!*file)
      *file = add_file(files, tid, vma->path, original, status.st_ctim);
    (*file)->changed = status.st_ctim;
    *latest = *file;
  } else if (!*latest) {
    *latest = add_file(files, tid, vma->path, NULL, files->start);
  }
  return *latest;
}

void sprof_files_release_removed(struct sprof_files *files) {
  struct stat status;
  sprof_foreach (at, &files->all) {
    struct sprof_mapped_file *file = *at;
    if (file->fd < 0 || file->copied || fstat(file->fd, &status) || status.st_nlink)
      continue;
    if (files->is_raw)
      file->removed = (uint64_t)status.st_size;
    else
      keep_as_copy(file);
  }
}

bool sprof_files_are_full(const struct sprof_files *files) {
  uint64_t bytes = 0, descriptors = 0;
  sprof_foreach (file, &files->all) {
    if (!(*file)->references) {
      bytes += (*file)->copied + (*file)->removed;
      descriptors += ((*file)->fd >= 0) + ((*file)->debug_fd >= 0);
    }
  }
  return (double)bytes > most_unused_bytes || descriptors > files->most_descriptors / 2;
}

void sprof_files_restart(struct sprof_files *files) {
  struct sprof_table *old = files->by_key;
  files->by_key = sprof_table_create(sizeof(struct sprof_mapped_file *));
  size_t kept = 0;
  sprof_foreach (at, &files->all) {
    struct sprof_mapped_file *file = *at;
    file->object = 0;
    if (!file->references) {
      destroy_file(files, file);
      continue;
    }
    files->all.items[kept++] = file;
    if (file->build_id_size)
      *slot_of(files, file->path, MARK_BUILD_ID, file->build_id, file->build_id_size) = file;
  }
  files->all.count = kept;
  sprof_table_destroy(old);
}

void sprof_files_lend(const struct sprof_files *files, struct sprof_recording *recording) {
  sprof_foreach (file, &files->all) {
    if ((*file)->object && (*file)->fd >= 0) {
      recording->objects.items[(*file)->object].fd = (*file)->fd;
      recording->objects.items[(*file)->object].debug_fd =
          (*file)->debug_fd < 0 ? 0 : (*file)->debug_fd;
    }
  }
}

static uint32_t add_object(struct sprof_recording *recording, const char *path,
                           const struct sprof_mapped_file *file) {
  struct sprof_object object = {.path = path, .build_id_size = file->build_id_size, .fd = -1};
  memcpy(object.build_id, file->build_id, file->build_id_size);
  return sprof_recording_object(recording, &object);
}

uint32_t sprof_mapped_file_object(struct sprof_mapped_file *file,
                                  struct sprof_recording *recording) {
  if (file->object)
    return file->object;
  size_t known = recording->objects.count;
  file->object = add_object(recording, file->path, file);
  // Without build IDs, only a name of its own keeps a file apart from the one that it replaced.
  if (file->object < known && file->fd >= 0 && !file->build_id_size) {
    SPROF_AUTO char *path = sprof_asprintf("%s (file %zu)", file->path, known);
    file->object = add_object(recording, path, file);
  }
  return file->object;
}

bool sprof_mapped_file_has_changed(const struct sprof_mapped_file *file, pid_t tid) {
  SPROF_AUTO char *inside = sprof_asprintf("/proc/%d/root%s", tid, file->path);
  struct stat status;
  return !stat(inside, &status) && is_before(file->changed, status.st_ctim);
}
