#include "duty.h"

#include <math.h>

#include "support/parameter.h"
#include "system.h"

static SPROF_PARAMETER(
    longest_period, "record.longest-period", 1e8, 2e5, 1e9,
    "nanoseconds; a longer one leaves too much of the start of each thread unsampled");
static SPROF_PARAMETER(least_window_samples, "record.window-samples", 6, 1, 1e4,
                       "a window costs at least as much as so many samples");
static SPROF_PARAMETER(attachments_per_window, "record.window-attachments", 6, 1, 1000,
                       "a window costs at least so many times what opening it does");
static SPROF_PARAMETER(periods_per_life, "record.periods-per-life", 8, 1, 1000,
                       "periods that the mean life of a thread should last");
static SPROF_PARAMETER(interrupt_cost, "record.interrupt-cost", 2000, 0, 1e6,
                       "nanoseconds that a sample's interrupt costs, beside the setting of timers");
static SPROF_PARAMETER(timers_per_interrupt, "record.timers-per-interrupt", 6, 0, 100,
                       "the rest of an interrupt's cost, in settings of the processor's timer");
static SPROF_PARAMETER(
    switch_cost, "record.switch-cost", 1000, 0, 1e6,
    "nanoseconds that an event adds to a context switch, beside the setting of timers");
static SPROF_PARAMETER(
    serving_rate, "record.serving-rate", 4000, 0, 1e9,
    "context switches in a second of CPU time, from which on a program counts as a server");
static SPROF_PARAMETER(inheritance_cost, "record.inheritance-cost", 2000, 0, 1e6,
                       "nanoseconds that an event adds to a fork");

#define LEAST_PERIOD (200.0 * MICROSECOND)
#define SHORTEST_STEADY_PERIOD (5 * MILLISECOND)
#define LEAST_PART (4.0 * MILLISECOND) // of a period
#define MEMORY (0.5 * SECOND)          // of recent activity
#define LEAST_WAIT (2.0 * MILLISECOND)
#define LONGEST_WAIT (25.0 * MILLISECOND)
#define LONGEST_DETACHED_WAIT (100.0 * MILLISECOND)
#define LONGEST_WINDOW (3.0 * SECOND)
// Credit and debt bend the period, so as to be gone in about this time.
#define TIME_TO_SETTLE (1.0 * SECOND)
#define LEAST_LOAD 0.1
#define MOST_BEND 0.3
#define PERIOD_TOLERANCE 1.12

enum {
  GUESSED_SAMPLES = 16, // how much the first guess counts
  FIRST_SAMPLES = 12,
  FORKS_TO_START = 3, // as a script makes before the program that matters
  MOST_PARTS = 4,
  PERIODS_PER_WAIT = 4,
  MOST_PERIODS_PER_SAMPLE = 16,
  MOST_PARALLEL_BURSTS = 4,
  HALF_TICK = 2000000, // nanoseconds, the mean time until the kernel's own timer
};

void sprof_duty_init(struct sprof_duty *duty, uint64_t timer_cost, size_t cpu_count,
                     uint64_t sample_cost) {
  *duty = (struct sprof_duty){
      .timer_cost = timer_cost, .cpu_count = cpu_count, .scale = 1, .periods = GUESSED_SAMPLES};
  duty->recent = (struct sprof_activity){
      .wall_time = MILLISECOND,
      .cpu_time = MILLISECOND,
      .samples = GUESSED_SAMPLES,
      .sample_cost = GUESSED_SAMPLES * (double)(sample_cost + sprof_duty_interrupt_cost(duty))};
}

uint64_t sprof_duty_interrupt_cost(const struct sprof_duty *duty) {
  return (uint64_t)(interrupt_cost + timers_per_interrupt * (double)duty->timer_cost);
}

// An event's timer is started and cancelled with its thread, which is costly when it is the
// earliest.
static double standing_cost(const struct sprof_duty *duty, const struct sprof_activity *activity,
                            double period) {
  double per_switch = switch_cost + 2 * (double)duty->timer_cost * fmin(1, HALF_TICK / period);
  return activity->switches * per_switch +
         activity->forks * inheritance_cost * (double)duty->cpu_count;
}

bool sprof_duty_is_serving(const struct sprof_duty *duty) {
  return duty->recent.switches - duty->recent.samples >
         serving_rate * duty->recent.cpu_time / SECOND;
}

static double cost_per_sample(const struct sprof_duty *duty) {
  return duty->recent.sample_cost / duty->recent.samples;
}

// A period that ends in the kernel has an interrupt, but no sample.
static double share_in_user_mode(const struct sprof_duty *duty) {
  return fmin(duty->recent.samples / duty->periods, 1);
}

