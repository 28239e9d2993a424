// The weights of bursts, on a simulated program that repeats stretches of code, each ended by a
// system call.
#include <math.h>
#include <sys/param.h>

#include "check.h"
#include "collect/emulate/weight.h"

enum { PERIOD = 1000000, SAMPLES = 100000, STEP = 50, MOST_STRETCHES = 16, MOST_STEPS = 400 };

struct program {
  unsigned stretches[MOST_STRETCHES]; // in nanoseconds, up to the first 0
  unsigned kernel;                    // nanoseconds in each call, where samples may fall too
  bool has_breakpoints;
};

static struct weights weights;
static double counts[MOST_STRETCHES][MOST_STEPS];
static unsigned bursts;

static void sample(const struct program *program, size_t stretch, unsigned begin, bool at_return,
                   uint64_t nanoseconds) {
  struct plan plan = sprof_weights_plan(&weights, nanoseconds, at_return ? stretch + 1 : 0);
  unsigned left = program->stretches[stretch] - begin;
  struct emulation emulation = {.end = left < plan.nanoseconds ? END_AT_CALL : END_OF_TIME,
                                .nanoseconds = MIN(left, plan.nanoseconds)};
  bursts++;
  for (unsigned step = 0; step < program->stretches[stretch] / STEP; step++)
    if (step * STEP + 1 >= begin && step * STEP + 1 < begin + emulation.nanoseconds)
      counts[stretch][step] += sprof_weight_of(plan, emulation);
  size_t next = program->stretches[stretch + 1] ? stretch + 1 : 0;
  if (emulation.end == END_AT_CALL &&
      sprof_weights_defer(&weights, plan, emulation.nanoseconds, next + 1) &&
      program->has_breakpoints)
    sample(program, next, 0, true, 0);
}

// The largest relative error in the count of any part of the code.
static double worst_error(struct program program) {
  memset(&weights, 0, sizeof weights);
  memset(counts, 0, sizeof counts);
  bursts = 0;
  uint64_t seed = 1, round = program.kernel + program.stretches[0];
  for (size_t i = 1; program.stretches[i]; i++)
    round += program.kernel + program.stretches[i];
  for (int i = 0; i < SAMPLES; i++) {
    unsigned moment = random_below(&seed, round);
    size_t stretch = 0;
    while (moment >= program.kernel + program.stretches[stretch])
      moment -= program.kernel + program.stretches[stretch++];
    bool in_kernel = moment < program.kernel;
    sample(&program, stretch, in_kernel ? 0 : moment - program.kernel, in_kernel, PERIOD);
  }
  double truth = (double)SAMPLES * PERIOD / (double)round, worst = 0;
  for (size_t i = 0; program.stretches[i]; i++)
    for (size_t step = 0; step < program.stretches[i] / STEP; step++)
      worst = fmax(worst, fabs(counts[i][step] / truth - 1));
  return worst;
}

static void breakpoints_make_counts_true_wherever_calls_lie(void) {
  CHECK(worst_error((struct program){{300}, 0, true}) < 0.1);
  CHECK(worst_error((struct program){{20000, 100, 2000}, 0, true}) < 0.1);
  CHECK(worst_error((struct program){{9000, 50, 50, 50, 50, 50, 50, 50, 50, 50, 50}, 0, true}) <
        0.1);
}

static void so_do_samples_that_fall_in_the_kernel(void) {
  static const unsigned stretches[] = {300, 2000, 10000}, calls[] = {300, 3000, 20000};
  for (int i = 0; i < 3; i++)
    for (int j = 0; j < 3; j++)
      CHECK(worst_error((struct program){{stretches[i], 100}, calls[j], false}) < 0.2);
}

static void a_loop_of_calls_takes_few_bursts(void) {
  CHECK(worst_error((struct program){{STEP}, 0, true}) < 0.1);
  CHECK(bursts < SAMPLES * 16);
}

static void kernel_time_is_not_the_programs(void) {
  memset(&weights, 0, sizeof weights);
  struct plan inside = sprof_weights_plan(&weights, PERIOD, 0);
  struct plan after = sprof_weights_plan(&weights, PERIOD, 1);
  CHECK(inside.weight * inside.nanoseconds > 0.99 * PERIOD);
  CHECK(after.weight > 0 && after.weight < inside.weight / 100);
  CHECK(!sprof_weights_defer(&weights, after, 100, 1));
}

static void a_burst_that_ends_early_stands_for_all_its_time(void) {
  struct plan plan = {10, 2000, 1, 0};
  CHECK(sprof_weight_of(plan, (struct emulation){.end = END_AT_OBSTACLE, .nanoseconds = 500}) ==
        40);
  CHECK(sprof_weight_of(plan, (struct emulation){.end = END_AT_OBSTACLE, .nanoseconds = 0}) < 100);
}

int main(void) {
  RUN(breakpoints_make_counts_true_wherever_calls_lie);
  RUN(so_do_samples_that_fall_in_the_kernel);
  RUN(a_loop_of_calls_takes_few_bursts);
  RUN(kernel_time_is_not_the_programs);
  RUN(a_burst_that_ends_early_stands_for_all_its_time);
}
