// The recorder's arithmetic, on simulated programs, and its picture of an address space.
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "check.h"
#include "collect/live/duty.h"
#include "collect/live/maps.h"
#include "collect/live/system.h"

enum { BURST_COST = 200000, TIMER_COST = 3000, SECONDS = 60 };

// Rates are for each second of CPU time.
struct program {
  double load, switch_rate, fork_rate;
  double kernel_share; // of its CPU time
};

struct outcome {
  double overhead; // of the time in which any thread runs
  double counted;  // the time that samples stand for, as a share of the CPU time
  double duty;
  double samples, mean_period;
};

// The true costs are those of the duty cycle's model, but it has to learn that of a burst.
static struct outcome simulate(struct program program, double overhead) {
  struct sprof_pace pace = {.overhead = overhead};
  struct sprof_duty duty;
  sprof_duty_init(&duty, TIMER_COST, 2, BURST_COST / 2);
  struct sprof_activity activity = {0};
  struct outcome sums = {0};
  double time = 0, cpu_time = 0, cost = 0;
  while (time < SECONDS * (double)SECOND) {
    uint64_t period = sprof_duty_advance(&duty, &pace, &activity);
    if (period != duty.period) {
      sprof_duty_set_period(&duty, &pace, period);
      duty.attach_cost = 300 * MICROSECOND;
    }
    activity = (struct sprof_activity){.wall_time = (double)sprof_duty_wait(&duty, &pace)};
    time += activity.wall_time;
    if (!period) {
      cpu_time += activity.wall_time * program.load;
      continue;
    }
    double per_switch = 1000 + 2.0 * TIMER_COST * fmin(1, 2e6 / (double)period);
    double per_period =
        BURST_COST + program.kernel_share * ((double)sprof_duty_interrupt_cost(&duty) - BURST_COST);
    double slowing = per_period / (double)period +
                     (program.switch_rate * per_switch + program.fork_rate * 4000) / SECOND;
    activity.cpu_time = activity.wall_time * program.load / (1 + slowing * fmin(program.load, 1));
    activity.samples = (1 - program.kernel_share) * activity.cpu_time / (double)period;
    activity.sample_cost = activity.samples * BURST_COST;
    activity.switches = activity.cpu_time * program.switch_rate / SECOND;
    activity.forks = activity.cpu_time * program.fork_rate / SECOND;
    pace.samples = (uint64_t)sums.samples;
    cpu_time += activity.cpu_time;
    cost += activity.cpu_time * slowing;
    sums.counted += activity.cpu_time * duty.scale;
    sums.duty += activity.wall_time;
    sums.samples += activity.samples;
    sums.mean_period += activity.cpu_time;
  }
  return (struct outcome){cost / (cpu_time / fmax(program.load, 1)), sums.counted / cpu_time,
                          sums.duty / time, sums.samples, sums.mean_period / sums.samples};
}

static void the_overhead_is_spent_and_not_exceeded(void) {
  static const struct program programs[] = {
      {1, 10, 0, 0}, {0.5, 100, 0, 0},  {1, 30000, 0, 0}, {0.5, 8000, 0, 0}, {1, 2000, 500, 0},
      {8, 10, 0, 0}, {16, 30000, 0, 0}, {1, 10, 0, 0.8},  {1, 30000, 0, 0.6}};
  static const double overheads[] = {0.002, 0.02, 0.2};
  for (size_t i = 0; i < sizeof programs / sizeof *programs; i++) {
    for (size_t j = 0; j < sizeof overheads / sizeof *overheads; j++) {
      struct outcome outcome = simulate(programs[i], overheads[j]);
      double share = outcome.overhead / overheads[j];
      if (!CHECK(share > 0.8 && share < 1.1) || !CHECK(fabs(outcome.counted - 1) < 0.3))
        printf("program %zu at %g: spent %.2f, counted %.2f\n", i, overheads[j], share,
               outcome.counted);
    }
  }
}

static void a_computing_program_is_sampled_evenly(void) {
  struct outcome outcome = simulate((struct program){1, 10, 0, 0}, 0.02);
  CHECK(outcome.duty > 0.97);
  CHECK(fabs(outcome.mean_period / (BURST_COST / 0.02) - 1) < 0.1);
}

// Events that stayed attached would use up the overhead without a single sample.
static void a_server_is_sampled_in_windows(void) {
  struct outcome outcome = simulate((struct program){1, 30000, 0, 0}, 0.02);
  CHECK(outcome.duty < 0.1);
  CHECK(outcome.samples * BURST_COST > 0.6 * 0.02 * SECONDS * SECOND);
}

static void short_processes_outlive_the_period(void) {
  CHECK(simulate((struct program){1, 400, 200, 0}, 0.02).mean_period < SECOND / 200.0 / 4);
}

static void runs_of_one_program_are_sampled_near_their_start(void) {
  struct sprof_pace pace = {.overhead = 0.02};
  struct sprof_duty duty;
  sprof_duty_init(&duty, TIMER_COST, 2, BURST_COST);
  sprof_duty_set_period(&duty, &pace, 30 * MILLISECOND);
  CHECK_EQUAL(sprof_duty_parts(&duty), 1);
  sprof_duty_advance(&duty, &pace,
                     &(struct sprof_activity){SECOND, SECOND, 30, 30 * BURST_COST, 0, 2, false});
  CHECK(duty.period / sprof_duty_parts(&duty) < 10 * MILLISECOND);
}

static void a_server_earns_little_while_it_rests(void) {
  struct sprof_pace pace = {.overhead = 0.02};
  struct sprof_duty duty;
  sprof_duty_init(&duty, TIMER_COST, 2, BURST_COST);
  sprof_duty_advance(&duty, &pace,
                     &(struct sprof_activity){.wall_time = 100 * MILLISECOND, .polled_all = true});
  CHECK(pace.credit < 0.2 * 0.02 * 100 * MILLISECOND);
}

