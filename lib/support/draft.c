#include "draft.h"

#include <errno.h>
#include <fcntl.h>
#include <libiberty/libiberty.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "memory.h"

static const char *choose_name(struct sprof_draft *draft) {
  SPROF_AUTO char *prefix = sprof_asprintf("%s/.sprof-", draft->folder);
  sprof_temporary_init(&draft->name, prefix);
  return draft->name.path;
}

bool sprof_draft_init(struct sprof_draft *draft, const char *neighbor) {
  *draft = (struct sprof_draft){
      .folder = sprof_asprintf("%.*s.", (int)(lbasename(neighbor) - neighbor), neighbor)};
  // A file without a name can get one only through /proc, and NFS and others have no such files.
  draft->fd = access("/proc/self/fd", X_OK)
                  ? -1
                  : open(draft->folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, DEFFILEMODE);
  if (draft->fd < 0)
    draft->fd = open(choose_name(draft), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, DEFFILEMODE);
  return draft->fd >= 0;
}

void sprof_draft_deinit(struct sprof_draft *draft) {
  int cause = errno;
  if (draft->fd >= 0)
    close(draft->fd);
  sprof_temporary_deinit(&draft->name);
  free(draft->folder);
  errno = cause;
}

static bool link_as(const struct sprof_draft *draft, const char *path) {
  SPROF_AUTO char *self = sprof_asprintf("/proc/self/fd/%d", draft->fd);
  return !linkat(AT_FDCWD, self, AT_FDCWD, path, AT_SYMLINK_FOLLOW);
}

bool sprof_draft_publish(struct sprof_draft *draft, const char *path, bool replace) {
  if (!draft->name.path) {
    if (!replace)
      return link_as(draft, path);
    if (!link_as(draft, choose_name(draft)))
      return false;
  }
  // The file systems that come here mostly lack RENAME_NOREPLACE too.
  if (!replace && !lstat(path, &(struct stat){0})) {
    errno = EEXIST;
    return false;
  }
  return !rename(draft->name.path, path);
}
