// sprof record: samples a program, and writes its profile.
#include "collect/live/record.h"

#include <libiberty/libiberty.h>
#include <limits.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "collect/callgrind/callgrind.h"
#include "command.h"
#include "export/export.h"
#include "profile/coverage.h"
#include "saver.h"
#include "symbolize/symbolize.h"

enum {
  OPTION_EXACT = 256,
  OPTION_OVERHEAD,
  OPTION_DURATION,
  OPTION_METHOD,
  OPTION_CGROUP,
  OPTION_ALL,
  OPTION_RAW,
  OPTION_EVERY,
  OPTION_KEEP
};

#define MAX_SECONDS 1e9

struct arguments {
  struct sprof_record_options record;
  bool exact, verbose;
  size_t keep;
};

static void check_arguments(const struct arguments *arguments, const struct argp_state *state) {
  const struct sprof_record_options *record = &arguments->record;
  if (!!record->command + !!record->pids.count + !!record->cgroups.count + record->all != 1)
    argp_error(state, "give either a command or -p PID, --cgroup PATH or --all");
  if (arguments->exact && (!record->command || record->method || record->overhead ||
                           record->seconds || record->is_raw || record->every))
    argp_error(state, "--exact counts a whole command, so no option but -o and -v goes with it");
  if (record->every && !record->output)
    argp_error(state, "--every writes to a folder; add -o FOLDER");
  if (arguments->keep && !record->every)
    argp_error(state, "--keep counts slices; add --every SECONDS");
}

static enum sprof_method parse_method(const struct argp_state *state, const char *text) {
  for (enum sprof_method method = 0; method < SPROF_METHODS; method++)
    if (!strcmp(text, sprof_method_name(method)))
      return method;
  argp_error(state, "--method takes auto, events, ptrace or timer, not '%s'", text);
  return SPROF_METHOD_AUTO;
}

static error_t parse_option(int key, char *value, struct argp_state *state) {
  struct arguments *arguments = state->input;
  struct sprof_record_options *record = &arguments->record;
  switch (key) {
  case 'o':
    record->output = value;
    return 0;
  case 'p':
    if (value[strspn(value, " 0123456789")]) // ps pads its numbers
      argp_error(state, "-p takes the number of one process, not '%s'", value);
    sprof_push(&record->pids, (pid_t)parse_number(state, "-p", value, 1, INT_MAX));
    return 0;
  case OPTION_CGROUP:
    sprof_push(&record->cgroups, value);
    return 0;
  case OPTION_ALL:
    record->all = true;
    return 0;
  case OPTION_RAW:
    record->is_raw = true;
    return 0;
  case OPTION_EVERY:
    record->every = parse_number(state, "--every", value, 0.1, MAX_SECONDS);
    return 0;
  case OPTION_KEEP:
    arguments->keep = (size_t)parse_number(state, "--keep", value, 1, INT_MAX);
    return 0;
  case 'v':
    arguments->verbose = true;
    return 0;
  case OPTION_EXACT:
    arguments->exact = true;
    return 0;
  case OPTION_METHOD:
    record->method = parse_method(state, value);
    return 0;
  case OPTION_OVERHEAD:
    record->overhead = parse_number(state, "--overhead", value, 0.01, 100) / 100;
    return 0;
  case OPTION_DURATION:
    record->seconds = parse_number(state, "--duration", value, 0.001, MAX_SECONDS);
    return 0;
  case ARGP_KEY_ARGS:
    record->command = state->argv + state->next;
    state->next = state->argc;
    return 0;
  case ARGP_KEY_END:
    check_arguments(arguments, state);
    return 0;
  default:
    return ARGP_ERR_UNKNOWN;
  }
}

