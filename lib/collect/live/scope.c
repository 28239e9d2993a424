#include "scope.h"

#include <dirent.h>
#include <fts.h>
#include <libiberty/libiberty.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/file.h"
#include "system.h"

#define FIRST_PID_NAMESPACE "pid:[4026531836]" // the kernel's PROC_PID_INIT_INO

static bool is_alive(const struct sprof_root *root) {
  struct sprof_stat stat = sprof_read_stat(root->pid, root->pid);
  return stat.state && stat.start_time == root->start_time &&
         (stat.state != 'Z' || stat.thread_count > 1);
}

static struct sprof_error *add_root(struct sprof_scope *scope, pid_t named) {
  pid_t pid = (pid_t)sprof_proc_status(named, "Tgid", 10);
  struct sprof_root root = {pid, sprof_read_stat(pid, pid).start_time};
  if (!is_alive(&root))
    return sprof_error_create("there is no process %d", named);
  sprof_push(&scope->roots, root);
  return NULL;
}

// Takes over the folder.
static void keep_outermost(struct sprof_paths *folders, char *folder) {
  size_t kept = 0;
  sprof_foreach (other, folders) {
    if (sprof_path_is_within(folder, *other)) {
      free(folder);
      return;
    }
  }
  sprof_foreach (other, folders) {
    if (sprof_path_is_within(*other, folder))
      free(*other);
    else
      folders->items[kept++] = *other;
  }
  folders->count = kept;
  sprof_push(folders, folder);
}

// Its folder, or its name as /proc/PID/cgroup and systemctl give it.
static struct sprof_error *add_cgroup(struct sprof_scope *scope, const char *name) {
  static const char *const mounts[] = {"", "/sys/fs/cgroup/", "/sys/fs/cgroup/unified/"};
  for (size_t i = 0; *name && i < ARRAY_SIZE(mounts); i++) {
    SPROF_AUTO char *folder = concat(mounts[i], name, NULL);
    SPROF_AUTO char *list = concat(folder, "/cgroup.procs", NULL);
    if (!access(list, R_OK)) {
      keep_outermost(&scope->cgroups, lrealpath(folder));
      return NULL;
    }
  }
  return sprof_error_create("there is no cgroup '%s'; name its folder, or its path as "
                            "/proc/PID/cgroup gives it",
                            name);
}

struct sprof_error *sprof_scope_init(struct sprof_scope *scope,
                                     const struct sprof_record_options *options) {
  *scope = (struct sprof_scope){.kind = options->command      ? SPROF_SCOPE_COMMAND
                                        : options->pids.count ? SPROF_SCOPE_PROCESSES
                                        : options->all        ? SPROF_SCOPE_ALL
                                                              : SPROF_SCOPE_CGROUPS};
  sprof_foreach (pid, &options->pids)
    SPROF_TRY(add_root(scope, *pid));
  sprof_foreach (name, &options->cgroups)
    SPROF_TRY(add_cgroup(scope, *name));
  return NULL;
}

void sprof_scope_deinit(struct sprof_scope *scope) {
  free(scope->roots.items);
  sprof_paths_deinit(&scope->cgroups);
}

bool sprof_scope_has_ended(const struct sprof_scope *scope) {
  sprof_foreach (root, &scope->roots)
    if (is_alive(root))
      return false;
  return scope->roots.count;
}

static void list_cgroup(char *folder, struct sprof_pids *pids) {
  FTS *walk =
      fts_open((char *const[]){folder, NULL}, FTS_PHYSICAL | FTS_NOCHDIR | FTS_NOSTAT, NULL);
  for (const FTSENT *entry; walk && (entry = fts_read(walk));) {
    if (entry->fts_info != FTS_D)
      continue;
    SPROF_AUTO char *path = concat(entry->fts_path, "/cgroup.procs", NULL);
    SPROF_AUTO char *text = sprof_proc_read(path);
    // A process of another PID namespace is listed as 0.
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));)
      if (strtol(line, NULL, 10) > 0)
        sprof_push(pids, (pid_t)strtol(line, NULL, 10));
  }
  if (walk)
    fts_close(walk);
}

static void list_all(struct sprof_pids *pids) {
  DIR *folder = opendir("/proc");
  for (const struct dirent *entry; folder && (entry = readdir(folder));)
    if (strtol(entry->d_name, NULL, 10) > 0)
      sprof_push(pids, (pid_t)strtol(entry->d_name, NULL, 10));
  if (folder)
    closedir(folder);
}

static int by_pid(const void *a, const void *b) {
  return SPROF_ORDER(*(const pid_t *)a, *(const pid_t *)b);
}

struct sprof_pids sprof_scope_list(const struct sprof_scope *scope) {
  struct sprof_pids pids = {0};
  if (scope->kind == SPROF_SCOPE_ALL)
    list_all(&pids);
  sprof_foreach (folder, &scope->cgroups)
    list_cgroup(*folder, &pids);
  sprof_sort_unique(&pids, by_pid);
  return pids;
}

uint64_t sprof_scope_version(const struct sprof_scope *scope) {
  uint64_t version = 0;
  struct stat status;
  sprof_foreach (folder, &scope->cgroups)
    if (!stat(*folder, &status))
      version = sprof_hash(&status.st_ino, sizeof status.st_ino, version);
  return version;
}

bool sprof_scope_is_machine(const struct sprof_scope *scope) {
  SPROF_AUTO char *space = sprof_proc_link("/proc/self/ns/pid");
  return scope->kind == SPROF_SCOPE_ALL && (!space || !strcmp(space, FIRST_PID_NAMESPACE));
}
