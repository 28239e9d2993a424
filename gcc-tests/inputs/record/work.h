// Work for the recorder to find. It is measured in CPU time, so a loaded machine does not cut it
// short.
#ifndef WORK_H
#define WORK_H

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>

#define REQUIRE(condition)                                                                         \
  ((condition) ? (void)0                                                                           \
               : (fprintf(stderr, "%s:%d: not true: %s (errno: %s)\n", __FILE__, __LINE__,         \
                          #condition, strerror(errno)),                                            \
                  exit(99)))

static inline double cpu_seconds(void) {
  struct timespec time;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

// Takes a nanosecond or two a step.
__attribute__((always_inline)) static inline void churn(unsigned steps) {
  for (unsigned state = steps; steps; steps--) {
    state = state * 69069 + 1;
    __asm__ volatile("" : "+r"(state));
  }
}

// Defines a function that is busy for a time.
#define WORK(name)                                                                                 \
  __attribute__((noinline, no_icf)) void name(double seconds) {                                    \
    for (double end = cpu_seconds() + seconds; cpu_seconds() < end;)                               \
      churn(100000);                                                                               \
  }

static inline void await_success(pid_t child) {
  int status;
  REQUIRE(child > 0 && waitpid(child, &status, __WALL) == child && !status);
}

struct scenario {
  const char *name;
  void (*run)(char **arguments);
};

// Runs the scenario that the first argument names. The list ends with zeros.
static inline int run_scenario(const struct scenario *scenario, char **argv) {
  REQUIRE(argv[1]);
  while (scenario->name && strcmp(scenario->name, argv[1]) != 0)
    scenario++;
  REQUIRE(scenario->name);
  scenario->run(argv + 2);
  return 0;
}

#endif
