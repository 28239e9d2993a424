#include "unrolling.h"

#include <math.h>

#include "profile/note.h"
#include "support/parameter.h"

static SPROF_PARAMETER(price_of_size, "unroll.price-of-size", 5e-6, 1e-12, 1,
                       "The share of the program's time that one unit of size must save");
static SPROF_PARAMETER(max_size, "unroll.max-size", 1200, 0, 1e5,
                       "The most size of a loop that is unrolled completely");
static SPROF_PARAMETER(least_gain, "unroll.least-gain", 0.08, 0, 1,
                       "The share of its own time that a loop must save");
static SPROF_PARAMETER(max_branches, "unroll.max-branches", 64, 0, 1e4,
                       "The most branches on the way through a completely unrolled loop");
static SPROF_PARAMETER(vector_trips, "unroll.vector-trips", 8, 0, 1e4,
                       "A loop with fewer rounds is unrolled before the vectorizer sees it");
static SPROF_PARAMETER(max_factor, "unroll.max-factor", 8, 1, 64,
                       "The most rounds that share one test of the counter");
static SPROF_PARAMETER(issue_width, "unroll.issue-width", 4, 0, 100,
                       "The statements that run for nothing in each cycle that a round waits for "
                       "the one before");
static SPROF_PARAMETER(overlapped_cycles, "unroll.overlapped-cycles", 32, 0, 1e4,
                       "The length of a loop's whole chain up to which other work hides it");
static SPROF_PARAMETER(steady_remainder_time, "unroll.steady-remainder-time", 12, 0, 1e4,
                       "The time that it takes to deal with the remaining rounds, if the trip "
                       "count stays the same");
static SPROF_PARAMETER(remainder_time, "unroll.remainder-time", 40, 0, 1e4,
                       "The same if the count varies, so that those branches are mispredicted");
static SPROF_PARAMETER(
    least_share, "trips.least-share", 0.6, 0.05, 1,
    "The share of a loop's rounds that the counts tested for must have together");
static SPROF_PARAMETER(least_own_share, "trips.least-own-share", 0.1, 0.01, 1,
                       "The share that each must have");
static SPROF_PARAMETER(max_peeled_size, "trips.max-peeled-size", 150, 0, 1e5,
                       "The most size of the rounds that are peeled off a loop");
static SPROF_PARAMETER(whole_tolerance, "trips.tolerance", 0.02, 0, 0.5,
                       "How near a mean trip count must be to a whole number to pass for constant");

static bool is_whole(double number) {
  return fabs(number - round(number)) < whole_tolerance;
}

void sprof_reconcile_trips(struct sprof_usual_trips *usual, double mean) {
  const double nearly_all = 0.9, about_half = 0.55;
  struct sprof_trips *first = &usual->values[0], *second = &usual->values[1];
  double rounds = first->share + second->share, executions = 0;
  for (size_t i = 0; i < SPROF_USUAL_TRIPS && usual->values[i].count; i++)
    executions += mean * usual->values[i].share / usual->values[i].count;
  bool was_unrolled = executions >= nearly_all && rounds <= about_half;
  if (first->count && !was_unrolled)
    return;
  if (!second->count && is_whole(mean) && mean <= SPROF_MAX_TRIPS) {
    *usual = (struct sprof_usual_trips){.values = {{(unsigned)round(mean), 1}}, .is_guess = true};
  } else if (was_unrolled && fabs(2 * rounds - 1) < whole_tolerance) {
    *first = (struct sprof_trips){2 * first->count, 2 * first->share};
    *second = (struct sprof_trips){2 * second->count, 2 * second->share};
  }
}

static bool pays(const struct sprof_loop_costs *loop, double saved, double growth) {
  return saved >= price_of_size * loop->program_time * fmax(growth, 1);
}

static double unrolled_size(const struct sprof_loop_costs *loop, unsigned trips) {
  return trips * fmax(loop->size - loop->folded_size, 1);
}

