#include "worker.h"

#include <libiberty/libiberty.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "saves.h"

#define NAME "recorder"
#define COMMAND_OVERHEAD 0.2
#define PROCESS_OVERHEAD 0.02
#define CHORE_PERIOD (100 * MILLISECOND)
#define FIRST_SAVE (5 * SECOND)

// A stop of the command is the tracer's to see, and hides the other children until it is over.
static void reap_children(struct worker *worker) {
  for (;;) {
    siginfo_t event = {0};
    int status;
    waitid(P_ALL, 0, &event, WEXITED | WNOHANG | WNOWAIT | __WALL | __WNOTHREAD);
    pid_t pid = event.si_pid;
    if (!pid || event.si_code == CLD_TRAPPED || waitpid(pid, &status, WNOHANG | __WALL) != pid)
      return;
    if (pid == worker->command) {
      worker->setup->result->recorded.status = status;
      worker->command = 0;
    } else if (pid == worker->saver) {
      worker->saver_status = status;
      pthread_mutex_lock(&worker->recorder.lock);
      worker->saver = worker->recorder.family.outsiders[1] = 0;
      pthread_mutex_unlock(&worker->recorder.lock);
    }
  }
}

// A request that comes well after sampling has ended gives up a save that hangs.
static void end_early(struct worker *worker) {
  worker->is_ending = true;
  if (worker->saver && sprof_now() - worker->start > worker->progress->elapsed + SECOND)
    kill(worker->saver, SIGKILL);
}

// Returns at the deadline, or after something has happened.
static void serve(struct worker *worker, uint64_t deadline) {
  uint64_t due =
      worker->command ? sprof_forwarder_send(&worker->forwarder, worker->command) : UINT64_MAX;
  uint64_t now = sprof_now();
  struct timespec wait = sprof_timespec(MIN(MAX(MIN(deadline, due), now) - now, CHORE_PERIOD));
  siginfo_t signal;
  for (int number; (number = sigtimedwait(&worker->setup->awaited, &signal, &wait)) > 0;) {
    wait = (struct timespec){0};
    if (number == SIGCHLD)
      continue;
    if (!worker->command)
      end_early(worker);
    else if (number == SPROF_FORWARDED_SIGNAL)
      sprof_forwarder_ask(&worker->forwarder, signal.si_int);
    else if (signal.si_code != SI_KERNEL || number == SIGHUP) // the caller asks for no typed ones
      sprof_forwarder_see(&worker->forwarder, number);
  }
  reap_children(worker);
}

static void tally(struct worker *worker) {
  struct sprof_recorder *recorder = &worker->recorder;
  pthread_mutex_lock(&recorder->lock);
  struct sprof_backlog taken = recorder->backlog;
  recorder->backlog = worker->backlog;
  pthread_mutex_unlock(&recorder->lock);
  worker->backlog = taken;
  sprof_aggregator_add(worker->aggregator, &worker->backlog, worker->recording);
  pthread_mutex_lock(&recorder->lock);
  sprof_backlog_clear(&worker->backlog);
  recorder->pace.samples = worker->progress->samples;
  pthread_mutex_unlock(&recorder->lock);
}

static void do_chores(struct worker *worker, uint64_t now) {
  struct sprof_recorder *recorder = &worker->recorder;
  worker->next_chores = now + CHORE_PERIOD;
  worker->is_ending |= sprof_scope_has_ended(&recorder->scope);
  pthread_mutex_lock(&recorder->lock);
  sprof_files_release_removed(&recorder->files);
  bool is_full = sprof_files_are_full(&recorder->files);
  const struct sprof_record_progress progress = *worker->progress;
  pthread_mutex_unlock(&recorder->lock);
  worker->options->progress(&progress);
  sprof_save_if_due(worker, now, is_full);
}

// What this thread has taken from the program since the last call: nothing if it had a processor
// that nobody else wanted. The same goes for saving, whose cost is deferred.
static uint64_t own_cost(struct worker *worker) {
  struct rusage usage;
  getrusage(RUSAGE_THREAD, &usage);
  uint64_t time = sprof_clock(CLOCK_THREAD_CPUTIME_ID), cost = time - worker->own_time;
  bool was_preempted = (uint64_t)usage.ru_nivcsw != worker->own_preemptions;
  worker->own_time = time;
  worker->own_preemptions = (uint64_t)usage.ru_nivcsw;
  size_t cpus = sprof_count_cpus(), runnable = sprof_count_runnable();
  uint64_t saver_time = worker->saver ? sprof_cpu_time(worker->saver, SPROF_RUN_TIME) : 0;
  if (saver_time > worker->saver_time) {
    pthread_mutex_lock(&worker->recorder.lock);
    if (cpus == 1 || runnable > cpus + 1)
      worker->recorder.pace.deferred += (double)(saver_time - worker->saver_time);
    pthread_mutex_unlock(&worker->recorder.lock);
    worker->saver_time = saver_time;
  }
  return was_preempted || cpus == 1 || runnable > cpus ? cost : 0;
}

