#include "worker.h"

#include <libiberty/libiberty.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "method.h"
#include "pace.h"
#include "system.h"
#include "ticker.h"
#include "tracer.h"

#define COMMAND_OVERHEAD 0.2
#define PROCESS_OVERHEAD 0.02
#define STOPS_PER_ROUND 16u
#define TICK_COST (10 * MICROSECOND)
#define LEAST_TICK_PERIOD (200 * MICROSECOND)
#define CHORE_PERIOD (100 * MILLISECOND)
#define FIRST_SAVE (5 * SECOND)
#define SAVE_PERIOD (60 * SECOND)
// A thread that is on a processor stops within this time. Others stop when their turn comes.
#define PROMPT_STOP (100 * MICROSECOND)

struct worker {
  const struct sprof_assignment *assignment;
  const struct sprof_record_options *options;
  struct sprof_record_progress *progress;
  struct sprof_recording *recording;
  struct sprof_files files;
  struct sprof_family family;
  struct sprof_tracer tracer;
  struct sprof_pace pace;
  struct sprof_round so_far;
  size_t processors;
  pid_t command, saver; // 0 unless they run
  int saver_status;
  bool asked_to_end;
  uint64_t start, next_chores, next_save;
};

static void reap(struct worker *worker, pid_t pid) {
  int status;
  if (waitpid(pid, &status, __WALL | WNOHANG) != pid)
    return;
  sprof_tracer_ended(&worker->tracer, pid);
  if (pid == worker->command) {
    worker->assignment->report->result.status = status;
    worker->command = 0;
  } else if (pid == worker->saver) {
    worker->saver_status = status;
    worker->saver = worker->family.outsiders[1] = 0;
  }
}

// A stop is only peeked at: to wait for it would discard its signal, should the worker then die.
static bool serve_children(struct worker *worker) {
  for (bool any = false;; any = true) {
    siginfo_t event = {0};
    if (waitid(P_ALL, 0, &event, WEXITED | __WALL | WNOHANG | WNOWAIT) || !event.si_pid)
      return any;
    if (event.si_code == CLD_TRAPPED)
      sprof_tracer_stopped(&worker->tracer, event.si_pid, event.si_status);
    else
      reap(worker, event.si_pid);
  }
}

// A request that comes well after sampling has ended gives up a save that hangs.
static void end_early(struct worker *worker) {
  worker->asked_to_end = true;
  if (worker->saver && sprof_now() - worker->start > worker->progress->elapsed + SECOND)
    kill(worker->saver, SIGKILL);
}

// Returns at the deadline, or after something has happened.
static void serve(struct worker *worker, uint64_t deadline) {
  if (serve_children(worker))
    return;
  uint64_t now = sprof_now(), wait = deadline > now ? MIN(deadline - now, CHORE_PERIOD) : 0;
  siginfo_t signal;
  int number = sigtimedwait(&worker->assignment->awaited, &signal,
                            &(struct timespec){.tv_nsec = (long)wait});
  if (number == SIGCHLD)
    serve_children(worker);
  else if (number == SPROF_MESSAGE && worker->command)
    kill(worker->command, signal.si_int);
  else if (number > 0 && !worker->command)
    end_early(worker);
}

static void take_bursts(struct worker *worker) {
  size_t count = worker->family.running.count, first = (size_t)nrand48(worker->pace.seed);
  size_t stops = MIN(count, STOPS_PER_ROUND);
  if (stops)
    worker->tracer.usual_time =
        sprof_pace_period(&worker->pace) * MIN(count, worker->processors) / stops;
  // One at a time, so that no thread waits while another is read.
  for (size_t i = 0; i < stops; i++) {
    struct sprof_thread *thread = worker->family.running.items[(first + i) % count];
    if (thread->held || sprof_family_should_spare(&worker->family, thread))
      continue;
    while (!sprof_tracer_stop(&worker->tracer, thread))
      serve_children(worker);
    if (thread->held)
      serve(worker, sprof_now() + PROMPT_STOP);
  }
}

static void take_ticks(struct worker *worker) {
  uint64_t period = MAX((uint64_t)(TICK_COST / worker->pace.overhead), LEAST_TICK_PERIOD);
  sprof_foreach (thread, &worker->family.running)
    if (!(*thread)->ticker)
      (*thread)->ticker = sprof_ticker_create((*thread)->tid, period);
  sprof_foreach (thread, &worker->family.threads)
    if ((*thread)->ticker)
      worker->progress->samples += sprof_ticker_drain((*thread)->ticker, &(*thread)->process->maps);
}

