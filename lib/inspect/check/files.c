// Finds the block maps in the files and folders that the user names.
#include <elf.h>
#include <fts.h>

#include "binary/binary.h"
#include "blockmap/blockmap.h"
#include "check.h"
#include "support/file.h"

// A file that was only found in a folder may be anything.
static struct sprof_error *add_file(struct sprof_check *check, const char *path, bool named) {
  struct sprof_binary *binary;
  struct sprof_error *error = sprof_binary_open(path, &binary);
  if (error) {
    if (named)
      return error;
    sprof_error_destroy(error);
    return NULL;
  }
  struct sprof_cursor section;
  error = sprof_binary_section(binary, SPROF_BLOCKMAP_SECTION, &section);
  if (!error && sprof_cursor_left(&section))
    error = sprof_check_add(check, path, section);
  else if (!error && named)
    error = sprof_error_create(
        "%s: no block map; build it with the flags from 'sprof flags PROFILE', and "
        "check it before it is stripped, or with its debug file installed",
        path);
  sprof_binary_destroy(binary);
  return error;
}

static bool is_script_or_data(const char *path) {
  SPROF_CLEANUP(sprof_file_deinit) struct sprof_file file;
  struct sprof_error *error = sprof_file_init(&file, path);
  bool readable = !error;
  sprof_error_destroy(error);
  return readable && (file.size < SELFMAG || memcmp(file.data, ELFMAG, SELFMAG) != 0);
}

// A list of a package's files holds more than its programs.
static struct sprof_error *add_path(struct sprof_check *check, const char *path, bool in_list) {
  char *const roots[] = {(char *)path, NULL};
  FTS *walk = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);
  if (!walk)
    return sprof_error_system("%s", path);
  struct sprof_error *error = NULL;
  for (const FTSENT *entry; !error && (entry = fts_read(walk));) {
    bool named = entry->fts_level == FTS_ROOTLEVEL;
    if (named && in_list && entry->fts_info == FTS_F && is_script_or_data(entry->fts_path))
      continue;
    if (entry->fts_info == FTS_DNR)
      error = sprof_error_create("%s: %s", entry->fts_path, strerror(entry->fts_errno));
    else if (entry->fts_info == FTS_F ||
             (named && entry->fts_info != FTS_D && entry->fts_info != FTS_DP))
      error = add_file(check, entry->fts_path, named);
  }
  fts_close(walk);
  return error;
}

struct sprof_error *sprof_check_files(struct sprof_check *check, const char *const *paths,
                                      size_t count) {
  for (size_t i = 0; i < count; i++)
    SPROF_TRY(add_path(check, paths[i], count > 1));
  if (!check->binaries)
    return sprof_error_create(
        "%s%s: no file there has a block map; build with the flags from 'sprof flags PROFILE', "
        "and unpack packages first",
        paths[0], count > 1 ? " and the others" : "");
  sprof_check_finish(check);
  return NULL;
}