static const struct argp parser = {
    .options =
        (const struct argp_option[]){
            {"output", 'o', "FILE", 0,
             "Write to FILE (default: profile.sprof, or with --raw profile.raw)", 0},
            {"pid", 'p', "PID", 0,
             "Record a process that is running, until it ends or Ctrl-C; may be repeated", 0},
            {"cgroup", OPTION_CGROUP, "PATH", 0,
             "Record all that is or comes to be in a cgroup; may be repeated", 0},
            {"all", OPTION_ALL, NULL, 0, "Record the whole machine", 0},
            {"raw", OPTION_RAW, NULL, 0,
             "Write address counts, for 'sprof convert' on a machine that has the debug files", 0},
            {"every", OPTION_EVERY, "SECONDS", 0,
             "Write a file for each slice of this time, into the folder that -o names", 0},
            {"keep", OPTION_KEEP, "N", 0, "Remove all but the newest N slices in that folder", 0},
            {"duration", OPTION_DURATION, "SECONDS", 0, "Stop recording after this time", 0},
            {"overhead", OPTION_OVERHEAD, "PERCENT", 0,
             "Slow the program by at most this much (default: 2; for a command 20, and "
             "more at first)",
             0},
            {"method", OPTION_METHOD, "METHOD", 0,
             "events (run ahead from perf samples, stopping nothing), ptrace (stop threads to run "
             "ahead), timer (plain samples), or auto (default)",
             0},
            {"exact", OPTION_EXACT, NULL, 0, "Count everything, slowly, under callgrind", 0},
            {"verbose", 'v', NULL, 0, "Say at the end what was recorded, and at what cost", 0},
            {0}},
    .parser = parse_option,
    .args_doc = "-- COMMAND [ARGUMENT...]\n-p PID...\n--cgroup PATH...\n--all",
    .doc = "Sample a program, with its threads, libraries and child processes, and write its "
           "profile.\vThe exit status is the command's, or 1 if it succeeded and no profile could "
           "be written."};

static double seconds(uint64_t nanoseconds) {
  return (double)nanoseconds / 1e9;
}

static pid_t job; // the recorder's second process may be in another group
static const struct saved *saved;

// The cursor is left at the start of the line, so that whatever comes next replaces it.
static void show_progress(const struct sprof_record_progress *progress) {
  pid_t foreground = tcgetpgrp(STDERR_FILENO);
  if (foreground > 0 && foreground != job)
    return; // in the background
  fprintf(stderr, "\033[Ksprof: recording, %.0f s, %ju samples%s\r", seconds(progress->elapsed),
          (uintmax_t)progress->samples, saved->coverage >= SPROF_AMPLE_COVERAGE ? " (enough)" : "");
}

// For a terminal that the command writes to.
static void show_milestone(const struct sprof_record_progress *progress) {
  static bool shown;
  if (!shown && saved->coverage >= SPROF_AMPLE_COVERAGE) {
    fprintf(stderr, "sprof: recording, %ju samples so far (enough)\n",
            (uintmax_t)progress->samples);
    shown = true;
  }
}

static void show_nothing(const struct sprof_record_progress *progress) {
  (void)progress;
}

static void erase_progress(void) {
  fputs("\033[K", stderr);
}

static void replace_progress(const char *message) {
  erase_progress();
  print_notice(message);
}

static void show_verdict(const char *output, const struct sprof_record_progress *progress,
                         double coverage) {
  SPROF_AUTO char *advice = coverage < SPROF_AMPLE_COVERAGE
                                ? advise_longer_recording(coverage, SPROF_AMPLE_COVERAGE)
                                : xstrdup("enough for a good profile");
  fprintf(stderr, "sprof: wrote %s from %ju samples in %.1f s, with a coverage of %.1f%%: %s\n",
          output, (uintmax_t)progress->samples, seconds(progress->elapsed),
          floor(10 * coverage) / 10, advice);
}

// Takes over the recorder's error.
static struct sprof_error *conclude_slices(const char *folder, const struct saved *outcome,
                                           struct sprof_error *error) {
  if (!error && outcome->failures)
    return sprof_error_create("%s: writing failed for %zu of %zu slices", folder, outcome->failures,
                              outcome->failures + outcome->slices);
  if (!error && !outcome->slices)
    return sprof_error_create("%s: no slice could be made into a profile", folder);
  return error;
}

static void show_cost(const struct sprof_record_progress *progress) {
  fprintf(stderr,
          "sprof: %ju branches; %.3f s of the recorder's CPU time; longest pause %.3f ms; method "
          "%s; %ju samples dropped as too old\n",
          (uintmax_t)progress->branches, seconds(progress->cost),
          1000 * seconds(progress->longest_pause), sprof_method_name(progress->method),
          (uintmax_t)progress->late);
}

