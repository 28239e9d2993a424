#include "saves.h"

#include <stdio.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

#define SHORTEST_PTRACE_RUN (20 * MILLISECOND)
#define SAVE_PERIOD (60 * SECOND)

enum { MOST_SLICE_ENTRIES = 120000 }; // about 12 MB

void sprof_keep_error(const struct worker *worker, struct sprof_error *error) {
  struct sprof_worker_result *result = worker->setup->result;
  if (error && !*result->error)
    snprintf(result->error, sizeof result->error, "%s", error->message);
  sprof_error_destroy(error);
}

_Noreturn static void save(struct worker *worker) {
  const struct sprof_record_options *options = worker->options;
  struct sprof_worker_result *result = worker->setup->result;
  if (worker->recorder.state && worker->recorder.disown)
    worker->recorder.disown(worker->recorder.state);
  if (worker->occasion == SPROF_SAVE_INTERIM) {
    setpriority(PRIO_PROCESS, 0, PRIO_MAX);
    sigset_t cancel;
    sigemptyset(&cancel);
    sigaddset(&cancel, SPROF_CANCEL_SIGNAL);
    signal(SPROF_CANCEL_SIGNAL, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &cancel, NULL);
  }
  sprof_aggregator_settle(worker->aggregator, worker->recording);
  worker->recording->period = sprof_period_until_now(worker->recording->period.since);
  sprof_files_lend(&worker->recorder.files, worker->recording);
  struct sprof_error *error = options->save(options->context, worker->recording, worker->occasion);
  if (worker->occasion == SPROF_SAVE_LAST) {
    sprof_keep_error(worker, error);
  } else if (error && worker->occasion == SPROF_SAVE_SLICE) {
    options->notice(sprof_error_prefix(error, "a slice is lost")->message);
  } else if (error && !options->command && !result->has_warned) {
    // Better known now than after hours. A command may yet come to code that can be mapped.
    result->has_warned = true;
    options->notice(sprof_error_prefix(error, "nothing is saved so far")->message);
  }
  _exit(0);
}

void sprof_start_recording(struct worker *worker) {
  sprof_recording_destroy(worker->recording);
  worker->recording = sprof_recording_create(SPROF_SOURCE_BURSTS);
  worker->recording->period = sprof_period_until_now(0);
}

bool sprof_start_saving(struct worker *worker, enum sprof_save occasion) {
  struct sprof_recorder *recorder = &worker->recorder;
  worker->occasion = occasion;
  pthread_mutex_lock(&recorder->lock);
  pid_t pid = fork();
  if (!pid)
    save(worker);
  worker->saver = recorder->family.outsiders[1] = MAX(pid, 0);
  worker->saver_time = 0;
  if (pid > 0 && (occasion == SPROF_SAVE_PART || occasion == SPROF_SAVE_SLICE)) {
    sprof_family_restart_files(&recorder->family);
    sprof_start_recording(worker);
  }
  pthread_mutex_unlock(&recorder->lock);
  return pid > 0;
}

void sprof_cancel_interim_save(const struct worker *worker) {
  if (worker->saver && worker->occasion == SPROF_SAVE_INTERIM)
    kill(worker->saver, SPROF_CANCEL_SIGNAL);
}

// The method `ptrace` gets at most one sample for each timer tick, so a run that is long enough for
// the others must not fail for it.
bool sprof_has_enough_to_save(const struct sprof_record_progress *progress) {
  return progress->samples >= LEAST_SAMPLES ||
         (progress->method == SPROF_METHOD_PTRACE && progress->samples &&
          progress->elapsed >= SHORTEST_PTRACE_RUN);
}

void sprof_mention_losses(struct worker *worker) {
  enum { LEAST_REFUSED_PERCENT = 10 };
  const struct sprof_record_progress *progress = worker->progress;
  if (worker->has_mentioned_losses)
    return;
  bool is_plain = sprof_aggregator_is_plain(worker->aggregator);
  uint64_t all = progress->samples + (is_plain ? 0 : progress->late) + progress->refused;
  if (progress->refused >= LEAST_SAMPLES &&
      100 * progress->refused >= LEAST_REFUSED_PERCENT * all) {
    SPROF_AUTO char *message =
        sprof_asprintf("%ju%% of the samples could not be taken, because a process %shad other "
                       "privileges or was a 32-bit program; its code is missing",
                       (uintmax_t)(100 * progress->refused / all),
                       progress->method == SPROF_METHOD_PTRACE ? "was under a debugger, " : "");
    worker->options->notice(message);
    worker->has_mentioned_losses = true;
  }
  if (is_plain && progress->late >= LEAST_SAMPLES) {
    worker->has_mentioned_losses = true;
    worker->options->notice(
        "most samples were too old to trust for running ahead, so the profile has plain ones and "
        "is rougher. The recorder must be able to hold the program on its processor: let it run on "
        "the same processors, with CAP_SYS_NICE, and pin a real-time program");
  }
}

static void end_slice(struct worker *worker, uint64_t now) {
  uint64_t length = (uint64_t)(worker->options->every * SECOND);
  worker->next_save = now + length - (now - worker->start) % length;
  sprof_mention_losses(worker);
  if (worker->recording->samples) {
    if (sprof_start_saving(worker, SPROF_SAVE_SLICE))
      sprof_aggregator_restart(worker->aggregator);
    return;
  }
  pthread_mutex_lock(&worker->recorder.lock);
  sprof_family_restart_files(&worker->recorder.family);
  pthread_mutex_unlock(&worker->recorder.lock);
  sprof_start_recording(worker);
  sprof_aggregator_restart(worker->aggregator);
}

void sprof_save_if_due(struct worker *worker, uint64_t now, bool is_full) {
  if (worker->options->every) {
    is_full |= sprof_recording_entries(worker->recording) > MOST_SLICE_ENTRIES;
    if ((is_full || now >= worker->next_save) && !worker->saver)
      end_slice(worker, now);
  } else if (is_full && worker->saver) {
    sprof_cancel_interim_save(worker);
  } else if (is_full) {
    sprof_start_saving(worker, SPROF_SAVE_PART);
  } else if (now >= worker->next_save && !worker->saver && worker->options->saves_interim &&
             sprof_has_enough_to_save(worker->progress)) {
    worker->next_save = now + MIN(2 * worker->progress->elapsed, SAVE_PERIOD);
    sprof_start_saving(worker, SPROF_SAVE_INTERIM);
  }
}
