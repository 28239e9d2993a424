#include "input.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "collect/callgrind/callgrind.h"
#include "collect/perf/script.h"
#include "collect/pprof/pprof.h"
#include "collect/ranges.h"
#include "collect/raw/raw.h"
#include "command.h"
#include "format/pprof/pprof.h"
#include "support/file.h"
#include "support/parallel.h"
#include "symbolize/symbolize.h"

enum { MEGABYTE = 1000 * 1000, UPDATES_PER_SECOND = 5, QUIET_MEGABYTES = 32 };

static bool progress_is_shown;

static void show_progress(uint64_t done, uint64_t size) {
  static uint64_t latest_tick;
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  uint64_t tick = (uint64_t)now.tv_sec * UPDATES_PER_SECOND +
                  (uint64_t)now.tv_nsec * UPDATES_PER_SECOND / 1000000000;
  if (done / MEGABYTE < QUIET_MEGABYTES || tick == latest_tick)
    return;
  latest_tick = tick;
  progress_is_shown = true;
  fprintf(stderr, "\rsprof: read %" PRIu64 " MB", done / MEGABYTE);
  if (size)
    fprintf(stderr, " of %" PRIu64 " (%" PRIu64 "%%)", size / MEGABYTE, 100 * done / size);
}

static void clear_progress(void) {
  if (progress_is_shown)
    fputs("\r\033[K", stderr);
  progress_is_shown = false;
}

static _Thread_local const char *speaker; // the input at hand, if there are many

static void notice_of_input(const char *message) {
  clear_progress();
  SPROF_AUTO char *named = speaker ? sprof_asprintf("%s: %s", speaker, message) : NULL;
  print_notice(named ? named : message);
}

static struct sprof_perf_options perf_options(const struct input_options *options) {
  bool shows_progress = !options->is_one_of_many && isatty(STDERR_FILENO);
  return (struct sprof_perf_options){.ignore_branch_stacks = options->ignore_branch_stacks,
                                     .event = options->event,
                                     .notice = notice_of_input,
                                     .progress = shows_progress ? show_progress : NULL};
}

static struct sprof_error *read_perf(struct input *input, int fd, const uint8_t *magic,
                                     const struct input_options *options) {
  const struct sprof_perf_options perf = perf_options(options);
  input->is_perf = true;
  struct sprof_error *error = sprof_perf_read(fd, magic, &perf, &input->perf, &input->recording);
  if (perf.progress)
    clear_progress();
  return error;
}

static struct sprof_error *unreadable(void) {
  return sprof_error_create("cannot read: %s; name a profile or a recording", strerror(errno));
}

static struct sprof_recording *start_recording(struct input *input, enum sprof_source source) {
  return input->recording = sprof_recording_create(source);
}

enum kind {
  KIND_PROFILE,
  KIND_RAW,
  KIND_GPERFTOOLS,
  KIND_CALLGRIND,
  KIND_PPROF,
  KIND_RANGES,
  KIND_SCRIPT
};

// Formats with a signature come first: much other text could pass for a line of perf's.
static enum kind kind_of(const void *data, size_t size) {
  return !size || sprof_profile_kind.recognize(data, size) ? KIND_PROFILE
         : sprof_raw_recognize(data, size)                 ? KIND_RAW
         : sprof_gperftools_recognize(data, size)          ? KIND_GPERFTOOLS
         : sprof_callgrind_recognize(data, size)           ? KIND_CALLGRIND
         : sprof_is_pprof(data, size)                      ? KIND_PPROF
         : sprof_ranges_recognize(data, size)              ? KIND_RANGES
         : sprof_script_recognize(data, size)              ? KIND_SCRIPT
                                                           : KIND_PROFILE;
}

