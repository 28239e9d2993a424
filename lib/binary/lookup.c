#include "lookup.h"

#include <dlfcn.h>
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <libiberty/libiberty.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <unistd.h>
#include <zlib.h>

#include "support/folder.h"
#include "support/table.h"

#define SYSTEM_DEBUG_FOLDER "/usr/lib/debug"

// What proves that a file is the one sought, and the first file that passed.
struct search {
  const char *root; // what comes before each path; or NULL
  struct sprof_build_id id;
  GElf_Word checksum; // counts only without an ID
  bool (*suits)(const struct sprof_elf *file);
  struct sprof_elf *found;
};

static bool has_checksum(const struct sprof_elf *file, GElf_Word checksum) {
  size_t size;
  const char *data = elf_rawfile(file->elf, &size);
  return data && crc32_z(0, (const Bytef *)data, size) == checksum;
}

SPROF_PRINTF(2) static void look(struct search *search, const char *format, ...) {
  if (search->found)
    return;
  va_list arguments;
  va_start(arguments, format);
  SPROF_AUTO char *name = sprof_vasprintf(format, arguments);
  va_end(arguments);
  SPROF_AUTO char *path = sprof_asprintf("%s%s", search->root ? search->root : "", name);
  struct sprof_elf *file = sprof_elf_try(path, search->id);
  if (file && (!search->suits || search->suits(file)) &&
      (search->id.size || has_checksum(file, search->checksum)))
    search->found = file;
  else
    sprof_elf_destroy(file);
}

static void look_in_debug_folders(struct search *search, const char *name) {
  const char *extra = getenv("SPROF_DEBUG_PATH");
  SPROF_AUTO char *folders = sprof_asprintf("%s:" SYSTEM_DEBUG_FOLDER, extra ? extra : "");
  char *rest = NULL;
  for (char *folder = strtok_r(folders, ":", &rest); folder; folder = strtok_r(NULL, ":", &rest))
    look(search, "%s/%s", folder, name);
}

// The folders in which files may have any name, and their files by build ID.
static struct {
  SPROF_VECTOR(const char *) named;
  pthread_once_t once;
  struct sprof_table *files; // values are struct sprof_paths
} folders = {.once = PTHREAD_ONCE_INIT};

void sprof_lookup_add_folder(const char *path) {
  sprof_push(&folders.named, path);
}

static void index_folder(const char *folder) {
  SPROF_CLEANUP(sprof_paths_deinit) struct sprof_paths paths = {0};
  sprof_error_destroy(sprof_folder_list(folder, &paths));
  sprof_foreach (path, &paths) {
    struct sprof_elf *file = sprof_elf_try(*path, (struct sprof_build_id){0});
    if (file && file->build_id.size) {
      struct sprof_paths *same =
          sprof_table_get(folders.files, file->build_id.bytes, file->build_id.size, NULL);
      sprof_push(same, xstrdup(*path));
    }
    sprof_elf_destroy(file);
  }
}

static void index_folders(void) {
  folders.files = sprof_table_create(sizeof(struct sprof_paths));
  sprof_foreach (folder, &folders.named)
    index_folder(*folder);
  const char *variable = getenv("SPROF_DEBUG_PATH");
  SPROF_AUTO char *list = xstrdup(variable ? variable : "");
  char *rest = NULL;
  for (char *folder = strtok_r(list, ":", &rest); folder; folder = strtok_r(NULL, ":", &rest))
    index_folder(folder);
}

static void look_through_folders(struct search *search) {
  if (search->found || search->root)
    return;
  pthread_once(&folders.once, index_folders);
  const struct sprof_paths *paths =
      sprof_table_find(folders.files, search->id.bytes, search->id.size);
  for (size_t i = 0; paths && i < paths->count; i++)
    look(search, "%s", paths->items[i]);
}

// `cached` names the file in perf's cache, where `perf record` keeps each binary that it sampled.
static void look_by_id(struct search *search, const char *suffix, const char *cached) {
  if (!search->id.size)
    return;
  SPROF_AUTO char *id = sprof_build_id_text(search->id);
  SPROF_AUTO char *stem = sprof_asprintf(".build-id/%.2s/%s", id, id + 2);
  SPROF_AUTO char *name = sprof_asprintf("%s%s", stem, suffix);
  look_in_debug_folders(search, name);
  const char *home = getenv("HOME");
  if (home)
    look(search, "%s/.debug/%s/%s", home, stem, cached);
  look_through_folders(search);
}