static double cost_of_misses(const struct sprof_duty *duty) {
  return (1 - share_in_user_mode(duty)) * (double)sprof_duty_interrupt_cost(duty);
}

static double cost_per_period(const struct sprof_duty *duty) {
  return share_in_user_mode(duty) * cost_per_sample(duty) + cost_of_misses(duty);
}

// How many processors the program keeps busy.
static double load_of(const struct sprof_duty *duty) {
  return duty->recent.cpu_time / duty->recent.wall_time;
}

uint64_t sprof_duty_best_period(const struct sprof_duty *duty, const struct sprof_pace *pace) {
  const struct sprof_activity *recent = &duty->recent;
  double share = sprof_pace_share(pace), load = fmax(load_of(duty), 1);
  share += fmin(fmax(pace->credit / TIME_TO_SETTLE, -MOST_BEND * share), MOST_BEND * share);
  share /= load;
  double steady = fmin(cost_per_period(duty) / share, longest_period);
  double dense = cost_per_period(duty) * fmax(load / MOST_PARALLEL_BURSTS, 1);
  double standing = standing_cost(duty, recent, steady) / recent->cpu_time;
  double life = recent->cpu_time / fmax(recent->forks - FORKS_TO_START, 0);
  double longest = standing > share / 3 ? 0 : life / periods_per_life;
  longest *= longest >= LEAST_PART ? MOST_PARTS : 1;
  if (steady > fmax(longest, dense))
    return (uint64_t)fmax(fmax(longest, dense), LEAST_PERIOD);
  // The standing cost is left out of a short period, which a window would not improve on.
  steady *= share / (share - fmin(standing, share / 3));
  return (uint64_t)fmin(fmax(steady, LEAST_PERIOD), longest_period);
}

unsigned sprof_duty_parts(const struct sprof_duty *duty) {
  if (!duty->has_seen_forks || sprof_duty_is_serving(duty))
    return 1;
  return (unsigned)fmin(fmax((double)duty->period / LEAST_PART, 1), MOST_PARTS);
}

static void remember(struct sprof_duty *duty, const struct sprof_activity *activity,
                     double free_time) {
  struct sprof_activity *recent = &duty->recent;
  double kept = exp(-fmax(activity->cpu_time, activity->wall_time / 4) / MEMORY);
  recent->wall_time = kept * recent->wall_time + free_time;
  recent->cpu_time = fmax(kept * recent->cpu_time + activity->cpu_time, MILLISECOND);
  recent->switches = kept * recent->switches + activity->switches;
  duty->has_seen_forks |= activity->forks > 0;
  recent->forks = kept * recent->forks + activity->forks;
  // The first burst in a process costs many times the usual, and says nothing of the next.
  double usual = cost_per_sample(duty);
  kept = exp(-activity->samples / (4 * GUESSED_SAMPLES));
  recent->sample_cost =
      kept * recent->sample_cost + fmin(activity->sample_cost, 3 * usual * ceil(activity->samples));
  recent->samples = kept * recent->samples + activity->samples;
  duty->periods = fmin(kept * duty->periods + activity->cpu_time / (double)duty->period,
                       MOST_PERIODS_PER_SAMPLE * recent->samples);
}

// Whether events of this period cost little enough to stay attached.
static bool can_stay(const struct sprof_duty *duty, const struct sprof_pace *pace,
                     uint64_t period) {
  return cost_per_period(duty) * fmax(load_of(duty), 1) / (double)period +
             standing_cost(duty, &duty->recent, (double)period) / duty->recent.cpu_time <
         (1 + 2 * MOST_BEND) * sprof_pace_share(pace);
}

// A window opens with this much credit, and closes with as much debt.
static double swing_of(const struct sprof_duty *duty, const struct sprof_pace *pace) {
  // Where even the longest period is too short, windows are small, so that samples are spread out.
  bool is_sparse = !sprof_duty_is_serving(duty) &&
                   cost_per_period(duty) > longest_period * sprof_pace_share(pace);
  double samples = least_window_samples / (is_sparse ? 2 : 1);
  return fmax(attachments_per_window * duty->attach_cost, samples * cost_per_sample(duty)) / 2;
}

static double opening_credit(const struct sprof_duty *duty, const struct sprof_pace *pace) {
  return fmin(swing_of(duty, pace), sprof_pace_most_credit(pace) / 2);
}

static double closing_credit(const struct sprof_duty *duty, const struct sprof_pace *pace) {
  double least = opening_credit(duty, pace) - 2 * swing_of(duty, pace);
  // A longer period pays off a small debt too, and leaves no gap that later samples must stand for.
  return can_stay(duty, pace, duty->period) ? fmin(least, -sprof_pace_most_credit(pace)) : least;
}