static struct sprof_error *parse(struct input *input, const void *data, size_t size,
                                 const struct input_options *options, struct sprof_sum *sum) {
  enum kind kind = kind_of(data, size);
  if (options->event && kind != KIND_PPROF && kind != KIND_SCRIPT)
    return sprof_error_create("is not from perf or pprof, so --event has nothing to choose from; "
                              "leave it out");
  const struct sprof_perf_options perf = perf_options(options);
  switch (kind) {
  case KIND_RAW:
    return sprof_raw_read(data, size, sum);
  case KIND_GPERFTOOLS:
    return sprof_gperftools_parse(data, size, start_recording(input, SPROF_SOURCE_TIME));
  case KIND_CALLGRIND:
    return sprof_callgrind_parse(data, size, start_recording(input, SPROF_SOURCE_EXACT));
  case KIND_PPROF:
    return sprof_pprof_parse(data, size, options->event, &input->recording, &input->profile);
  case KIND_RANGES:
    if (options->binary_count != 1)
      return sprof_error_create("is AutoFDO's text of ranges, which names no file; give 'sprof "
                                "convert' the one that was sampled, with --binary");
    return sprof_ranges_parse(data, size, options->binaries[0], options->ignore_branch_stacks,
                              start_recording(input, SPROF_SOURCE_TIME));
  case KIND_SCRIPT:
    return sprof_script_parse(data, size, &perf, options->binaries, options->binary_count,
                              start_recording(input, SPROF_SOURCE_TIME));
  default:
    return sprof_profile_parse(data, size, &input->profile);
  }
}

static struct sprof_error *read_any(struct input *input, int fd,
                                    const struct input_options *options, struct sprof_sum *sum) {
  uint8_t head[SPROF_PERF_MAGIC_SIZE];
  size_t size = 0;
  for (ssize_t got = 1; got && size < sizeof head; size += (size_t)got)
    if ((got = TEMP_FAILURE_RETRY(read(fd, head + size, sizeof head - size))) < 0)
      return unreadable();
  if (sprof_perf_recognize(head, size))
    return read_perf(input, fd, head, options);
  SPROF_CLEANUP(sprof_file_deinit) struct sprof_file file = {0};
  if (!sprof_file_init_rest(&file, fd, head, size))
    return unreadable();
  return parse(input, file.data, file.size, options, sum);
}

const char *input_name(const char *path) {
  return strcmp(path, "-") != 0 ? path : "standard input";
}

struct sprof_error *input_init(struct input *input, const char *path,
                               const struct input_options *options, struct sprof_sum *sum) {
  *input = (struct input){0};
  const char *name = input_name(path);
  speaker = options->is_one_of_many ? name : NULL;
  int fd = name != path ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
  if (fd < 0)
    return sprof_error_create("%s: %s; name a profile or a recording, or make one with 'sprof "
                              "record'",
                              name, strerror(errno));
  struct sprof_error *error = read_any(input, fd, options, sum);
  close(fd);
  return sprof_error_prefix(error, "%s", name);
}

void input_deinit(struct input *input) {
  sprof_profile_destroy(input->profile);
  sprof_recording_destroy(input->recording);
}

void absorb_profile(struct sprof_profile **sum, struct sprof_profile *term) {
  if (!*sum) {
    *sum = term;
    return;
  }
  sprof_profile_add(*sum, term, SPROF_ONE);
  sprof_profile_destroy(term);
}

struct sprof_error *symbolize_into(const struct sprof_recording *recording,
                                   const struct input_options *options,
                                   struct sprof_profile **profile) {
  const struct sprof_symbolize_options symbolizing = {options->binaries, options->binary_count,
                                                      print_notice, sprof_count_cpus()};
  struct sprof_profile *term;
  SPROF_TRY(sprof_symbolize(recording, &symbolizing, &term));
  absorb_profile(profile, term);
  return NULL;
}

// A few slices of plain samples among many of bursts may well have nothing of the program.
struct sprof_error *symbolize_sum_into(const struct sprof_sum *sum,
                                       const struct input_options *options,
                                       struct sprof_profile **profile) {
  struct sprof_error *failure = NULL;
  for (int i = 0; i < SPROF_RECORDED_SOURCES; i++) {
    const struct sprof_recording *recording = sum->parts[i].recording;
    struct sprof_error *error = recording ? symbolize_into(recording, options, profile) : NULL;
    if (error && failure)
      conclude(failure);
    failure = error ? error : failure;
  }
  if (!*profile)
    return failure;
  conclude(sprof_error_prefix(failure, "some recordings were left out"));
  return NULL;
}
