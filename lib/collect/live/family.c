#include "family.h"

#include <dirent.h>
#include <fcntl.h>
#include <libiberty/hashtab.h>
#include <libiberty/libiberty.h>
#include <stdlib.h>
#include <unistd.h>

#include "support/search.h"
#include "support/table.h"

// Threads that were idle in so many scans take turns, so that a scan of hundreds is cheap.
// A thread that waits through a long scan is moved to another processor, so most scans have none.
enum { DORMANT_AFTER = 4, FEW_THREADS = 16, DORMANT_PER_SCAN = 128, SCANS_PER_TURN = 8 };

#define TIME_TO_ATTACH (2 * SECOND)
#define QUICK_LISTING_PERIOD (100 * MILLISECOND)

// The tables' entries point to threads or processes, which begin with their numbers.
static hashval_t hash_id(const void *id) {
  return (hashval_t) * (const pid_t *)id;
}

static int is_same_id(const void *a, const void *b) {
  return *(const pid_t *)a == *(const pid_t *)b;
}

struct sprof_thread *sprof_family_thread(const struct sprof_family *family, pid_t tid) {
  return htab_find(family->by_tid, &tid);
}

struct sprof_process *sprof_family_process(const struct sprof_family *family, pid_t pid) {
  return htab_find(family->by_pid, &pid);
}

struct sprof_thread *sprof_family_add(struct sprof_family *family, pid_t pid, pid_t tid) {
  struct sprof_thread *thread = sprof_family_thread(family, tid);
  if (thread && thread->process->pid == pid)
    return thread;
  if (thread)
    sprof_family_remove(family, thread);
  struct sprof_process *process = sprof_family_process(family, pid);
  if (!process) {
    process = SPROF_NEW(struct sprof_process, 1);
    *process = (struct sprof_process){
        .pid = pid, .found_at = sprof_clock(CLOCK_BOOTTIME), .maps.files = family->files};
    *htab_find_slot(family->by_pid, process, INSERT) = process;
  }
  process->thread_count++;
  thread = SPROF_NEW(struct sprof_thread, 1);
  *thread = (struct sprof_thread){.tid = tid,
                                  .index = family->threads.count,
                                  .process = process,
                                  .anchor_fd = -1,
                                  .schedstat_fd = -1,
                                  .is_young = family->scans > 1};
  *htab_find_slot(family->by_tid, thread, INSERT) = thread;
  sprof_push(&family->threads, thread);
  return thread;
}

void sprof_family_close(struct sprof_family *family, int *fd) {
  if (*fd >= 0) {
    close(*fd);
    family->descriptors--;
  }
  *fd = -1;
}

void sprof_family_remove(struct sprof_family *family, struct sprof_thread *thread) {
  htab_remove_elt(family->by_tid, thread);
  struct sprof_thread *last = family->threads.items[--family->threads.count];
  family->threads.items[last->index = thread->index] = last;
  sprof_family_close(family, &thread->schedstat_fd);
  sprof_family_close(family, &thread->anchor_fd);
  if (!--thread->process->thread_count) {
    htab_remove_elt(family->by_pid, thread->process);
    sprof_maps_deinit(&thread->process->maps);
    free(thread->process);
  }
  free(thread);
}

void sprof_family_remove_process(struct sprof_family *family, pid_t pid) {
  for (size_t i = family->threads.count; sprof_family_process(family, pid) && i--;)
    if (family->threads.items[i]->process->pid == pid)
      sprof_family_remove(family, family->threads.items[i]);
}

void sprof_family_forget_maps(struct sprof_family *family) {
  sprof_foreach (thread, &family->threads)
    (*thread)->process->maps.is_current = false;
}

bool sprof_family_excludes(const struct sprof_family *family, pid_t pid) {
  return pid <= 0 || pid == family->recorder || pid == family->outsiders[0] ||
         pid == family->outsiders[1];
}