static struct sprof_error *record_samples(struct arguments *arguments,
                                          struct sprof_record_result *result,
                                          struct sprof_backup *backup) {
  struct sprof_record_options *options = &arguments->record;
  job = getpgrp();
  bool terminal = isatty(STDERR_FILENO);
  bool live = terminal && !(options->command && isatty(STDOUT_FILENO));
  options->progress = live ? show_progress : terminal ? show_milestone : show_nothing;
  options->notice = live ? replace_progress : print_notice;
  struct saver saver;
  SPROF_TRY(saver_init(&saver, options));
  bool tells = terminal || arguments->verbose;
  saver.wants_coverage = tells && !options->is_raw && !options->every;
  saver.keep = arguments->keep;
  saved = saver.saved;
  options->save = saver_save;
  options->context = &saver;
  options->saves_interim = !sprof_output_is_stream(options->output);
  struct sprof_error *error = sprof_record(options, result);
  options->context = NULL;
  *backup = saved->backup;
  double coverage = saved->coverage;
  if (options->every)
    error = conclude_slices(options->output, saved, error);
  saver_deinit(&saver);
  if (live)
    erase_progress();
  if (!error && saver.wants_coverage)
    show_verdict(options->output, &result->progress, coverage);
  else if (!error && tells)
    fprintf(stderr, "sprof: wrote %s from %ju samples in %.1f s\n", options->output,
            (uintmax_t)result->progress.samples, seconds(result->progress.elapsed));
  if (arguments->verbose && result->progress.elapsed)
    show_cost(&result->progress);
  return error;
}

static struct sprof_error *record_exactly(const struct sprof_record_options *options, int *status,
                                          struct sprof_backup *backup) {
  SPROF_TRY(sprof_output_check(options->output, &sprof_profile_kind));
  struct sprof_recording *recording = sprof_recording_create(SPROF_SOURCE_EXACT);
  SPROF_AUTO_PROFILE struct sprof_profile *profile = NULL;
  uint64_t start = sprof_period_until_now(0).since;
  struct sprof_error *error = sprof_callgrind_record(options->command, recording, status);
  recording->period = sprof_period_until_now(start);
  if (!error)
    error = sprof_symbolize(recording, &(struct sprof_symbolize_options){.notice = print_notice},
                            &profile);
  sprof_recording_destroy(recording);
  SPROF_TRY(error);
  if (*status)
    SPROF_TRY(sprof_backup_take(backup, options->output, &sprof_profile_kind));
  return sprof_profile_write(profile, SPROF_FORMAT_NATIVE, options->output);
}

// Leaves no core file, which would replace the command's.
static int die_by(int number) {
  prctl(PR_SET_DUMPABLE, 0);
  signal(number, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, NULL);
  raise(number);
  return 128 + number; // the first process of a container cannot be killed so
}

// Some programs end by a signal or with a status other than 0 when all is well, so the new profile
// goes where it was asked for in any case.
static void settle_backup(const char *output, const struct sprof_backup *backup, int status,
                          bool recorded) {
  if (!sprof_backup_settle(backup, output, status || !recorded))
    return;
  SPROF_AUTO char *cause = WIFSIGNALED(status) ? sprof_asprintf("was ended by a signal (%s)",
                                                                strsignal(WTERMSIG(status)))
                           : status ? sprof_asprintf("ended with status %d", WEXITSTATUS(status))
                                    : xstrdup("was not recorded to its end");
  SPROF_AUTO char *notice =
      sprof_asprintf("the command %s, so the new %s may lack part of the work; the profile that it "
                     "replaced is kept as %s",
                     cause, output, backup->path);
  print_notice(notice);
}

static int run(int argc, char **argv) {
  struct arguments arguments = {0};
  if (argp_parse(&parser, argc, argv, ARGP_IN_ORDER, NULL, &arguments))
    return STATUS_USAGE;
  SPROF_AUTO char *output = xstrdup(arguments.record.output   ? arguments.record.output
                                    : arguments.record.is_raw ? "profile.raw"
                                                              : "profile.sprof");
  arguments.record.output = output;
  struct sprof_record_result result = {0};
  struct sprof_backup backup = {0};
  int own_status =
      conclude(arguments.exact ? record_exactly(&arguments.record, &result.status, &backup)
                               : record_samples(&arguments, &result, &backup));
  free(arguments.record.pids.items);
  free((void *)arguments.record.cgroups.items);
  settle_backup(output, &backup, result.status, own_status == STATUS_DONE);
  if (WIFSIGNALED(result.status))
    return die_by(WTERMSIG(result.status));
  return WEXITSTATUS(result.status) ? WEXITSTATUS(result.status) : own_status;
}

COMMAND("record", "Sample a program, and write its profile", run);