// Short chains overlap with those of the next execution, and sums of floats can be vectorized
// across executions.
static bool only_waits(const struct sprof_loop_costs *loop, unsigned trips) {
  return loop->time <= issue_width * loop->latency && trips * loop->latency > overlapped_cycles &&
         !loop->is_ordered;
}

static bool suits_straight_code(const struct sprof_loop_costs *loop, unsigned trips) {
  return !loop->calls && trips > 1 && trips <= SPROF_MAX_TRIPS && !only_waits(loop, trips) &&
         unrolled_size(loop, trips) <= max_size && trips * loop->branches <= max_branches &&
         loop->folded_time >= least_gain * loop->time;
}

bool sprof_should_unroll_completely(const struct sprof_loop_costs *loop, unsigned trips) {
  // A loop that usually leaves long before its bound would get copies that never run.
  return 2 * loop->rounds >= trips * loop->entries && suits_straight_code(loop, trips) &&
         pays(loop, loop->rounds * loop->folded_time, unrolled_size(loop, trips) - loop->size);
}

bool sprof_should_unroll_early(const struct sprof_loop_costs *loop, unsigned trips) {
  return (trips < vector_trips || loop->is_ordered) && sprof_should_unroll_completely(loop, trips);
}

size_t sprof_trips_to_test(const struct sprof_loop_costs *loop,
                           const struct sprof_usual_trips *usual, double surroundings) {
  const double test = 2;
  double tests_time = surroundings > 0 ? 0 : loop->entries * test, share = 0;
  size_t tested = 0;
  for (; tested < SPROF_USUAL_TRIPS; tested++) {
    struct sprof_trips trips = usual->values[tested];
    if (trips.share < least_own_share || !suits_straight_code(loop, trips.count) ||
        !pays(loop, loop->rounds * trips.share * loop->folded_time - tests_time * (1 - share),
              unrolled_size(loop, trips.count) + test + surroundings))
      break;
    share += trips.share;
  }
  return share >= least_share ? tested : 0;
}

unsigned sprof_rounds_to_peel(const struct sprof_loop_costs *loop,
                              const struct sprof_usual_trips *usual) {
  const double taken_branch = 2;
  double share = 0;
  unsigned rounds = 0;
  for (size_t i = 0; i < SPROF_USUAL_TRIPS && share < least_share; i++) {
    share += usual->values[i].share;
    rounds = usual->values[i].count > rounds ? usual->values[i].count : rounds;
  }
  bool gains = !usual->is_guess && share >= least_share && !loop->calls &&
               loop->time > issue_width * loop->latency &&
               taken_branch >= least_gain * loop->time && rounds * loop->size <= max_peeled_size &&
               pays(loop, loop->rounds * share * taken_branch, rounds * loop->size);
  return gains ? rounds : 0;
}

// Of one round. It is bound either by its statements or by a chain.
static double time_if_unrolled(const struct sprof_loop_costs *loop, unsigned factor) {
  return fmax(loop->time - loop->counting_time + loop->counting_time / factor,
              issue_width * fmax(loop->latency, loop->reduction_latency / factor));
}

unsigned sprof_unrolling_factor(const struct sprof_loop_costs *loop) {
  double remainder = loop->is_steady ? steady_remainder_time : remainder_time;
  unsigned factor = 1;
  for (unsigned next = 2; !loop->calls && next <= max_factor; next *= 2) {
    double saved = time_if_unrolled(loop, factor) - time_if_unrolled(loop, next);
    // The remaining rounds gain nothing, and the first doubling adds the loop that does them.
    double rounds = loop->rounds - loop->entries * (next - 1);
    if (saved < least_gain / 2 * loop->time ||
        !pays(loop, rounds * saved - loop->entries * remainder,
              loop->size * (factor == 1 ? 2 : factor)))
      break;
    factor = next;
  }
  return factor;
}