void sprof_family_prune(struct sprof_family *family) {
  family->active.count = 0;
  for (size_t i = family->threads.count; i--;) {
    struct sprof_thread *thread = family->threads.items[i];
    if (!sprof_thread_exists(thread->process->pid, thread->tid))
      sprof_family_remove(family, thread);
  }
}

static int renew_paths(void **slot, void *files) {
  struct sprof_process *process = *slot;
  sprof_foreach (vma, &process->maps.vmas)
    vma->path = sprof_files_path(files, vma->path);
  return true;
}

void sprof_family_restart_files(struct sprof_family *family) {
  struct sprof_table *old = family->files->paths;
  family->files->paths = sprof_table_create(0);
  htab_traverse(family->by_pid, renew_paths, family->files);
  sprof_table_destroy(old);
  sprof_files_restart(family->files);
}

void sprof_family_init(struct sprof_family *family, const struct sprof_scope *scope,
                       struct sprof_files *files) {
  *family = (struct sprof_family){.files = files, .scope = scope, .recorder = getpid()};
  family->by_tid = htab_create_alloc(0, hash_id, is_same_id, NULL, xcalloc, free);
  family->by_pid = htab_create_alloc(0, hash_id, is_same_id, NULL, xcalloc, free);
}

void sprof_family_deinit(struct sprof_family *family) {
  while (family->threads.count)
    sprof_family_remove(family, family->threads.items[0]);
  free(family->threads.items);
  free(family->active.items);
  htab_delete(family->by_tid);
  htab_delete(family->by_pid);
}

static void add_siblings(struct sprof_family *family, struct sprof_process *process) {
  process->listed = family->scans;
  DIR *folder = sprof_thread_exists(process->pid, process->pid)
                    ? opendir(PROC_PATH("%d/task", process->pid))
                    : NULL;
  if (!folder)
    return;
  for (const struct dirent *entry; (entry = readdir(folder));) {
    pid_t tid = (pid_t)strtol(entry->d_name, NULL, 10);
    if (tid && !sprof_family_thread(family, tid))
      sprof_family_add(family, process->pid, tid);
  }
  closedir(folder);
}

static char *read_children(pid_t pid, pid_t tid) {
  char *text = sprof_proc_read(PROC_PATH("%d/task/%d/children", pid, tid));
  return text ? text : xstrdup("");
}

char *sprof_thread_children(const struct sprof_thread *thread) {
  return read_children(thread->process->pid, thread->tid);
}

static void add_process(struct sprof_family *family, pid_t pid) {
  if (!sprof_family_process(family, pid) && !sprof_family_thread(family, pid) &&
      !sprof_family_excludes(family, pid))
    sprof_family_add(family, pid, pid);
}

static void add_children(struct sprof_family *family, pid_t pid, pid_t tid) {
  SPROF_AUTO char *text = read_children(pid, tid);
  char *at = text;
  for (pid_t child; (child = (pid_t)strtol(at, &at, 10));)
    add_process(family, child);
}

// A thread that has not run since the last look has nothing new to show, and to learn that costs a
// tenth of a closer look. Some kernels keep no such figures.
static bool may_have_run(struct sprof_family *family, struct sprof_thread *thread) {
  int fd = thread->schedstat_fd;
  if (fd < 0 && sprof_thread_exists(thread->process->pid, thread->tid))
    fd = open(PROC_PATH("%d/task/%d/schedstat", thread->process->pid, thread->tid),
              O_RDONLY | O_CLOEXEC);
  struct sprof_schedstat before = thread->schedstat, *now = &thread->schedstat;
  bool exists = sprof_read_schedstat(fd, now);
  if (fd != thread->schedstat_fd && family->descriptors < family->most_descriptors) {
    thread->schedstat_fd = fd;
    family->descriptors++;
  } else if (fd != thread->schedstat_fd) {
    close(fd);
  }
  thread->recent_time = now->cpu_time > before.cpu_time ? now->cpu_time - before.cpu_time : 0;
  thread->recent_wait =
      before.turns && now->waiting > before.waiting ? now->waiting - before.waiting : 0;
  return !exists || !now->turns || now->turns != before.turns || thread->recent_time;
}