static void a_script_earns_while_its_unknown_children_run(void) {
  struct sprof_pace pace = {.overhead = 0.02};
  struct sprof_duty duty;
  sprof_duty_init(&duty, TIMER_COST, 2, BURST_COST);
  sprof_duty_set_period(&duty, &pace, 30 * MILLISECOND);
  sprof_duty_advance(&duty, &pace,
                     &(struct sprof_activity){SECOND, SECOND, 30, 30 * BURST_COST, 0, 1, false});
  sprof_duty_advance(&duty, &pace,
                     &(struct sprof_activity){SECOND, SECOND, 30, 30 * BURST_COST, 0, 0, false});
  sprof_duty_set_period(&duty, &pace, 0);
  pace.credit = 0;
  sprof_duty_advance(&duty, &pace,
                     &(struct sprof_activity){.wall_time = 100 * MILLISECOND, .polled_all = true});
  CHECK(pace.credit > 0.9 * 0.02 * 100 * MILLISECOND);
}

// Each look costs too, and would only add to the debt.
static void the_first_samples_loan_needs_no_watching(void) {
  struct sprof_pace pace = {.overhead = 0.02, .credit = -50.0 * MILLISECOND};
  struct sprof_duty duty;
  sprof_duty_init(&duty, TIMER_COST, 2, 3 * BURST_COST);
  sprof_duty_set_period(&duty, &pace, 20 * MILLISECOND);
  CHECK(sprof_duty_wait(&duty, &pace) >= duty.period);
}

static void an_eager_pace_settles(void) {
  struct sprof_pace pace = {.overhead = 0.1, .is_eager = true};
  sprof_pace_spend(&pace, SECOND);
  CHECK(sprof_pace_share(&pace) == 1 && !pace.credit);
  pace.samples = 1000;
  CHECK(sprof_pace_share(&pace) == 0.1);
}

static void a_deferred_cost_leaves_half_for_sampling(void) {
  struct sprof_pace pace = {.overhead = 0.5, .deferred = 1500};
  sprof_pace_earn(&pace, 4000, 9000);
  CHECK(pace.credit == 1000 && pace.deferred == 500);
  sprof_pace_earn(&pace, 9000, 4000);
  CHECK(pace.credit == 2500 && !pace.deferred);
}

static void each_page_shows_the_last_mapping(void) {
  enum { PAGES = 40, PAGE = 4096 };
  struct sprof_files files;
  sprof_files_init(&files);
  struct sprof_maps maps = {.files = &files};
  uint64_t seed = 1, inodes[PAGES] = {0}, offsets[PAGES];
  for (uint64_t inode = 1; inode < 500; inode++) {
    uint64_t first = random_below(&seed, PAGES), offset = random_below(&seed, 100) * PAGE;
    uint64_t end = first + 1 + random_below(&seed, MIN(PAGES - first, 9));
    uint64_t version = maps.code_version;
    sprof_maps_insert(&maps, (struct sprof_vma){.start = first * PAGE,
                                                .end = end * PAGE,
                                                .offset = offset,
                                                .inode = inode,
                                                .path = "/library"});
    CHECK(maps.code_version != version);
    for (uint64_t page = first; page < end; page++) {
      inodes[page] = inode;
      offsets[page] = offset + (page - first) * PAGE;
    }
    for (uint64_t page = 0; page < PAGES; page++) {
      const struct sprof_vma *vma = sprof_vma_search(maps.vmas.items, maps.vmas.count, page * PAGE);
      if (CHECK_EQUAL(vma ? vma->inode : 0, inodes[page]) && vma)
        CHECK_EQUAL(page * PAGE - vma->start + vma->offset, offsets[page]);
    }
  }
  // Generated code leaves the code of files as it was.
  uint64_t version = maps.code_version, beyond = (uint64_t)PAGES * PAGE;
  sprof_maps_insert(&maps,
                    (struct sprof_vma){.start = beyond, .end = 2 * beyond, .path = "//anon"});
  CHECK_EQUAL(maps.code_version, version);
  sprof_maps_deinit(&maps);
  sprof_files_deinit(&files);
}

static void a_line_of_maps_is_taken_apart(void) {
  char line[] = "7f00a000-7f00c000 r-xp 00003000 103:02 917  /my files/lib a.so (deleted)";
  struct sprof_vma vma;
  CHECK(sprof_vma_parse(line, &vma));
  CHECK(vma.start == 0x7f00a000 && vma.end == 0x7f00c000 && vma.offset == 0x3000);
  CHECK(vma.inode == 917 && !strcmp(vma.path, "/my files/lib a.so (deleted)"));
  CHECK(!sprof_vma_parse((char[]){"1000-2000 rw-p 00000000 00:00 0 "}, &vma) && !*vma.path);
}

int main(void) {
  RUN(the_overhead_is_spent_and_not_exceeded);
  RUN(a_computing_program_is_sampled_evenly);
  RUN(a_server_is_sampled_in_windows);
  RUN(short_processes_outlive_the_period);
  RUN(runs_of_one_program_are_sampled_near_their_start);
  RUN(a_server_earns_little_while_it_rests);
  RUN(a_script_earns_while_its_unknown_children_run);
  RUN(the_first_samples_loan_needs_no_watching);
  RUN(an_eager_pace_settles);
  RUN(a_deferred_cost_leaves_half_for_sampling);
  RUN(each_page_shows_the_last_mapping);
  RUN(a_line_of_maps_is_taken_apart);
}