// Returns the wait before the next round.
static uint64_t take_round(struct worker *worker) {
  bool bursts = worker->recording->source == SPROF_SOURCE_BURSTS;
  worker->recording->now = 1 + (sprof_now() - worker->start) / MICROSECOND;
  sprof_family_survey(&worker->family);
  if (bursts)
    take_bursts(worker);
  else
    take_ticks(worker);
  struct sprof_round before = worker->so_far;
  uint64_t cpu_time = sprof_clock(CLOCK_THREAD_CPUTIME_ID);
  worker->so_far =
      (struct sprof_round){cpu_time, worker->tracer.hindrance, worker->tracer.stops,
                           bursts ? worker->progress->samples : 0, worker->tracer.delay};
  worker->progress->cost = cpu_time;
  uint64_t stops = worker->so_far.stops - before.stops;
  // Without a stop, nothing tells what the round has cost the program.
  uint64_t hindrance = stops ? worker->so_far.hindrance - before.hindrance : UINT64_MAX;
  return sprof_pace_next(&worker->pace,
                         (struct sprof_round){cpu_time - before.cpu_time, hindrance, stops,
                                              worker->so_far.bursts - before.bursts,
                                              worker->so_far.delay - before.delay});
}

static bool start_saving(struct worker *worker, bool last) {
  pid_t pid = sprof_save(worker->assignment, worker->recording, last);
  worker->saver = worker->family.outsiders[1] = MAX(pid, 0);
  return pid > 0;
}

static void do_chores(struct worker *worker, uint64_t now) {
  worker->next_chores = now + CHORE_PERIOD;
  sprof_tracer_audit(&worker->tracer);
  // A terminal may block, and no thread should be stopped meanwhile.
  if (!worker->tracer.held)
    worker->options->progress(worker->progress);
  if (now >= worker->next_save && !worker->saver &&
      worker->progress->samples >= SPROF_LEAST_SAMPLES) {
    worker->next_save = now + MIN(2 * worker->progress->elapsed, SAVE_PERIOD);
    if (!sprof_output_is_stream(worker->options->output))
      start_saving(worker, false);
  }
}

static bool is_orphaned(const struct worker *worker) {
  return getppid() != worker->assignment->caller;
}

static bool should_go_on(const struct worker *worker) {
  bool alive = worker->options->command ? worker->command : !worker->family.root_ended;
  return alive && !worker->asked_to_end && !is_orphaned(worker);
}

static void sample_to_end(struct worker *worker) {
  uint64_t now = worker->start = sprof_now(), next_round = now;
  double seconds = worker->options->seconds;
  uint64_t end = seconds ? now + (uint64_t)(seconds * SECOND) : UINT64_MAX;
  worker->next_save = now + FIRST_SAVE;
  worker->so_far.cpu_time = sprof_clock(CLOCK_THREAD_CPUTIME_ID);
  while (now < end && should_go_on(worker)) {
    if (now >= worker->next_chores)
      do_chores(worker, now);
    if (now >= next_round) {
      next_round = take_round(worker);
      next_round += sprof_now();
    } else {
      serve(worker, MIN(next_round, end));
    }
    now = sprof_now();
    worker->progress->elapsed = now - worker->start;
  }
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
  if (!outlive(worker, &worker->saver))
    return NULL;
  if (worker->progress->samples < SPROF_LEAST_SAMPLES)
    return too_few_samples(worker);
  if (!start_saving(worker, true))
    return sprof_error_system("cannot write %s", worker->options->output);
  if (outlive(worker, &worker->saver) && worker->saver_status)
    return sprof_error_create("cannot write %s: %s", worker->options->output,
                              WIFSIGNALED(worker->saver_status)
                                  ? strsignal(WTERMSIG(worker->saver_status))
                                  : "symbolizing failed");
  return NULL;
}

// Only a transfer that blocks, or a thread that cannot be woken, makes this take long.
static void let_go(struct worker *worker) {
  sprof_tracer_audit(&worker->tracer);
  if (!worker->tracer.held)
    return;
  close_range(0, STDERR_FILENO, 0);
  if (!is_orphaned(worker))
    kill(worker->assignment->caller, SPROF_MESSAGE);
  while (worker->tracer.held) {
    serve(worker, UINT64_MAX);
    sprof_tracer_audit(&worker->tracer);
  }
}

