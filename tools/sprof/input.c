#include "input.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "collect/callgrind/callgrind.h"
#include "command.h"
#include "format/format.h"
#include "support/file.h"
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

static void notice_after_progress(const char *message) {
  clear_progress();
  print_notice(message);
}

static struct sprof_error *read_perf(struct input *input, int fd, const uint8_t *magic,
                                     bool ignore_branch_stacks) {
  const struct sprof_perf_options options = {.ignore_branch_stacks = ignore_branch_stacks,
                                             .notice = notice_after_progress,
                                             .progress =
                                                 isatty(STDERR_FILENO) ? show_progress : NULL};
  input->is_perf = true;
  struct sprof_error *error = sprof_perf_read(fd, magic, &options, &input->perf, &input->recording);
  clear_progress();
  return error;
}

static struct sprof_error *unreadable(void) {
  return sprof_error_create("cannot read: %s; name a profile or a recording", strerror(errno));
}

static struct sprof_error *read_whole(struct input *input, int fd, const uint8_t *head,
                                      size_t size) {
  SPROF_CLEANUP(sprof_file_deinit) struct sprof_file file = {0};
  if (!sprof_file_init_rest(&file, fd, head, size))
    return unreadable();
  if (!sprof_callgrind_recognize(file.data, file.size))
    return sprof_profile_parse(file.data, file.size, &input->profile);
  input->recording = sprof_recording_create(SPROF_SOURCE_EXACT);
  return sprof_callgrind_parse(file.data, file.size, input->recording);
}

static struct sprof_error *read_any(struct input *input, int fd, bool ignore_branch_stacks) {
  uint8_t head[SPROF_PERF_MAGIC_SIZE];
  size_t size = 0;
  for (ssize_t got = 1; got && size < sizeof head; size += (size_t)got)
    if ((got = TEMP_FAILURE_RETRY(read(fd, head + size, sizeof head - size))) < 0)
      return unreadable();
  return sprof_perf_recognize(head, size) ? read_perf(input, fd, head, ignore_branch_stacks)
                                          : read_whole(input, fd, head, size);
}

struct sprof_error *input_init(struct input *input, const char *path, bool ignore_branch_stacks) {
  bool is_standard = !strcmp(path, "-");
  *input = (struct input){.name = is_standard ? "standard input" : path};
  int fd = is_standard ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
  if (fd < 0)
    return sprof_error_create("%s: %s; name a profile or a recording, or make one with 'sprof "
                              "record'",
                              input->name, strerror(errno));
  struct sprof_error *error = read_any(input, fd, ignore_branch_stacks);
  close(fd);
  return sprof_error_prefix(error, "%s", input->name);
}

void input_deinit(struct input *input) {
  sprof_profile_destroy(input->profile);
  sprof_recording_destroy(input->recording);
}

struct sprof_error *input_symbolize(struct input *input, const char *const *binaries,
                                    size_t count) {
  if (input->profile)
    return NULL;
  const struct sprof_symbolize_options options = {binaries, count, print_notice};
  return sprof_error_prefix(sprof_symbolize(input->recording, &options, &input->profile), "%s",
                            input->name);
}
