#include "folder.h"

#include <fts.h>
#include <libiberty/libiberty.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

void sprof_paths_deinit(struct sprof_paths *paths) {
  sprof_foreach (path, paths)
    free(*path);
  free((void *)paths->items);
}

static mode_t type_of(const char *path) {
  struct stat status;
  return stat(path, &status) ? 0 : status.st_mode & S_IFMT;
}

bool sprof_is_folder(const char *path) {
  return type_of(path) == S_IFDIR;
}

static int by_name(const FTSENT **a, const FTSENT **b) {
  return strcmp((*a)->fts_name, (*b)->fts_name);
}

struct sprof_error *sprof_folder_list(const char *folder, struct sprof_paths *paths) {
  char *const roots[] = {(char *)folder, NULL};
  FTS *walk = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, by_name);
  if (!walk)
    return sprof_error_system("%s", folder);
  struct sprof_error *error = NULL;
  for (const FTSENT *entry; (entry = fts_read(walk));) {
    bool is_file = entry->fts_info == FTS_F ||
                   (entry->fts_info == FTS_SL && type_of(entry->fts_path) == S_IFREG);
    if (entry->fts_info == FTS_DNR && !error)
      error = sprof_error_create("%s: %s", entry->fts_path, strerror(entry->fts_errno));
    else if (is_file && entry->fts_name[0] != '.')
      sprof_push(paths, xstrdup(entry->fts_path));
  }
  fts_close(walk);
  return error;
}
