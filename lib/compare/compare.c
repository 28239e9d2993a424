#include "compare.h"

#include <math.h>
#include <sched.h>
#include <stdlib.h>

#include "collect/live/system.h"
#include "trial.h"

const char *const sprof_timing_words[SPROF_TIMINGS] = {"auto", "apart", "together"};

static void note_output(struct sprof_contender *contender, const struct sprof_trial *run,
                        bool is_first) {
  if (is_first)
    contender->output = run->output;
  contender->output_varies |= run->output != contender->output;
}

// These runs also warm the caches. A cold one may wait for the disk, so it gets another chance.
static struct sprof_error *choose_timing(struct sprof_comparison *comparison) {
  enum { CHANCES = 2 };
  bool all_compute = true;
  sprof_foreach (contender, &comparison->contenders) {
    bool computes = false;
    for (int i = 0; i < (all_compute ? CHANCES : 1) && !computes; i++) {
      struct sprof_trial run;
      SPROF_TRY(sprof_trial_watched(&run, contender->command, &computes));
      note_output(contender, &run, i == 0);
    }
    all_compute &= computes;
  }
  comparison->timing = all_compute ? SPROF_TIMING_TOGETHER : SPROF_TIMING_APART;
  return NULL;
}

static void keep_first(struct sprof_error **first, struct sprof_error *next) {
  if (*first)
    sprof_error_destroy(next);
  else
    *first = next;
}

// `runs` are by contender. Whatever is started is waited for.
static struct sprof_error *run_round(const struct sprof_comparison *comparison,
                                     struct sprof_trial *runs) {
  size_t count = comparison->contenders.count, started = 0;
  SPROF_AUTO size_t *order = SPROF_NEW(size_t, count);
  for (size_t i = 0; i < count; i++) {
    size_t place = (size_t)random() % (i + 1);
    order[i] = order[place];
    order[place] = i;
  }
  bool together = comparison->timing == SPROF_TIMING_TOGETHER;
  struct sprof_error *error = NULL;
  while (!error && started < count) {
    size_t next = order[started];
    error = sprof_trial_start(&runs[next], comparison->contenders.items[next].command);
    started += !error;
    if (!error && !together)
      error = sprof_trial_finish(&runs[next]);
  }
  for (size_t i = 0; together && i < started; i++)
    keep_first(&error, sprof_trial_finish(&runs[order[i]]));
  return error;
}

static struct sprof_error *add_round(struct sprof_comparison *comparison, bool is_first_run) {
  SPROF_AUTO struct sprof_trial *runs = SPROF_NEW(struct sprof_trial, comparison->contenders.count);
  SPROF_TRY(run_round(comparison, runs));
  const struct sprof_trial *run = runs;
  sprof_foreach (contender, &comparison->contenders) {
    double seconds =
        comparison->timing == SPROF_TIMING_TOGETHER ? run->cpu_seconds : run->wall_seconds;
    sprof_push(&contender->times, fmax(seconds, 1e-6));
    note_output(contender, run++, is_first_run);
  }
  comparison->rounds++;
  return NULL;
}

// Returns the widest margin.
static double estimate(struct sprof_comparison *comparison) {
  struct sprof_contender *first = comparison->contenders.items;
  SPROF_AUTO double *ratios = SPROF_NEW(double, comparison->rounds);
  double typical = sprof_interval_of(first->times.items, comparison->rounds).estimate, widest = 0;
  sprof_foreach (contender, &comparison->contenders) {
    for (size_t i = 0; i < comparison->rounds; i++)
      ratios[i] = first->times.items[i] / contender->times.items[i];
    contender->speedup = sprof_interval_of(ratios, comparison->rounds);
    contender->seconds = typical / contender->speedup.estimate;
    widest = fmax(widest, sprof_interval_margin(contender->speedup));
  }
  comparison->is_precise = widest <= comparison->precision;
  return widest;
}

// At 1, the comparison is over. A margin shrinks with the root of the rounds.
static double share_done(const struct sprof_comparison *comparison, double margin, double seconds) {
  double rounds = (double)comparison->rounds;
  if (comparison->wanted_rounds)
    return rounds / (double)comparison->wanted_rounds;
  double share = fmax(rounds / SPROF_MOST_ROUNDS, seconds / comparison->time_limit);
  share = fmax(share, pow(comparison->precision / margin, 2));
  return fmin(share, rounds / SPROF_LEAST_RATIOS);
}

static struct sprof_error *measure(struct sprof_comparison *comparison, bool has_run,
                                   uint64_t start) {
  comparison->rounds = 0;
  sprof_foreach (contender, &comparison->contenders)
    contender->times.count = 0;
  size_t estimated = 0;
  for (double done = 0, margin = INFINITY; done < 1; has_run = true) {
    comparison->progress(comparison, done);
    SPROF_TRY(add_round(comparison, !has_run));
    // An estimate takes quadratic time.
    if (comparison->rounds > estimated + estimated / 16) {
      margin = estimate(comparison);
      estimated = comparison->rounds;
    }
    done = share_done(comparison, margin, (double)(sprof_now() - start) / SECOND);
  }
  estimate(comparison);
  return NULL;
}

static struct sprof_error *measure_together(struct sprof_comparison *comparison, bool has_run,
                                            uint64_t start) {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) || !sprof_move_to_cpu(sched_getcpu()))
    return sprof_error_system("cannot keep the commands on one processor");
  struct sprof_error *error = measure(comparison, has_run, start);
  sched_setaffinity(0, sizeof allowed, &allowed);
  return error;
}

struct sprof_error *sprof_compare(struct sprof_comparison *comparison) {
  uint64_t start = sprof_now();
  srandom((unsigned)start);
  bool chooses = comparison->timing == SPROF_TIMING_AUTO;
  if (chooses) {
    comparison->progress(comparison, 0);
    SPROF_TRY(choose_timing(comparison));
  }
  if (comparison->timing == SPROF_TIMING_TOGETHER) {
    struct sprof_error *error = measure_together(comparison, chooses, start);
    if (!error || !chooses)
      return error;
    // They may have been in each other's way, as at a lock.
    sprof_error_destroy(error);
    comparison->timing = SPROF_TIMING_APART;
  }
  return measure(comparison, chooses, start);
}

void sprof_comparison_deinit(struct sprof_comparison *comparison) {
  sprof_foreach (contender, &comparison->contenders)
    free(contender->times.items);
  free(comparison->contenders.items);
}