static double expected_load(const struct sprof_duty *duty) {
  return fmin(fmax(load_of(duty), LEAST_LOAD), 1);
}

// A program that seems idle may be busy, in processes that are not known.
static double unseen_load(const struct sprof_duty *duty, const struct sprof_activity *activity) {
  return activity->polled_all && !duty->has_seen_forks ? LEAST_LOAD : expected_load(duty);
}

uint64_t sprof_duty_advance(struct sprof_duty *duty, struct sprof_pace *pace,
                            const struct sprof_activity *activity) {
  double wall_time = activity->wall_time;
  if (!duty->period) {
    duty->unobserved_time += wall_time;
    sprof_pace_earn(pace, (uint64_t)wall_time,
                    (uint64_t)fmax(activity->cpu_time, wall_time * unseen_load(duty, activity)));
    return pace->credit >= opening_credit(duty, pace) || !duty->attach_cost
               ? sprof_duty_best_period(duty, pace)
               : 0;
  }
  double cost = activity->sample_cost + standing_cost(duty, activity, (double)duty->period) +
                cost_of_misses(duty) * activity->cpu_time / (double)duty->period;
  // What the same work would have taken without the events.
  double free_time = fmax(wall_time - cost / fmax(load_of(duty), 1), wall_time / 3);
  remember(duty, activity, free_time);
  sprof_pace_spend(pace, (uint64_t)cost);
  sprof_pace_earn(pace, (uint64_t)free_time, (uint64_t)activity->cpu_time);
  duty->spending = cost / fmax(wall_time, 1);
  duty->attached_time += free_time;
  duty->unobserved_time -= (duty->scale - 1) * free_time;
  if (duty->unobserved_time <= 0)
    duty->scale = 1;
  // The first bursts cost most. Their debt is paid later, lest a short recording get too few.
  if (pace->samples < FIRST_SAMPLES && duty->period > SHORTEST_STEADY_PERIOD &&
      duty->attached_time < TIME_TO_SETTLE && activity->switches + activity->forks < FIRST_SAMPLES)
    return duty->period;
  if (pace->credit < closing_credit(duty, pace)) {
    double window = fmin(duty->attached_time, LONGEST_WINDOW);
    duty->window = duty->window ? sqrt(window * duty->window) : window;
    return 0;
  }
  double best = (double)sprof_duty_best_period(duty, pace), ratio = best / (double)duty->period;
  bool is_off = fmax(ratio, 1 / ratio) > PERIOD_TOLERANCE;
  bool is_far_off = fmax(ratio, 1 / ratio) > 2;
  // Within a window, a small change is not worth the while.
  bool changes = is_far_off || (is_off && duty->scale < 1 + MOST_BEND);
  return changes && sprof_duty_may_reattach(duty, pace) ? (uint64_t)best : duty->period;
}

void sprof_duty_set_period(struct sprof_duty *duty, const struct sprof_pace *pace,
                           uint64_t period) {
  if (period)
    duty->attached_time = 0;
  if (period && !duty->period) {
    // Events that can stay make up for a gap slowly, lest a few samples outweigh the rest.
    duty->scale =
        1 + fmax(duty->unobserved_time, 0) /
                (can_stay(duty, pace, period) || !duty->window ? LONGEST_WINDOW : duty->window);
  }
  duty->period = period;
}

bool sprof_duty_may_reattach(const struct sprof_duty *duty, const struct sprof_pace *pace) {
  return duty->attach_cost < duty->attached_time * fmin(sprof_pace_share(pace) / 4, 0.05);
}

uint64_t sprof_duty_wait(const struct sprof_duty *duty, const struct sprof_pace *pace) {
  // Each call costs as much as a tenth of a burst.
  double longest =
      fmax(LONGEST_WAIT, fmin(PERIODS_PER_WAIT * (double)duty->period, duty->attached_time / 4));
  longest = duty->period ? longest : LONGEST_DETACHED_WAIT;
  double share = sprof_pace_share(pace), wait = longest;
  // A program that has rested may set to work at any moment.
  double spending =
      duty->period ? fmax(duty->spending, cost_per_period(duty) / (double)duty->period) : 0;
  if (sprof_pace_is_hurrying(pace))
    wait = LONGEST_WAIT / 2;
  else if (!duty->period)
    wait = (opening_credit(duty, pace) - pace->credit) / (share * expected_load(duty));
  else if (spending > share && pace->credit > closing_credit(duty, pace)) // or it is on loan
    wait = (pace->credit - closing_credit(duty, pace)) / (spending - share);
  return (uint64_t)fmin(fmax(wait, LEAST_WAIT), longest);
}