static bool is_orphaned(const struct worker *worker) {
  return getppid() != worker->setup->caller;
}

static bool should_go_on(const struct worker *worker) {
  return (worker->command || !worker->recorder.is_command) && !worker->is_ending &&
         !is_orphaned(worker);
}

static void sample_to_end(struct worker *worker) {
  struct sprof_recorder *recorder = &worker->recorder;
  uint64_t now = worker->start = sprof_now(), next = now, cost = 0;
  double seconds = worker->options->seconds;
  uint64_t end = seconds ? now + (uint64_t)(seconds * SECOND) : UINT64_MAX;
  worker->next_save =
      now + (worker->options->every ? (uint64_t)(worker->options->every * SECOND) : FIRST_SAVE);
  own_cost(worker); // what came before has not met the program
  while (now < end && should_go_on(worker)) {
    if (now >= next) {
      next = recorder->advance(recorder->state, cost);
      if (worker->options->every && worker->next_save > now)
        next = MIN(next, MAX(worker->next_save, worker->next_chores));
      tally(worker);
      if (now >= worker->next_chores)
        do_chores(worker, now);
      cost = own_cost(worker);
    }
    serve(worker, MIN(next, end));
    now = sprof_now();
    worker->progress->elapsed = now - worker->start;
  }
}

static void end_sampling(struct worker *worker) {
  struct sprof_recorder *recorder = &worker->recorder;
  if (recorder->state)
    recorder->destroy(recorder->state);
  recorder->state = NULL;
}

// False if nobody wants the result any more.
static bool outlive(struct worker *worker, const pid_t *child) {
  while (*child && !is_orphaned(worker))
    serve(worker, UINT64_MAX);
  return !is_orphaned(worker);
}

static struct sprof_error *too_few_samples(const struct worker *worker) {
  return sprof_error_create(
      "%s was not written: %ju samples in %.2f seconds are too few for a profile; %s",
      worker->options->output, (uintmax_t)worker->progress->samples,
      (double)worker->progress->elapsed / SECOND,
      worker->options->command
          ? "give the program a second or more of work, run it many times from one script, or use "
            "--exact"
          : "record for longer, while the process is busy");
}

static struct sprof_error *save_at_end(struct worker *worker) {
  sprof_cancel_interim_save(worker);
  if (!outlive(worker, &worker->saver))
    return NULL;
  bool has_slices = worker->options->every && worker->progress->samples;
  if (has_slices && !worker->recording->samples)
    return NULL;
  if (!has_slices && !sprof_has_enough_to_save(worker->progress))
    return too_few_samples(worker);
  if (!has_slices && worker->progress->samples < LEAST_SAMPLES)
    worker->options->notice(
        "fewer than 10 samples were taken, so the profile is very rough; give the program more "
        "work, or allow perf events, which sample more often than ptrace can");
  if (!sprof_start_saving(worker, has_slices ? SPROF_SAVE_SLICE : SPROF_SAVE_LAST))
    return sprof_error_system("cannot write %s", worker->options->output);
  if (outlive(worker, &worker->saver) && worker->saver_status)
    return sprof_error_create("cannot write %s: %s", worker->options->output,
                              WIFSIGNALED(worker->saver_status)
                                  ? strsignal(WTERMSIG(worker->saver_status))
                                  : "symbolizing failed");
  return NULL;
}

// So that what is meant for sprof by name or by its command line does not reach the worker too.
static void change_name(void) {
  prctl(PR_SET_NAME, NAME);
  struct sprof_stat own = sprof_read_stat(getpid(), getpid());
  if (own.arguments_end - own.arguments > (ptrdiff_t)sizeof NAME)
    strncpy(own.arguments, NAME, (size_t)(own.arguments_end - own.arguments));
}

// Only once the command is forked, lest it inherit the limit and the scheduling.
static struct sprof_error *choose_method(struct worker *worker, pid_t pid) {
  struct sprof_recorder *recorder = &worker->recorder;
  recorder->pid = pid;
  recorder->is_frugal = worker->options->every || sprof_scope_is_open(&recorder->scope);
  recorder->descriptor_limit = sprof_raise_file_limit();
  recorder->files.most_descriptors = recorder->descriptor_limit / 4;
  sprof_ask_for_short_slices();
  SPROF_TRY(
      sprof_recorder_choose_method(recorder, worker->options->method, worker->options->notice));
  sprof_start_recording(worker);
  return NULL;
}