static void look_at(struct sprof_family *family, struct sprof_thread *thread) {
  struct sprof_process *process = thread->process;
  bool is_first_look = !thread->stat.state, has_run = may_have_run(family, thread);
  thread->idle_scans = has_run ? 0 : thread->idle_scans + 1;
  if (!has_run)
    return;
  thread->stat = sprof_read_stat(process->pid, thread->tid);
  bool is_first = thread->tid == process->pid;
  thread->is_gone =
      !thread->stat.state || (is_first && thread->stat.start_time > process->found_at);
  if (thread->is_gone)
    return;
  if (is_first_look && !thread->is_young)
    thread->sampled_time = thread->schedstat.cpu_time;
  struct sprof_process *parent = sprof_family_process(family, thread->stat.parent);
  if (is_first_look && is_first && !thread->stat.exit_signal && parent)
    parent->spared_until = sprof_now() + TIME_TO_ATTACH;
  if (thread->stat.thread_count != process->thread_count && process->listed != family->scans)
    add_siblings(family, process);
  if (!sprof_scope_is_open(family->scope))
    add_children(family, process->pid, thread->tid);
  if (thread->stat.state != 'Z')
    sprof_push(&family->active, thread);
}

static void follow_listing(struct sprof_family *family) {
  family->listed_at = sprof_now();
  SPROF_AUTO struct sprof_pids pids = sprof_scope_list(family->scope);
  for (size_t i = family->threads.count; i--;) {
    struct sprof_thread *thread = family->threads.items[i];
    pid_t pid = thread->process->pid;
    size_t at = sprof_lower_bound(listed, &pids, *listed < pid);
    if (at < pids.count && pids.items[at] == pid)
      continue;
    struct sprof_stat stat = sprof_read_stat(pid, thread->tid);
    family->has_leavers |= thread->has_events && stat.state && !stat.is_exiting;
    sprof_family_remove(family, thread);
  }
  sprof_foreach (pid, &pids)
    add_process(family, *pid);
}

static void add_roots(struct sprof_family *family, enum sprof_scan scan) {
  if (family->scope->kind == SPROF_SCOPE_COMMAND)
    add_children(family, family->recorder, family->recorder);
  if (family->scans == 1)
    sprof_foreach (root, &family->scope->roots)
      add_process(family, root->pid);
  if (sprof_scope_is_open(family->scope) &&
      (scan == SPROF_SCAN_ALL || sprof_now() - family->listed_at > QUICK_LISTING_PERIOD))
    follow_listing(family);
}

void sprof_family_scan(struct sprof_family *family, enum sprof_scan scan) {
  family->scans++;
  family->active.count = 0;
  add_roots(family, scan);
  bool is_whole = scan == SPROF_SCAN_ALL || family->threads.count <= FEW_THREADS;
  bool has_turn = family->scans % SCANS_PER_TURN == 0;
  size_t stride = 1 + family->threads.count / DORMANT_PER_SCAN;
  // Threads that are found on the way are looked at too.
  for (size_t i = 0; i < family->threads.count; i++) {
    struct sprof_thread *thread = family->threads.items[i];
    if (is_whole || thread->idle_scans < DORMANT_AFTER ||
        (has_turn && (family->scans / SCANS_PER_TURN + i) % stride == 0))
      look_at(family, thread);
    // Another may have taken its place, so that the count of threads has not changed.
    if (thread->is_gone && thread->tid != thread->process->pid &&
        thread->process->listed != family->scans)
      add_siblings(family, thread->process);
  }
  for (size_t i = family->threads.count; i--;)
    if (family->threads.items[i]->is_gone)
      sprof_family_remove(family, family->threads.items[i]);
}
