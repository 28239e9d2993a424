// The caller's side: starts the worker, passes signals on to it, and collects its report.
#include "record.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "format/format.h"
#include "worker.h"

static bool is_ignored(int signal) {
  struct sigaction action;
  return !sigaction(signal, NULL, &action) && action.sa_handler == SIG_IGN;
}

static void take_signals(struct sprof_assignment *assignment) {
  sigset_t *awaited = &assignment->awaited;
  sigemptyset(awaited);
  sigaddset(awaited, SIGCHLD);
  sigaddset(awaited, SPROF_MESSAGE);
  sigaddset(awaited, SIGINT);
  sigaddset(awaited, SIGTERM);
  if (!is_ignored(SIGHUP)) // as by nohup
    sigaddset(awaited, SIGHUP);
  if (assignment->options->command) {
    sigaddset(awaited, SIGQUIT);
    sigaddset(awaited, SIGUSR1);
    sigaddset(awaited, SIGUSR2);
  }
  sigprocmask(SIG_BLOCK, awaited, &assignment->signals.blocked);
  sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &assignment->signals.on_child);
}

// A key on the terminal signals the command too.
static bool is_for_worker(const struct sprof_assignment *assignment, const siginfo_t *signal) {
  bool typed = signal->si_code == SI_KERNEL && signal->si_signo != SIGHUP;
  return signal->si_signo != SIGCHLD && !(typed && assignment->options->command);
}

static struct sprof_error *await(const struct sprof_assignment *assignment, pid_t worker) {
  int status = 0;
  while (!waitpid(worker, &status, WNOHANG)) {
    siginfo_t signal;
    if (sigwaitinfo(&assignment->awaited, &signal) < 0)
      continue;
    if (signal.si_signo == SPROF_MESSAGE && signal.si_pid == worker)
      break;
    if (is_for_worker(assignment, &signal))
      sigqueue(worker, SPROF_MESSAGE, (union sigval){.sival_int = signal.si_signo});
  }
  if (*assignment->report->error)
    return sprof_error_create("%s", assignment->report->error);
  if (assignment->report->complete)
    return NULL;
  return sprof_error_create("%s: the recording broke off (%s); the program was left running",
                            assignment->options->output,
                            WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "failed");
}

struct sprof_error *sprof_record(const struct sprof_record_options *options,
                                 struct sprof_record_result *ret) {
  *ret = (struct sprof_record_result){0};
  SPROF_TRY(sprof_output_check(options->output, &sprof_profile_kind));
  struct sprof_report *report =
      mmap(NULL, sizeof *report, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (report == MAP_FAILED)
    return sprof_error_system("cannot start the recorder");
  struct sprof_assignment assignment = {.options = options, .caller = getpid(), .report = report};
  take_signals(&assignment);
  pid_t worker = fork();
  if (!worker) {
    sprof_work(&assignment);
    _exit(0);
  }
  struct sprof_error *error =
      worker < 0 ? sprof_error_system("cannot start the recorder") : await(&assignment, worker);
  *ret = report->result;
  munmap(report, sizeof *report);
  sprof_signal_state_restore(&assignment.signals);
  return error;
}
