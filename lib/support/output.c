#include "output.h"

#include <errno.h>
#include <fcntl.h>
#include <libiberty/libiberty.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "draft.h"
#include "file.h"
#include "memory.h"

// What an output's path leads to.
struct target {
  char *path;     // its last component is no link, unless it is a stream
  int descriptor; // the inherited one that it names, or -1
  bool exists, is_stream;
  struct stat status;
};

static void target_deinit(struct target *target) {
  free(target->path);
}

static int folder_length(const char *path) {
  return (int)(lbasename(path) - path);
}

// The descriptor that a link in /proc/self/fd stands for, if writing to it only adds; or -1.
static int appending_descriptor(const char *link, const struct stat *file) {
  SPROF_AUTO char *folder = sprof_asprintf("%.*s.", folder_length(link), link);
  struct stat descriptors;
  if (stat("/proc/self/fd", &descriptors) || !sprof_path_names(folder, &descriptors))
    return -1;
  int fd = (int)strtol(lbasename(link), NULL, 10), flags = fcntl(fd, F_GETFL);
  bool adds = (flags & O_APPEND) || lseek(fd, 0, SEEK_CUR) >= file->st_size;
  return (flags & O_ACCMODE) != O_RDONLY && adds ? fd : -1;
}

// False, with errno set, if the path cannot be followed.
static bool target_init(struct target *target, const char *path) {
  *target = (struct target){.path = xstrdup(path), .descriptor = -1};
  target->exists = !stat(path, &target->status);
  if (!target->exists && (errno != ENOENT || !*path))
    return false;
  target->is_stream = S_ISFIFO(target->status.st_mode) || S_ISCHR(target->status.st_mode);
  // One link at a time, since the last may lead to a file that is yet to be made.
  for (int links = 0; links < 2 * MAXSYMLINKS && !target->is_stream; links++) {
    char text[PATH_MAX] = "", *link = target->path;
    if (readlink(link, text, sizeof text - 1) < 0)
      break;
    target->descriptor = appending_descriptor(link, &target->status);
    target->is_stream = target->descriptor >= 0;
    target->path = sprof_asprintf("%.*s%s", *text == '/' ? 0 : folder_length(link), link, text);
    free(link);
  }
  return true;
}

static struct sprof_error *cannot_write(const char *path) {
  return sprof_error_system("cannot write %s", path);
}