// The client library is loaded only when needed, as libdw does it, because it brings along some
// thirty others. `request` names one of its debuginfod_find functions.
static void ask_servers(struct search *search, const char *request) {
  const char *servers = getenv("DEBUGINFOD_URLS");
  if (search->found || !search->id.size || !servers || !*servers)
    return;
  if (!getauxval(AT_BASE)) // a static program cannot safely load another C library
    return;
  void *library = dlopen("libdebuginfod.so.1", RTLD_LAZY);
  if (!library)
    return;
  void *(*begin)(void) = dlsym(library, "debuginfod_begin");
  int (*find)(void *, const unsigned char *, int, char **) = dlsym(library, request);
  void (*end)(void *) = dlsym(library, "debuginfod_end");
  void *client = begin && find && end ? begin() : NULL;
  if (!client)
    return;
  SPROF_AUTO char *path = NULL;
  int fd = find(client, search->id.bytes, (int)search->id.size, &path);
  if (fd >= 0) {
    look(search, "%s", path);
    close(fd);
  }
  end(client);
}

struct sprof_elf *sprof_lookup_code(struct sprof_build_id id, enum sprof_reach reach) {
  struct search search = {.id = id, .suits = sprof_elf_has_code};
  look_by_id(&search, "", "elf");
  look_by_id(&search, ".debug", "debug"); // a kernel's debug file holds its code
  if (reach == SPROF_REACH_SERVERS)
    ask_servers(&search, "debuginfod_find_executable");
  return search.found;
}

// Absolute and free of links; "" for the root.
static char *folder_of(const struct sprof_elf *file) {
  char *path = lrealpath(file->path), *slash = strrchr(path, '/');
  *(slash ? slash : path) = '\0';
  return path;
}

// DWARF, or a section that is named for strip to treat it alike, as the block map is.
static bool has_debug_sections(const struct sprof_elf *file) {
  return sprof_elf_has_dwarf(file) || sprof_elf_has_section_prefix(file, ".debug.");
}

static struct search search_debug_locally(const struct sprof_elf *file, const char *folder,
                                          const char *root) {
  struct search search = {.root = root, .id = file->build_id, .suits = has_debug_sections};
  const char *link = dwelf_elf_gnu_debuglink(file->elf, &search.checksum);
  if (link) {
    SPROF_AUTO char *beside = sprof_asprintf("%s/%s", folder, link);
    look(&search, "%s", beside);
    look(&search, "%s/.debug/%s", folder, link);
    look_in_debug_folders(&search, beside);
  }
  look_by_id(&search, ".debug", "debug");
  look_by_id(&search, "", "elf"); // a copy from before it was stripped
  return search;
}

struct sprof_elf *sprof_lookup_debug(const struct sprof_elf *file, enum sprof_reach reach) {
  SPROF_AUTO char *folder = folder_of(file);
  struct search search = search_debug_locally(file, folder, NULL);
  if (reach == SPROF_REACH_SERVERS)
    ask_servers(&search, "debuginfod_find_debuginfo");
  return search.found;
}

int sprof_lookup_debug_in_root(const char *path, int fd, const char *root) {
  struct sprof_elf *file = NULL, *debug = NULL;
  sprof_error_destroy(sprof_elf_open(path, fd, &file));
  SPROF_AUTO char *folder = xstrndup(path, (size_t)(lbasename(path) - path));
  if (file && !sprof_elf_has_dwarf(file))
    debug = search_debug_locally(file, folder, root).found;
  int found = debug ? fcntl(debug->fd, F_DUPFD_CLOEXEC, 1) : -1;
  sprof_elf_destroy(debug);
  sprof_elf_destroy(file);
  return found;
}

struct sprof_elf *sprof_lookup_shared(const struct sprof_elf *file, const char *name,
                                      struct sprof_build_id id) {
  struct search search = {.id = id};
  SPROF_AUTO char *folder = folder_of(file);
  const size_t prefix = strlen(SYSTEM_DEBUG_FOLDER "/");
  if (!strncmp(name, SYSTEM_DEBUG_FOLDER "/", prefix))
    look_in_debug_folders(&search, name + prefix);
  else
    look(&search, "%s/%s", name[0] == '/' ? "" : folder, name);
  look_by_id(&search, ".debug", "debug");
  ask_servers(&search, "debuginfod_find_debuginfo");
  return search.found;
}
