#include "family.h"

#include <dirent.h>
#include <fcntl.h>
#include <libiberty/hashtab.h>
#include <libiberty/libiberty.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "system.h"
#include "ticker.h"

enum {
  // Threads that were idle in this many surveys take turns, so that a survey of hundreds is cheap.
  DORMANT_AFTER = 32,
  DORMANT_PER_SURVEY = 64,
  // In /proc/TID/stat, counted from the state.
  THREAD_COUNT_COLUMN = 17,
  EXIT_SIGNAL_COLUMN = 35,
};

#define TIME_TO_ATTACH (2 * SECOND)

// The table's entries point to threads, which begin with their numbers.
static hashval_t hash_tid(const void *tid) {
  return (hashval_t) * (const pid_t *)tid;
}

static int same_tid(const void *a, const void *b) {
  return *(const pid_t *)a == *(const pid_t *)b;
}

struct sprof_thread *sprof_family_find(const struct sprof_family *family, pid_t tid) {
  return htab_find(family->by_tid, &tid);
}

uint64_t sprof_thread_take_time(struct sprof_thread *thread, uint64_t usual) {
  sprof_read_schedule(thread->schedstat, &thread->schedule);
  uint64_t now = thread->schedule.cpu_time;
  uint64_t time = now > thread->sampled_time ? now - thread->sampled_time : usual;
  thread->sampled_time = now;
  // A thread that lives for less than a period also stands for those that no survey met.
  if (thread->young)
    time = MAX(time, usual);
  thread->young = false;
  return time;
}

uint64_t sprof_thread_take_waiting(struct sprof_thread *thread) {
  uint64_t before = thread->sampled_waiting;
  thread->sampled_waiting = thread->schedule.waiting;
  return thread->schedstat >= 0 && thread->sampled_waiting >= before
             ? thread->sampled_waiting - before
             : SECOND;
}

// Takes over `folder`. Without `process`, the thread is the first of a new one.
static struct sprof_thread *add_thread(struct sprof_family *family, struct sprof_process *process,
                                       pid_t tid, int folder) {
  if (folder < 0)
    return NULL;
  if (!process) {
    process = SPROF_NEW(struct sprof_process, 1);
    process->maps.files = family->files;
  }
  process->threads++;
  struct sprof_thread *thread = SPROF_NEW(struct sprof_thread, 1);
  *thread = (struct sprof_thread){.tid = tid, .folder = folder, .process = process};
  thread->young = family->surveys > 1;
  thread->schedstat = openat(folder, "schedstat", O_RDONLY | O_CLOEXEC);
  struct sprof_schedule schedule;
  if (!thread->young && sprof_read_schedule(thread->schedstat, &schedule))
    thread->sampled_time = schedule.cpu_time;
  *htab_find_slot(family->by_tid, thread, INSERT) = thread;
  sprof_push(&family->threads, thread);
  return thread;
}

static void remove_thread(struct sprof_family *family, struct sprof_thread *thread) {
  htab_remove_elt(family->by_tid, thread);
  sprof_ticker_destroy(thread->ticker);
  close(thread->folder);
  if (thread->schedstat >= 0)
    close(thread->schedstat);
  if (!--thread->process->threads) {
    sprof_maps_deinit(&thread->process->maps);
    free(thread->process);
  }
  free(thread);
}

struct status {
  char state; // 0 if the thread is gone
  size_t thread_count;
  long exit_signal;
};

static long column_of(const char *at, int column) {
  while (at && column--)
    at = strchr(at + 1, ' ');
  return at ? strtol(at, NULL, 10) : 0;
}

static struct status read_status(const struct sprof_thread *thread) {
  SPROF_AUTO char *text = sprof_proc_read(thread->folder, "stat");
  const char *name_end = text ? strrchr(text, ')') : NULL; // the name may hold anything
  if (!name_end)
    return (struct status){0};
  const char *state = name_end + 2;
  return (struct status){*state, (size_t)column_of(state, THREAD_COUNT_COLUMN),
                         column_of(state, EXIT_SIGNAL_COLUMN)};
}

// Returns its first thread, new or not, or NULL.
static struct sprof_thread *add_process(struct sprof_family *family, pid_t pid) {
  struct sprof_thread *thread = sprof_family_find(family, pid);
  if (thread || pid == family->outsiders[0] || pid == family->outsiders[1])
    return thread;
  thread =
      add_thread(family, NULL, pid, open(PROC_PATH("%d/task/%d", pid, pid), O_PATH | O_CLOEXEC));
  if (thread && !read_status(thread).exit_signal)
    thread->process->may_attach_until = sprof_now() + TIME_TO_ATTACH;
  return thread;
}

