#include "trial.h"

#include <errno.h>
#include <fcntl.h>
#include <libiberty/libiberty.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "collect/live/family.h"

enum { OUTPUT, MESSAGES, QUOTED_BYTES = 1000, LEAST_LOOKS = 20, LOOKS_PER_EXCEPTION = 200 };

static void close_streams(struct sprof_trial *run) {
  for (int i = OUTPUT; i <= MESSAGES; i++)
    if (run->streams[i])
      fclose(run->streams[i]);
}

// A pipe would make the command wait for its reader, and some programs do less for /dev/null.
static struct sprof_error *open_stream(FILE **ret) {
  SPROF_AUTO char *path = concat(choose_tmpdir(), "sprof-XXXXXX", NULL);
  int fd = mkostemp(path, O_CLOEXEC);
  if (fd < 0 || unlink(path) || !(*ret = fdopen(fd, "r")))
    return sprof_error_system("cannot make a file in %s; set TMPDIR to another", choose_tmpdir());
  return NULL;
}

static struct sprof_error *spawn(struct sprof_trial *run) {
  SPROF_TRY(open_stream(&run->streams[OUTPUT]));
  SPROF_TRY(open_stream(&run->streams[MESSAGES]));
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int i = OUTPUT; i <= MESSAGES; i++)
    posix_spawn_file_actions_adddup2(&actions, fileno(run->streams[i]), STDOUT_FILENO + i);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  char *arguments[] = {"sh", "-c", "--", (char *)run->command, NULL};
  run->started = sprof_now();
  int failure = posix_spawn(&run->pid, "/bin/sh", &actions, NULL, arguments, environ);
  posix_spawn_file_actions_destroy(&actions);
  errno = failure;
  return failure ? sprof_error_system("cannot start '%s'", run->command) : NULL;
}

struct sprof_error *sprof_trial_start(struct sprof_trial *run, const char *command) {
  *run = (struct sprof_trial){.command = command};
  struct sprof_error *error = spawn(run);
  if (error)
    close_streams(run);
  return error;
}

static long size_of(FILE *stream) {
  return fseek(stream, 0, SEEK_END) ? 0 : ftell(stream);
}

static uint64_t hash_of(FILE *stream) {
  uint64_t hash = 0;
  char chunk[1 << 16];
  fseek(stream, 0, SEEK_SET);
  for (size_t size; (size = fread(chunk, 1, sizeof chunk, stream));)
    hash = sprof_hash(chunk, size, hash);
  return hash;
}

static struct sprof_error *describe_failure(const struct sprof_trial *run, int status) {
  char messages[QUOTED_BYTES];
  long size = size_of(run->streams[MESSAGES]);
  fseek(run->streams[MESSAGES], size > QUOTED_BYTES ? size - QUOTED_BYTES : 0, SEEK_SET);
  int length = (int)fread(messages, 1, sizeof messages, run->streams[MESSAGES]);
  while (length && messages[length - 1] == '\n')
    length--;
  SPROF_AUTO char *cause =
      WIFSIGNALED(status)
          ? sprof_asprintf("was ended by a signal (%s)", strsignal(WTERMSIG(status)))
          : sprof_asprintf("failed with status %d", WEXITSTATUS(status));
  return sprof_error_create("'%s' %s%s%.*s", run->command, cause, length ? ":\n" : "", length,
                            messages);
}

static double seconds_of(struct timeval time) {
  return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

static struct sprof_error *collect(struct sprof_trial *run) {
  int status;
  struct rusage usage;
  if (TEMP_FAILURE_RETRY(wait4(run->pid, &status, 0, &usage)) < 0)
    return sprof_error_system("cannot wait for '%s'", run->command);
  run->wall_seconds = (double)(sprof_now() - run->started) / SECOND;
  run->cpu_seconds = seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime);
  run->printed = (uint64_t)(size_of(run->streams[OUTPUT]) + size_of(run->streams[MESSAGES]));
  // The kernel counts whole pages, the streams' too.
  uint64_t page = (uint64_t)getpagesize();
  run->wrote_to_disk = (uint64_t)usage.ru_oublock * 512 > 2 * run->printed + 16 * page;
  run->output = hash_of(run->streams[OUTPUT]);
  return status ? describe_failure(run, status) : NULL;
}

struct sprof_error *sprof_trial_finish(struct sprof_trial *run) {
  struct sprof_error *error = collect(run);
  close_streams(run);
  return error;
}

// Bytes that this process, and the children that it has waited for, have passed to `write`.
static bool count_written(uint64_t *ret) {
  SPROF_AUTO char *text = sprof_proc_read("/proc/self/io");
  *ret = strtoull(sprof_status_field(text, "wchar"), NULL, 10);
  return text;
}

static bool has_ended(pid_t child) {
  siginfo_t ending = {0};
  return waitid(P_PID, (id_t)child, &ending, WEXITED | WNOHANG | WNOWAIT) || ending.si_pid;
}

// A thread that waits for a processor counts too, so a busy machine gives the same answer.
static size_t count_runnable(struct sprof_family *family) {
  sprof_family_scan(family, SPROF_SCAN_ALL);
  size_t count = 0;
  sprof_foreach (thread, &family->threads)
    count += sprof_read_stat((*thread)->process->pid, (*thread)->tid).state == 'R';
  return count;
}

// Around the start and the end of a process, a look or two may find any number.
static bool keeps_one_thread_busy(pid_t child) {
  struct sprof_files files;
  sprof_files_init(&files);
  struct sprof_family family;
  const struct sprof_scope scope = {.kind = SPROF_SCOPE_PROCESSES,
                                    .roots = {&(struct sprof_root){.pid = child}, 1, 1}};
  sprof_family_init(&family, &scope, &files);
  size_t looks = 0, exceptions = 0;
  for (;; looks++) {
    sprof_sleep_until(sprof_now() + 2 * MILLISECOND);
    size_t runnable = count_runnable(&family);
    if (has_ended(child))
      break;
    exceptions += runnable != 1;
  }
  sprof_family_deinit(&family);
  sprof_files_deinit(&files);
  return looks >= LEAST_LOOKS && exceptions <= looks / LOOKS_PER_EXCEPTION;
}

struct sprof_error *sprof_trial_watched(struct sprof_trial *run, const char *command,
                                        bool *only_computes) {
  uint64_t before, after;
  bool is_counted = count_written(&before);
  SPROF_TRY(sprof_trial_start(run, command));
  bool is_busy = keeps_one_thread_busy(run->pid);
  SPROF_TRY(sprof_trial_finish(run));
  *only_computes = is_busy && is_counted && count_written(&after) &&
                   after - before <= run->printed && !run->wrote_to_disk;
  return NULL;
}
