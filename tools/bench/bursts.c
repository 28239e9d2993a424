// Speed and accuracy of the run-ahead engine alone, on any command (docs/run-ahead.md).
#include <err.h>
#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <sys/time.h>
#include <time.h>

#include "../../gcc-tests/unit/tracee.h"
#include "collect/callgrind/callgrind.h"
#include "support/file.h"
#include "support/table.h"
#include "symbolize/coverage.h"

enum { BURSTS = 750, FIXED_LOAD_ADDRESS = 0x400000 };
enum weighting { BY_SIZE, BY_TIME, WEIGHTINGS };
enum measure { PAUSE, PER_BRANCH, ESTIMATE, MEASURES };

static struct tracee tracee;
static struct sprof_engine *engine;
static struct sprof_recording *recordings[WEIGHTINGS];
static SPROF_VECTOR(double) nanoseconds[MEASURES];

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
  snprintf(line, sizeof line, "/proc/%d/maps", tracee.pid);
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
  tracee_get_state(&tracee);
  double start = cpu_nanoseconds();
  const struct sprof_burst *burst =
      sprof_engine_run(engine, &tracee.state, (struct sprof_memory){tracee_read_page, &tracee});
  double ran = cpu_nanoseconds();
  uint64_t lengths[WEIGHTINGS] = {
      [BY_SIZE] = (engine->machine.work + PAGE_WORK * engine->machine.pages.count) / 10,
      [BY_TIME] = sprof_engine_nanoseconds(engine)};
  sprof_push(&nanoseconds[ESTIMATE], cpu_nanoseconds() - ran);
  sprof_push(&nanoseconds[PAUSE], ran - start);
  sprof_push(&nanoseconds[PER_BRANCH], (ran - start) / (double)(burst->runs.count + 1));
  sprof_foreach (run, &burst->runs)
    for (size_t i = 0; i < WEIGHTINGS && sprof_address_of(1, run->begin - bias); i++)
      sprof_recording_add(recordings[i], SPROF_RANGE, run->begin - bias, run->last - bias,
                          (uint64_t)(1e9 / fmax((double)lengths[i], 100)));
}

// Takes a burst at each tick of the kernel's clock that finds the command in user code.
static void run_once(const char *object, char **command) {
  tracee.pid = fork();
  if (!tracee.pid) {
    dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
    ptrace(PTRACE_TRACEME, 0, NULL, NULL);
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){{0, 1}, {0, 1}}, NULL);
    execvp(*command, command);
    err(1, "%s", *command);
  }
  int status = 1;
  uint64_t bias = UINT64_MAX;
  while (waitpid(tracee.pid, &status, 0) > 0 && WIFSTOPPED(status)) {
    int signal = WSTOPSIG(status);
    if (signal == SIGVTALRM && (bias != UINT64_MAX || (bias = bias_of(object)) != UINT64_MAX))
      take_burst(bias);
    ptrace(PTRACE_CONT, tracee.pid, NULL, signal == SIGVTALRM || signal == SIGTRAP ? 0 : signal);
  }
  if (status || bias == UINT64_MAX)
    errx(1, "%s failed, or was never seen with %s mapped", *command, object);
}

static double overlap(const struct sprof_recording *exact, const char *object,
                      const struct sprof_recording *sampled) {
  SPROF_AUTO SPROF_VECTOR(struct sprof_tally) ranges = {0};
  for (size_t i = 0; i < sprof_table_count(sampled->tallies[SPROF_RANGE]); i++)
    sprof_push(&ranges, *(struct sprof_tally *)sprof_table_value(sampled->tallies[SPROF_RANGE], i));
  struct sprof_coverage *coverage = sprof_coverage_create(ranges.items, ranges.count);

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
                        (double)sprof_coverage_count(coverage, sprof_address_offset(site->from))};
    total = (struct pair){total.exact + pair.exact, total.sampled + pair.sampled};
    sprof_push(&pairs, pair);
  }
  sprof_coverage_destroy(coverage);
  double sum = 0;
  sprof_foreach (pair, &pairs)
    sum += fmin(pair->exact / total.exact, pair->sampled / total.sampled);
  return 100 * sum;
}

static int compare_doubles(const void *a, const void *b) {
  return SPROF_ORDER(*(const double *)a, *(const double *)b);
}

static double median(enum measure measure) {
  sprof_sort(&nanoseconds[measure], compare_doubles);
  return nanoseconds[measure].items[nanoseconds[measure].count / 2];
}

int main(int argc, char **argv) {
  if (argc < 4)
    errx(2, "usage: bursts CALLGRIND-FILE PART-OF-OBJECT-PATH COMMAND...");
  struct sprof_recording *exact = sprof_recording_create(SPROF_SOURCE_EXACT);
  struct sprof_file file;
  require(sprof_file_init(&file, argv[1]));
  require(sprof_callgrind_parse(file.data, file.size, exact));
  require(sprof_engine_create(&engine));
  for (size_t i = 0; i < WEIGHTINGS; i++)
    recordings[i] = sprof_recording_create(SPROF_SOURCE_BURSTS);
  while (nanoseconds[PAUSE].count < BURSTS)
    run_once(argv[2], argv + 3);
  printf("| %s | %.0f%% | %.0f%% | %.0f us | %.0f ns | %.0f us |\n", argv[2],
         overlap(exact, argv[2], recordings[BY_SIZE]), overlap(exact, argv[2], recordings[BY_TIME]),
         median(PAUSE) / 1000, median(PER_BRANCH), median(ESTIMATE) / 1000);
}
