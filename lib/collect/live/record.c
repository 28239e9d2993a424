// The caller's side: starts the worker, passes signals on to it, and collects its result.
#include "record.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "worker.h"

static bool is_ignored(int signal) {
  struct sigaction action;
  return !sigaction(signal, NULL, &action) && action.sa_handler == SIG_IGN;
}

static void take_signals(struct sprof_worker_setup *setup) {
  sigset_t *awaited = &setup->awaited;
  sigemptyset(awaited);
  sigaddset(awaited, SIGCHLD);
  sigaddset(awaited, SPROF_FORWARDED_SIGNAL);
  sigaddset(awaited, SIGINT);
  sigaddset(awaited, SIGTERM);
  if (!is_ignored(SIGHUP)) // as by nohup
    sigaddset(awaited, SIGHUP);
  if (setup->options->command) {
    sigaddset(awaited, SIGQUIT);
    sigaddset(awaited, SIGUSR1);
    sigaddset(awaited, SIGUSR2);
  }
  sigprocmask(SIG_BLOCK, awaited, &setup->signals.blocked);
  sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &setup->signals.on_child);
}

// A key on the terminal signals the command too.
static bool is_for_worker(const struct sprof_worker_setup *setup, const siginfo_t *signal) {
  bool typed = signal->si_code == SI_KERNEL && signal->si_signo != SIGHUP;
  return signal->si_signo != SIGCHLD && !(typed && setup->options->command);
}

static struct sprof_error *await(const struct sprof_worker_setup *setup, pid_t worker) {
  int status = 0;
  while (!waitpid(worker, &status, WNOHANG)) {
    siginfo_t signal;
    if (sigwaitinfo(&setup->awaited, &signal) < 0)
      continue;
    if (is_for_worker(setup, &signal))
      sigqueue(worker, SPROF_FORWARDED_SIGNAL, (union sigval){.sival_int = signal.si_signo});
  }
  if (*setup->result->error)
    return sprof_error_create("%s", setup->result->error);
  if (setup->result->is_complete)
    return NULL;
  return sprof_error_create("%s: the recording broke off (%s); the program was left running",
                            setup->options->output,
                            WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "failed");
}

struct sprof_error *sprof_record(const struct sprof_record_options *options,
                                 struct sprof_record_result *ret) {
  *ret = (struct sprof_record_result){0};
  struct sprof_worker_result *result =
      mmap(NULL, sizeof *result, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (result == MAP_FAILED)
    return sprof_error_system("cannot start the recorder");
  struct sprof_worker_setup setup = {.options = options, .caller = getpid(), .result = result};
  take_signals(&setup);
  pid_t worker = fork();
  if (!worker) {
    sprof_worker_run(&setup);
    _exit(0);
  }
  struct sprof_error *error =
      worker < 0 ? sprof_error_system("cannot start the recorder") : await(&setup, worker);
  *ret = result->recorded;
  munmap(result, sizeof *result);
  sprof_signal_state_restore(&setup.signals);
  return error;
}
