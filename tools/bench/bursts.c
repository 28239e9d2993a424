// Speed and accuracy of the run-ahead engine alone, on any command (docs/run-ahead.md).
#include <err.h>
#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "collect/callgrind/callgrind.h"
#include "collect/emulate/burst.h"
#include "support/file.h"
#include "support/table.h"
#include "symbolize/address_counts.h"

enum { BURSTS = 750, FIXED_LOAD_ADDRESS = 0x400000, SAMPLE_NANOSECONDS = 10000000 };
enum measure { PAUSE, BRANCHES, MEASURES };

static pid_t child;
static struct sprof_engine *engine;
static struct sprof_recording *sampled;
static SPROF_VECTOR(double) measures[MEASURES];

static void require(struct sprof_error *error) {
  if (error)
    errx(1, "%s", error->message);
}

static double cpu_nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return 1e9 * (double)now.tv_sec + (double)now.tv_nsec;
}

// What the loader added to the object's ELF addresses; UINT64_MAX if it is not mapped.
static uint64_t bias_of(const char *object) {
  char line[PATH_MAX];
  snprintf(line, sizeof line, "/proc/%d/maps", child);
  FILE *maps = fopen(line, "r");
  uint64_t start = UINT64_MAX;
  while (maps && start == UINT64_MAX && fgets(line, sizeof line, maps))
    if (strstr(line, object))
      start = strtoull(line, NULL, 16);
  if (maps)
    fclose(maps);
  return start == FIXED_LOAD_ADDRESS ? 0 : start;
}

static void take_burst(uint64_t bias) {
  struct sprof_registers registers;
  if (!sprof_registers_from_stop(child, &registers))
    return;
  double start = cpu_nanoseconds();
  const struct sprof_burst *burst = sprof_engine_run(
      engine, &(struct sprof_sample){child, child, 0, &registers, SAMPLE_NANOSECONDS, false});
  sprof_push(&measures[PAUSE], cpu_nanoseconds() - start);
  sprof_push(&measures[BRANCHES], (double)burst->runs.count);
  sprof_foreach (run, &burst->runs)
    if (sprof_address_of(1, run->begin - bias))
      sprof_recording_add(sampled, SPROF_RANGE, run->begin - bias, run->last - bias,
                          (uint64_t)burst->weight);
}

// Takes a burst at each tick of the kernel's clock that finds the command in user code.
static void run_once(const char *object, char **command) {
  child = fork();
  if (!child) {
    dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
    ptrace(PTRACE_TRACEME, 0, NULL, NULL);
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){{0, 1}, {0, 1}}, NULL);
    execvp(*command, command);
    err(1, "%s", *command);
  }
  int status = 1;
  uint64_t bias = UINT64_MAX;
  while (waitpid(child, &status, 0) > 0 && WIFSTOPPED(status)) {
    int signal = WSTOPSIG(status);
    if (signal == SIGVTALRM && (bias != UINT64_MAX || (bias = bias_of(object)) != UINT64_MAX))
      take_burst(bias);
    ptrace(PTRACE_CONT, child, NULL, signal == SIGVTALRM || signal == SIGTRAP ? 0 : signal);
  }
  if (status || bias == UINT64_MAX)
    errx(1, "%s failed, or was never seen with %s mapped", *command, object);
}

static double overlap(const struct sprof_recording *exact, const char *object) {
  SPROF_AUTO SPROF_VECTOR(struct sprof_tally) ranges = {0};
  for (size_t i = 0; i < sprof_table_count(sampled->tallies[SPROF_RANGE]); i++)
    sprof_push(&ranges, *(struct sprof_tally *)sprof_table_value(sampled->tallies[SPROF_RANGE], i));
  struct sprof_address_counts *counted = sprof_address_counts_create(ranges.items, ranges.count);

  struct pair {
    double exact, sampled;
  } total = {0};
  SPROF_AUTO SPROF_VECTOR(struct pair) pairs = {0};
  for (size_t i = 0; i < sprof_table_count(exact->tallies[SPROF_RANGE]); i++) {
    const struct sprof_tally *site = sprof_table_value(exact->tallies[SPROF_RANGE], i);
    const char *path = exact->objects.items[sprof_address_object(site->from)].path;
    if (!path || !strstr(path, object))
      continue;
    struct pair pair = {(double)site->count,
                        (double)sprof_address_count(counted, sprof_address_offset(site->from))};
    total = (struct pair){total.exact + pair.exact, total.sampled + pair.sampled};
    sprof_push(&pairs, pair);
  }
  sprof_address_counts_destroy(counted);
  double sum = 0;
  sprof_foreach (pair, &pairs)
    sum += fmin(pair->exact / total.exact, pair->sampled / total.sampled);
  return 100 * sum;
}

static int compare_doubles(const void *a, const void *b) {
  return SPROF_ORDER(*(const double *)a, *(const double *)b);
}

static double median(enum measure measure) {
  sprof_sort(&measures[measure], compare_doubles);
  return measures[measure].items[measures[measure].count / 2];
}

int main(int argc, char **argv) {
  if (argc < 4)
    errx(2, "usage: bursts CALLGRIND-FILE PART-OF-OBJECT-PATH COMMAND...");
  struct sprof_recording *exact = sprof_recording_create(SPROF_SOURCE_EXACT);
  struct sprof_file file;
  require(sprof_file_init(&file, argv[1]));
  require(sprof_callgrind_parse(file.data, file.size, exact));
  require(sprof_engine_create(SPROF_USUAL_CODE_CACHE, &engine));
  sampled = sprof_recording_create(SPROF_SOURCE_BURSTS);
  while (measures[PAUSE].count < BURSTS)
    run_once(argv[2], argv + 3);
  printf("| %s | %.0f%% | %.0f us | %.0f |\n", argv[2], overlap(exact, argv[2]),
         median(PAUSE) / 1000, median(BRANCHES));
}