static struct sprof_error *choose_method(struct worker *worker, pid_t pid) {
  SPROF_TRY(sprof_choose_method(pid, worker->options->notice, &worker->recording->source));
  worker->processors = sprof_count_processors(pid);
  if (worker->recording->source == SPROF_SOURCE_BURSTS)
    return sprof_tracer_init(&worker->tracer, &worker->family, worker->progress);
  worker->pace.overhead /= 2; // the other half is for the ticks themselves
  worker->pace.eager = false;
  return NULL;
}

static struct sprof_error *start_command(struct worker *worker) {
  struct sprof_launch launch;
  // Orphans must stay descendants, both to be found and for Yama to allow tracing them.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  SPROF_TRY(sprof_launch_prepare(&launch, worker->options->command, &worker->assignment->signals));
  struct sprof_error *error = choose_method(worker, launch.pid);
  if (error) {
    sprof_launch_cancel(&launch);
    return error;
  }
  SPROF_TRY(sprof_launch_start(&launch));
  worker->command = launch.pid;
  return NULL;
}

static struct sprof_error *find_process(struct worker *worker) {
  pid_t pid = worker->options->pid;
  if (worker->family.root_ended)
    return sprof_error_create("there is no process %d", pid);
  setpgid(0, 0); // out of reach of a kill that is meant for the caller's whole job
  return sprof_error_prefix(choose_method(worker, pid), "process %d", pid);
}

// Job control must not stop the worker, for it may have a thread to let go.
static void block_terminal_signals(void) {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTSTP);
  sigaddset(&signals, SIGTTIN);
  sigaddset(&signals, SIGTTOU);
  sigaddset(&signals, SIGPIPE);
  sigprocmask(SIG_BLOCK, &signals, NULL);
}

static void mention_refusals(const struct worker *worker) {
  uint64_t refusals = worker->tracer.refusals, tries = refusals + worker->tracer.stops;
  if (refusals < SPROF_LEAST_SAMPLES || refusals < tries / 10)
    return;
  SPROF_AUTO char *message = sprof_asprintf(
      "%ju%% of the samples could not be taken, because a process was under a debugger, "
      "had other privileges or was a 32-bit program; its code is missing",
      (uintmax_t)(100 * refusals / tries));
  worker->options->notice(message);
}

static struct sprof_error *record(struct worker *worker) {
  SPROF_AUTO char *self = sprof_proc_link("/proc/self");
  if (!self || strtol(self, NULL, 10) != getpid())
    return sprof_error_create("/proc does not show this PID namespace; mount one that does");
  SPROF_TRY(worker->options->command ? start_command(worker) : find_process(worker));
  if (access("/proc/thread-self/children", R_OK))
    worker->options->notice("child processes are not recorded, because this kernel was built "
                            "without CONFIG_PROC_CHILDREN");
  // Only now, lest the command inherit them.
  sprof_raise_file_limit();
  sprof_ask_for_short_slices();
  sample_to_end(worker);
  mention_refusals(worker);
  struct sprof_error *error = save_at_end(worker);
  outlive(worker, &worker->command);
  return error;
}

void sprof_work(const struct sprof_assignment *assignment) {
  const struct sprof_record_options *options = assignment->options;
  struct worker worker = {.assignment = assignment,
                          .options = options,
                          .progress = &assignment->report->result.progress,
                          .recording = sprof_recording_create(SPROF_SOURCE_BURSTS)};
  worker.pace = (struct sprof_pace){.overhead = options->overhead,
                                    .eager = options->command && !options->overhead};
  if (!options->overhead)
    worker.pace.overhead = options->command ? COMMAND_OVERHEAD : PROCESS_OVERHEAD;
  block_terminal_signals();
  prctl(PR_SET_NAME, "recorder"); // out of the way of `killall -9 sprof`, which ends it safely
  sprof_files_init(&worker.files, worker.recording);
  sprof_family_init(&worker.family, &worker.files, options->command ? getpid() : options->pid);
  worker.family.outsiders[0] = assignment->caller;
  worker.tracer.family = &worker.family;

  sprof_report_error(assignment->report, record(&worker));
  assignment->report->complete = true;
  let_go(&worker);

  sprof_tracer_deinit(&worker.tracer);
  sprof_family_deinit(&worker.family);
  sprof_files_deinit(&worker.files);
  sprof_recording_destroy(worker.recording);
}
