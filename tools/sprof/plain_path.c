#include "plain_path.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <libiberty/libiberty.h>
#include <limits.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <wchar.h>
#include <wctype.h>

#include "support/bytes.h"

bool is_plain_byte(unsigned char byte) {
  return byte >= 0x80 || isalnum(byte) || (byte && strchr("/._+-~@", byte));
}

// Tools written in Python reject bytes that are not UTF-8, and split words at Unicode's spaces.
static bool has_only_letters_beyond_ascii(const char *path) {
  locale_t unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL), before = uselocale(unicode);
  mbstate_t state = {0};
  for (size_t length = 0; *path; path += length) {
    wchar_t character;
    length = mbrtowc(&character, path, MB_LEN_MAX, &state);
    if (length > MB_LEN_MAX || (length > 1 && !iswalnum(character)))
      break;
  }
  uselocale(before);
  if (unicode)
    freelocale(unicode);
  return !*path;
}

static bool is_plain(const char *path) {
  for (const char *at = path; *at; at++)
    if (!is_plain_byte(*at))
      return false;
  return path[0] == '/' && has_only_letters_beyond_ascii(path);
}

// The last component stays as it is: it may be a link that is later pointed at a newer profile.
static char *absolute(const char *path) {
  const char *name = lbasename(path);
  SPROF_AUTO char *folder = sprof_asprintf("%.*s.", (int)(name - path), path);
  SPROF_AUTO char *resolved = realpath(folder, NULL);
  if (resolved)
    return concat(resolved, resolved[1] ? "/" : "", name, NULL);
  return path[0] == '/' ? xstrdup(path) : concat(getpwd(), "/", path, NULL);
}

// A link there chooses the code that GCC loads, so nobody else may be able to plant one.
static bool make_private_folder(const char *path) {
  struct stat status;
  return (!mkdir(path, 0755) || errno == EEXIST) && !lstat(path, &status) &&
         S_ISDIR(status.st_mode) && status.st_uid == geteuid() && !(status.st_mode & 022);
}

// Package builders have no home, and a home's own path may hold a space.
static char *folder_of_links(void) {
  const char *chosen = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
  SPROF_AUTO char *cache =
      chosen && *chosen ? xstrdup(chosen) : concat(home ? home : ".", "/.cache", NULL);
  SPROF_AUTO char *folder = concat(cache, "/sprof", NULL);
  if (is_plain(folder) && (!mkdir(cache, 0700) || errno == EEXIST) && make_private_folder(folder))
    return xstrdup(folder);
  SPROF_AUTO char *shared = sprof_asprintf("/var/tmp/sprof-%u", geteuid());
  return make_private_folder(shared) ? xstrdup(shared) : NULL;
}

struct sprof_error *plain_path(const char *path, char **ret) {
  SPROF_AUTO char *target = absolute(path);
  if (is_plain(target)) {
    *ret = xstrdup(target);
    return NULL;
  }
  SPROF_AUTO char *folder = folder_of_links();
  if (!folder)
    return sprof_error_create("%s: this path needs quoting, and there is no place for a link to "
                              "it; set XDG_CACHE_HOME to a folder of yours with a plain name",
                              target);
  SPROF_AUTO char *link =
      sprof_asprintf("%s/%016" PRIx64, folder, sprof_hash(target, strlen(target), 0));
  if (symlink(target, link) && errno != EEXIST)
    return sprof_error_system("cannot make the link %s to %s", link, target);
  *ret = xstrdup(link);
  return NULL;
}

struct sprof_error *plain_plugin_folder(char **ret) {
  SPROF_AUTO char *self = realpath("/proc/self/exe", NULL);
  if (!self)
    return sprof_error_system("cannot find the plugin without /proc/self/exe");
  *strrchr(self, '/') = '\0';
  return plain_path(self, ret);
}
