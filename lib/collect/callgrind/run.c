// Runs a command under callgrind, which writes its counts and its log to a temporary folder.
#include <dirent.h>
#include <errno.h>
#include <libiberty/libiberty.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "callgrind.h"
#include "support/file.h"
#include "support/table.h"
#include "support/temporary.h"

#define COUNTS_PREFIX "counts."

static const char *const fixed_arguments[] = {
    "valgrind", "--tool=callgrind", "--command-line-only=yes", "--quiet", "--vgdb=no",
    "--trace-children=yes", "--dump-instr=yes", "--dump-line=no", "--collect-jumps=yes",
    "--skip-plt=no", "--separate-recs=1", "--demangle=no",
    // A child would inherit its parent's counts, and exec would discard them: write them out first.
    "--dump-before=fork", "--dump-before=vfork", "--dump-before=posix_spawn",
    "--dump-before=posix_spawnp", "--dump-before=posix_spawn@*", "--dump-before=posix_spawnp@*",
    "--dump-before=execve"};

// Valgrind expands % in file names.
static char *file_option(const char *option, const char *folder, const char *prefix) {
  SPROF_AUTO struct sprof_buffer escaped = {0};
  for (const char *at = folder; *at; at++)
    sprof_write_bytes(&escaped, *at == '%' ? "%%" : at, *at == '%' ? 2 : 1);
  return sprof_asprintf("%s=%.*s/%s%%p", option, (int)escaped.count, escaped.items, prefix);
}

static struct sprof_error *start(char *const *command, const char *folder, const sigset_t *mask,
                                 pid_t *ret) {
  SPROF_AUTO char *counts = file_option("--callgrind-out-file", folder, COUNTS_PREFIX);
  SPROF_AUTO char *log = file_option("--log-file", folder, "log.");
  SPROF_AUTO SPROF_VECTOR(const char *) arguments = {0};
  for (size_t i = 0; i < sizeof fixed_arguments / sizeof *fixed_arguments; i++)
    sprof_push(&arguments, fixed_arguments[i]);
  sprof_push(&arguments, counts);
  sprof_push(&arguments, log);
  sprof_push(&arguments, "--");
  do
    sprof_push(&arguments, *command);
  while (*command++);

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, mask);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  errno = posix_spawnp(ret, "valgrind", NULL, &attributes, (char *const *)arguments.items, environ);
  struct sprof_error *error =
      errno ? sprof_error_system("exact counts need Valgrind, so install it; cannot run valgrind")
            : NULL;
  posix_spawnattr_destroy(&attributes);
  return error;
}

// A request to end goes to the command, whose counts are then still written. The terminal's
// signals reach it by themselves.
static struct sprof_error *await(pid_t child, const sigset_t *signals, int *status) {
  for (pid_t ended; (ended = waitpid(child, status, WNOHANG)) != child;) {
    if (ended < 0)
      return sprof_error_system("cannot wait for valgrind");
    siginfo_t signal;
    if (sigwaitinfo(signals, &signal) > 0 && signal.si_signo != SIGCHLD &&
        signal.si_code != SI_KERNEL)
      kill(child, signal.si_signo);
  }
  return NULL;
}

static struct sprof_error *run(char *const *command, const struct sprof_temporary *folder,
                               int *status) {
  static const int handled[] = {SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGHUP};
  sigset_t signals, previous;
  sigemptyset(&signals);
  for (size_t i = 0; i < sizeof handled / sizeof *handled; i++)
    sigaddset(&signals, handled[i]);
  sigprocmask(SIG_BLOCK, &signals, &previous);
  // While SIGCHLD is ignored, children end without a trace.
  sighandler_t on_child = signal(SIGCHLD, SIG_DFL);
  pid_t child;
  struct sprof_error *error = start(command, folder->path, &previous, &child);
  if (!error) {
    // Valgrind ends a program whose counts it cannot write.
    sprof_temporary_share(folder, child);
    error = await(child, &signals, status);
  }
  while (sigtimedwait(&signals, NULL, &(struct timespec){0}) > 0)
    ;
  signal(SIGCHLD, on_child);
  sigprocmask(SIG_SETMASK, &previous, NULL);
  return error;
}

// The first line of a log, without the "==PID== " that starts it.
static char *complaint_in(const struct sprof_file *log) {
  SPROF_AUTO char *text = xstrndup((const char *)log->data, log->size);
  const char *start = text + strspn(text, "=-#0123456789 \n");
  return xstrndup(start, strcspn(start, "\n"));
}

// A process that was killed outright leaves an empty file.
static struct sprof_error *read_output(const char *path, struct sprof_recording *recording,
                                       char **complaint) {
  SPROF_CLEANUP(sprof_file_deinit) struct sprof_file file = {0};
  SPROF_TRY(sprof_file_init(&file, path));
  if (file.size && !strncmp(lbasename(path), COUNTS_PREFIX, strlen(COUNTS_PREFIX)))
    return sprof_error_prefix(sprof_callgrind_parse(file.data, file.size, recording),
                              "callgrind's output");
  if (file.size && !*complaint)
    *complaint = complaint_in(&file);
  return NULL;
}

static int is_visible(const struct dirent *entry) {
  return entry->d_name[0] != '.';
}

static struct sprof_error *collect(const char *folder, struct sprof_recording *recording,
                                   char **complaint) {
  SPROF_AUTO struct dirent **entries = NULL;
  int count = scandir(folder, &entries, is_visible, versionsort);
  struct sprof_error *error = count < 0 ? sprof_error_system("%s", folder) : NULL;
  for (int i = 0; i < count; i++) {
    SPROF_AUTO char *path = sprof_asprintf("%s/%s", folder, entries[i]->d_name);
    if (!error)
      error = read_output(path, recording, complaint);
    free(entries[i]);
  }
  return error;
}

struct sprof_error *sprof_callgrind_record(char *const *command, struct sprof_recording *recording,
                                           int *status) {
  // Absolute, since the command may change its folder.
  SPROF_AUTO char *parent = lrealpath(choose_tmpdir());
  SPROF_AUTO char *prefix = sprof_asprintf("%s/sprof-", parent);
  SPROF_CLEANUP(sprof_temporary_deinit) struct sprof_temporary folder;
  sprof_temporary_init(&folder, prefix);
  if (mkdir(folder.path, S_IRWXU))
    return sprof_error_system("cannot make a folder in %s; set TMPDIR to another", parent);
  SPROF_AUTO char *complaint = NULL;
  struct sprof_error *error = run(command, &folder, status);
  if (!error)
    error = collect(folder.path, recording, &complaint);
  if (!error && !sprof_table_count(recording->tallies[SPROF_RANGE]))
    error =
        sprof_error_create("%s: callgrind counted nothing (%s); check that the command runs "
                           "under valgrind, or record it without --exact",
                           command[0], complaint ? complaint : "it did not start, or was killed");
  return error;
}
