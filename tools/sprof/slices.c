#include "slices.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "support/draft.h"
#include "support/folder.h"
#include "support/output.h"

#define DIGITS_3 "[0-9][0-9][0-9]"
#define HEX_4 "[0-9a-f][0-9a-f][0-9a-f][0-9a-f]"
// As in 20270131T235959.999Z-0123abcd.raw.
#define PATTERN                                                                                    \
  DIGITS_3 DIGITS_3 "[0-9][0-9]T" DIGITS_3 DIGITS_3 "." DIGITS_3 "Z-" HEX_4 HEX_4 ".@(raw|sprof)"

struct sprof_error *slices_prepare(const char *folder) {
  if (mkdir(folder, ACCESSPERMS) && errno != EEXIST)
    return sprof_error_system("cannot make the folder %s", folder);
  if (!sprof_is_folder(folder))
    return sprof_error_create("%s is not a folder, which --every needs", folder);
  // A disk that is full now may have room later.
  SPROF_AUTO char *inside = sprof_asprintf("%s/", folder);
  SPROF_CLEANUP(sprof_draft_deinit) struct sprof_draft draft;
  if (!sprof_draft_init(&draft, inside) && errno != ENOSPC && errno != EDQUOT)
    return sprof_error_system("cannot write to %s", folder);
  return NULL;
}

static char *new_name(const char *suffix) {
  struct timespec now;
  struct tm parts;
  char time[sizeof "20270131T235959"];
  uint32_t unique = (uint32_t)getpid();
  (void)!getrandom(&unique, sizeof unique, GRND_NONBLOCK);
  clock_gettime(CLOCK_REALTIME, &now);
  strftime(time, sizeof time, "%Y%m%dT%H%M%S", gmtime_r(&now.tv_sec, &parts));
  return sprof_asprintf("%s.%03ldZ-%08" PRIx32 ".%s", time, now.tv_nsec / 1000000, unique, suffix);
}

static int is_slice(const struct dirent *entry) {
  return !fnmatch(PATTERN, entry->d_name, FNM_EXTMATCH);
}

// The newest stays even if the clock was set back.
static struct sprof_error *remove_oldest(const char *folder, const char *newest, size_t keep) {
  struct dirent **entries;
  int count = scandir(folder, &entries, is_slice, alphasort);
  if (count < 0)
    return sprof_error_system("cannot list %s", folder);
  struct sprof_error *error = NULL;
  size_t left = (size_t)count;
  for (int i = 0; i < count; i++) {
    if (left > keep && strcmp(entries[i]->d_name, newest) != 0) {
      SPROF_AUTO char *path = sprof_asprintf("%s/%s", folder, entries[i]->d_name);
      if (unlink(path) && errno != ENOENT && !error)
        error = sprof_error_system("cannot remove the old slice %s", path);
      left--;
    }
    free(entries[i]);
  }
  free((void *)entries);
  return error;
}

struct sprof_error *slices_add(const char *folder, const char *suffix,
                               const struct sprof_buffer *contents, size_t keep) {
  SPROF_TRY(slices_prepare(folder));
  SPROF_AUTO char *name = new_name(suffix);
  SPROF_AUTO char *path = sprof_asprintf("%s/%s", folder, name);
  SPROF_TRY(sprof_output_create(path, contents->items, contents->count));
  return keep ? remove_oldest(folder, name, keep) : NULL;
}