// An error unless the target may be written to or replaced.
static struct sprof_error *admit(struct target *target, const char *path,
                                 const struct sprof_output_kind *kind) {
  if (!target_init(target, path))
    return cannot_write(path);
  if (!target->exists || target->descriptor >= 0)
    return NULL;
  if (S_ISDIR(target->status.st_mode)) {
    errno = EISDIR;
    return cannot_write(path);
  }
  if (access(path, W_OK))
    return cannot_write(path);
  if (target->is_stream)
    return NULL;
  if (S_ISREG(target->status.st_mode)) {
    SPROF_CLEANUP(sprof_file_deinit) struct sprof_file file = {0};
    if (target->status.st_size)
      SPROF_TRY(sprof_error_prefix(sprof_file_init(&file, path),
                                   "cannot tell whether the output is %s", kind->name));
    if (!file.size || kind->recognize(file.data, file.size))
      return NULL;
  }
  return sprof_error_create("%s is not %s, and would be lost; name another output, or remove it",
                            path, kind->name);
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

// Some file systems report a full disk only when the data is flushed.
static bool fill(const struct sprof_draft *draft, const void *data, size_t size) {
  return write_all(draft->fd, data, size) && !fdatasync(draft->fd);
}

static bool inherit_mode(const struct sprof_draft *draft, const struct target *target) {
  return !target->exists || !fchmod(draft->fd, target->status.st_mode & ACCESSPERMS);
}

// Takes the first free name of STEM.SUFFIX, STEM.SUFFIX2 and so on, and returns it, or NULL.
static char *publish_beside(struct sprof_draft *draft, const char *stem, const char *suffix) {
  enum { LONGEST_STEM = NAME_MAX - 16 };
  for (unsigned number = 1;; number++) {
    char *path = sprof_asprintf("%.*s.%s%.0u", folder_length(stem) + LONGEST_STEM, stem, suffix,
                                number > 1 ? number : 0);
    if (sprof_draft_publish(draft, path, false))
      return path;
    free(path);
    if (errno != EEXIST)
      return NULL;
  }
}

// Saves the work that `error` kept from `path`, and adds to the message where it is.
static struct sprof_error *rescue(struct sprof_error *error, const char *path, const void *data,
                                  size_t size) {
  SPROF_AUTO char *elsewhere = concat(choose_tmpdir(), lbasename(path), NULL);
  const char *const stems[] = {path, lbasename(path), elsewhere};
  for (size_t i = 0; i < ARRAY_SIZE(stems); i++) {
    SPROF_CLEANUP(sprof_draft_deinit) struct sprof_draft draft;
    SPROF_AUTO char *saved = sprof_draft_init(&draft, stems[i]) && fill(&draft, data, size)
                                 ? publish_beside(&draft, stems[i], "new")
                                 : NULL;
    if (saved) {
      error->message = reconcat(error->message, error->message, "; the result is in ", saved, NULL);
      break;
    }
  }
  return error;
}

static struct sprof_error *write_stream(const struct target *target, const char *path,
                                        const void *data, size_t size) {
  int fd = target->descriptor >= 0 ? dup(target->descriptor) : open(path, O_WRONLY | O_CLOEXEC);
  if (fd < 0)
    return cannot_write(path);
  struct sprof_error *error = write_all(fd, data, size) ? NULL : cannot_write(path);
  return close(fd) && !error ? cannot_write(path) : error;
}

// Looks at the target again, since flushing the draft took a while.
static struct sprof_error *publish(struct sprof_draft *draft, const char *path,
                                   const struct sprof_output_kind *kind) {
  for (int attempt = 0;; attempt++) {
    SPROF_CLEANUP(target_deinit) struct target target;
    SPROF_TRY(admit(&target, path, kind));
    if (target.is_stream)
      return sprof_error_create("cannot write %s: it is no longer a file", path);
    if (inherit_mode(draft, &target) && sprof_draft_publish(draft, target.path, target.exists))
      return NULL;
    if (errno != EEXIST || attempt) // or else another writer came first
      return cannot_write(path);
  }
}

struct sprof_error *sprof_output_check(const char *path, const struct sprof_output_kind *kind) {
  SPROF_CLEANUP(target_deinit) struct target target;
  SPROF_TRY(admit(&target, path, kind));
  if (target.is_stream)
    return NULL;
  SPROF_CLEANUP(sprof_draft_deinit) struct sprof_draft draft;
  // One byte, so that a full disk shows.
  return sprof_draft_init(&draft, target.path) && write(draft.fd, "", 1) == 1 ? NULL
                                                                              : cannot_write(path);
}

struct sprof_error *sprof_output_write(const char *path, const struct sprof_output_kind *kind,
                                       const void *data, size_t size) {
  SPROF_CLEANUP(target_deinit) struct target target;
  struct sprof_error *error = admit(&target, path, kind);
  if (error)
    return rescue(error, path, data, size);
  if (target.is_stream)
    return write_stream(&target, path, data, size);
  SPROF_CLEANUP(sprof_draft_deinit) struct sprof_draft draft;
  if (!sprof_draft_init(&draft, target.path))
    return rescue(cannot_write(path), path, data, size);
  if (!fill(&draft, data, size))
    return cannot_write(path);
  error = publish(&draft, path, kind);
  return error ? rescue(error, path, data, size) : NULL;
}

struct sprof_error *sprof_output_create(const char *path, const void *data, size_t size) {
  SPROF_CLEANUP(sprof_draft_deinit) struct sprof_draft draft;
  if (!sprof_draft_init(&draft, path) || !fill(&draft, data, size) ||
      !sprof_draft_publish(&draft, path, false))
    return cannot_write(path);
  int folder = open(draft.folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder >= 0) {
    fsync(folder);
    close(folder);
  }
  return NULL;
}

bool sprof_output_is_stream(const char *path) {
  SPROF_CLEANUP(target_deinit) struct target target;
  return target_init(&target, path) && target.is_stream;
}

static bool succeeded(struct sprof_error *error) {
  bool ok = !error;
  sprof_error_destroy(error);
  return ok;
}

struct sprof_error *sprof_backup_take(struct sprof_backup *backup, const char *path,
                                      const struct sprof_output_kind *kind) {
  if (backup->taken)
    return NULL;
  SPROF_CLEANUP(target_deinit) struct target target;
  // What may not be replaced needs no copy.
  if (!succeeded(admit(&target, path, kind)))
    return NULL;
  if (target.exists && !target.is_stream && target.status.st_size) {
    SPROF_CLEANUP(sprof_file_deinit) struct sprof_file file;
    SPROF_TRY(sprof_file_init(&file, path));
    SPROF_CLEANUP(sprof_draft_deinit) struct sprof_draft draft;
    if (!sprof_draft_init(&draft, target.path))
      return NULL; // nor can a file be replaced in that folder
    SPROF_AUTO char *copy = inherit_mode(&draft, &target) && fill(&draft, file.data, file.size)
                                ? publish_beside(&draft, target.path, "old")
                                : NULL;
    if (!copy)
      return cannot_write(path);
    snprintf(backup->path, sizeof backup->path, "%s", copy);
  }
  backup->taken = true;
  return NULL;
}

static bool have_same_contents(const char *a, const char *b) {
  SPROF_CLEANUP(sprof_file_deinit) struct sprof_file first = {0}, second = {0};
  return succeeded(sprof_file_init(&first, a)) && succeeded(sprof_file_init(&second, b)) &&
         first.size == second.size && !memcmp(first.data, second.data, first.size);
}

bool sprof_backup_settle(const struct sprof_backup *backup, const char *path, bool wanted) {
  if (!*backup->path)
    return false;
  if (wanted && (sprof_output_is_stream(path) || !have_same_contents(backup->path, path)))
    return true;
  unlink(backup->path);
  return false;
}