static struct sprof_error *start_command(struct worker *worker) {
  struct sprof_launch launch;
  // Orphans must stay descendants, both to be found and for Yama to allow reading them.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  SPROF_TRY(sprof_launch_prepare(&launch, worker->options->command, &worker->setup->signals));
  SPROF_AUTO char *name = xstrdup(launch.name);
  launch.name = name;
  change_name();
  struct sprof_error *error = choose_method(worker, launch.pid);
  if (error) {
    sprof_launch_cancel(&launch);
    return error;
  }
  SPROF_TRY(sprof_launch_start(&launch));
  worker->command = launch.pid;
  return NULL;
}

static struct sprof_error *join_running(struct worker *worker) {
  const struct sprof_scope *scope = &worker->recorder.scope;
  setpgid(0, 0); // out of reach of a kill that is meant for the caller's whole job
  change_name();
  if (!scope->roots.count)
    return choose_method(worker, getpid());
  pid_t pid = scope->roots.items[0].pid;
  SPROF_TRY(sprof_error_prefix(choose_method(worker, pid), "process %d", pid));
  sprof_foreach (root, &scope->roots)
    if (sprof_engine_can_read(pid) && !sprof_engine_can_read(root->pid))
      return sprof_error_system("process %d: cannot read its memory", root->pid);
  return NULL;
}

// Job control must not stop the worker, for it may have a thread to let go.
static void block_other_signals(void) {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTSTP);
  sigaddset(&signals, SIGTTIN);
  sigaddset(&signals, SIGTTOU);
  sigaddset(&signals, SIGPIPE);
  sigaddset(&signals, SIGXFSZ);
  sigprocmask(SIG_BLOCK, &signals, NULL);
}

static struct sprof_error *record(struct worker *worker) {
  SPROF_AUTO char *self = sprof_proc_link("/proc/self");
  if (!self || strtol(self, NULL, 10) != getpid())
    return sprof_error_create("/proc does not show this PID namespace; mount one that does");
  SPROF_TRY(sprof_scope_init(&worker->recorder.scope, worker->options));
  SPROF_TRY(worker->options->command ? start_command(worker) : join_running(worker));
  if (!sprof_scope_is_open(&worker->recorder.scope) && access("/proc/thread-self/children", R_OK))
    worker->options->notice("child processes may be missed, because this kernel was built without "
                            "CONFIG_PROC_CHILDREN");
  sample_to_end(worker);
  end_sampling(worker);
  tally(worker);
  worker->progress->cost = sprof_clock(CLOCK_PROCESS_CPUTIME_ID);
  sprof_mention_losses(worker);
  struct sprof_error *error = save_at_end(worker);
  outlive(worker, &worker->command);
  return error;
}

void sprof_worker_run(const struct sprof_worker_setup *setup) {
  const struct sprof_record_options *options = setup->options;
  struct sprof_record_progress *progress = &setup->result->recorded.progress;
  struct worker worker = {.setup = setup,
                          .options = options,
                          .progress = progress,
                          .aggregator = sprof_aggregator_create(progress),
                          .recorder = {.is_command = options->command,
                                       .lock = PTHREAD_MUTEX_INITIALIZER,
                                       .progress = progress}};
  struct sprof_recorder *recorder = &worker.recorder;
  recorder->pace = (struct sprof_pace){.overhead = options->overhead,
                                       .is_eager = options->command && !options->overhead};
  if (!options->overhead)
    recorder->pace.overhead = options->command ? COMMAND_OVERHEAD : PROCESS_OVERHEAD;
  block_other_signals();
  // The tracer's stops are of no interest to this thread.
  sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL, .sa_flags = SA_NOCLDSTOP}, NULL);
  sprof_files_init(&recorder->files);
  recorder->files.is_raw = options->is_raw;
  sprof_family_init(&recorder->family, &recorder->scope, &recorder->files);
  recorder->family.outsiders[0] = setup->caller;

  sprof_keep_error(&worker, record(&worker));
  setup->result->is_complete = true;

  end_sampling(&worker);
  sprof_backlog_deinit(&worker.backlog);
  sprof_backlog_deinit(&recorder->backlog);
  sprof_family_deinit(&recorder->family);
  sprof_files_deinit(&recorder->files);
  sprof_scope_deinit(&recorder->scope);
  sprof_aggregator_destroy(worker.aggregator);
  sprof_recording_destroy(worker.recording);
}