void sprof_family_init(struct sprof_family *family, struct sprof_files *files, pid_t root) {
  *family = (struct sprof_family){.files = files, .root = root};
  family->by_tid = htab_create_alloc(0, hash_tid, same_tid, NULL, xcalloc, free);
  SPROF_AUTO char *own = sprof_proc_read(AT_FDCWD, "/proc/self/schedstat");
  family->has_schedules = own && strcmp(own, "0 0 0\n") != 0;
  add_process(family, root);
  family->root_ended = !family->threads.count;
}

void sprof_family_deinit(struct sprof_family *family) {
  sprof_foreach (thread, &family->threads)
    remove_thread(family, *thread);
  free(family->threads.items);
  free(family->running.items);
  htab_delete(family->by_tid);
}

static void add_siblings(struct sprof_family *family, const struct sprof_thread *thread) {
  thread->process->listed = family->surveys;
  int fd = openat(thread->folder, "..", O_RDONLY | O_CLOEXEC);
  DIR *folder = fd < 0 ? NULL : fdopendir(fd);
  if (!folder)
    return;
  for (const struct dirent *entry; (entry = readdir(folder));) {
    pid_t tid = (pid_t)strtol(entry->d_name, NULL, 10);
    if (tid && !sprof_family_find(family, tid))
      add_thread(family, thread->process, tid, openat(fd, entry->d_name, O_PATH | O_CLOEXEC));
  }
  closedir(folder);
}

// Returns whether one of them may be about to attach to the thread.
static bool add_children(struct sprof_family *family, const struct sprof_thread *thread) {
  SPROF_AUTO char *text = sprof_proc_read(thread->folder, "children");
  char *at = text ? text : "";
  bool wanted = false;
  for (pid_t pid; (pid = (pid_t)strtol(at, &at, 10));) {
    const struct sprof_thread *child = add_process(family, pid);
    wanted |=
        child && child->process->may_attach_until && sprof_now() < child->process->may_attach_until;
  }
  return wanted;
}

bool sprof_family_should_spare(struct sprof_family *family, const struct sprof_thread *thread) {
  return add_children(family, thread);
}

// A thread that has not run since the last look has nothing new to show, and to learn that costs a
// tenth of a closer look.
static bool may_have_run(const struct sprof_family *family, struct sprof_thread *thread) {
  struct sprof_schedule before = thread->schedule;
  return !sprof_read_schedule(thread->schedstat, &thread->schedule) || !family->has_schedules ||
         thread->schedstat < 0 || thread->schedule.turns != before.turns ||
         thread->schedule.cpu_time != before.cpu_time;
}

static void look_at(struct sprof_family *family, struct sprof_thread *thread) {
  bool has_run = may_have_run(family, thread), is_root = thread->tid == family->root;
  thread->idle_surveys = has_run || is_root ? 0 : thread->idle_surveys + 1;
  if (!has_run && !is_root)
    return;
  struct status status = read_status(thread);
  thread->gone = !status.state;
  if (is_root && (thread->gone || (status.state == 'Z' && status.thread_count <= 1)))
    family->root_ended = true;
  if (thread->gone)
    return;
  if (status.thread_count != thread->process->threads && thread->process->listed != family->surveys)
    add_siblings(family, thread);
  add_children(family, thread);
  if (status.state == 'R' && has_run)
    sprof_push(&family->running, thread);
}

static void forget_ended(struct sprof_family *family) {
  size_t kept = 0;
  sprof_foreach (thread, &family->threads)
    if ((*thread)->gone && !(*thread)->held)
      remove_thread(family, *thread);
    else
      family->threads.items[kept++] = *thread;
  family->threads.count = kept;
}

void sprof_family_survey(struct sprof_family *family) {
  forget_ended(family);
  family->surveys++;
  family->running.count = 0;
  pid_t self = getpid();
  size_t stride = 1 + family->threads.count / DORMANT_PER_SURVEY;
  // Threads that are found on the way are looked at too.
  for (size_t i = 0; i < family->threads.count; i++) {
    struct sprof_thread *thread = family->threads.items[i];
    if (thread->tid == self)
      add_children(family, thread);
    else if (thread->idle_surveys < DORMANT_AFTER || !((family->surveys + i) % stride))
      look_at(family, thread);
  }
}
