// The recorder's arithmetic, on simulated programs: weights and pace.
#include <math.h>

#include "check.h"
#include "collect/live/pace.h"
#include "collect/live/weight.h"

enum { PERIOD = 1000000, SAMPLES = 200000, WHOLE = 2000, STEP = 100, MOST_STEPS = 100 };

// The program runs `stretch` nanoseconds of straight code and then a call that takes `call`, over
// and over. Returns the largest relative error in the count of any part of that code.
static double worst_error(uint64_t stretch, uint64_t call) {
  struct sprof_scales scales = {.whole_length = WHOLE};
  double counts[MOST_STEPS] = {0};
  uint64_t seed = 1;
  for (int i = 0; i < SAMPLES; i++) {
    uint64_t moment = random_below(&seed, stretch + call), begin = moment < stretch ? moment : 0;
    bool cut = stretch - begin < WHOLE;
    uint64_t length = cut ? stretch - begin : WHOLE;
    struct sprof_weight weight =
        sprof_weigh(&scales, (struct sprof_sample){PERIOD, length, moment >= stretch, cut});
    for (uint64_t at = STEP / 2; at < stretch; at += STEP)
      if (at >= begin && at < begin + length)
        counts[at / STEP] +=
            weight.first + (weight.last - weight.first) * (double)(at - begin) / (double)length;
  }
  double truth = (double)SAMPLES * PERIOD / (double)(stretch + call), worst = 0;
  for (uint64_t i = 0; i < stretch / STEP; i++)
    worst = fmax(worst, fabs(counts[i] / truth - 1));
  return worst;
}

static void counts_are_true_wherever_calls_lie(void) {
  static const uint64_t stretches[] = {300, 2000, 10000}, calls[] = {300, 3000, 20000};
  for (int i = 0; i < 3; i++)
    for (int j = 0; j < 3; j++)
      CHECK(worst_error(stretches[i], calls[j]) < 0.2);
}

static void kernel_time_is_not_the_programs(void) {
  struct sprof_scales scales = {0};
  struct sprof_weight inside = sprof_weigh(&scales, (struct sprof_sample){PERIOD, WHOLE, 0, 0});
  struct sprof_weight after = sprof_weigh(&scales, (struct sprof_sample){PERIOD, WHOLE, 1, 0});
  CHECK(inside.first == (double)PERIOD / WHOLE && inside.last == inside.first);
  CHECK(after.first > 0 && after.first < inside.first / 20);
}

// The recorder's CPU time as a share of its waits, if one round in `every` has a burst of `cost`.
static double share_of_time(struct sprof_pace pace, uint64_t cost, unsigned every) {
  double spent = 0, waited = 0;
  for (unsigned i = 0; i < 10000; i++) {
    bool hit = i % every == 0;
    struct sprof_round round = {hit ? cost : 10000, UINT64_MAX, hit, hit, 0};
    spent += (double)round.cpu_time;
    waited += (double)sprof_pace_next(&pace, round);
  }
  return spent / waited;
}

static void work_on_a_spare_processor_is_free(void) {
  struct sprof_pace shared = {.overhead = 0.02}, spare = shared;
  // Even the first round is paid for at once.
  sprof_pace_next(&shared, (struct sprof_round){4000000, 9000000, 1, 1, 0});
  sprof_pace_next(&spare, (struct sprof_round){4000000, 1000000, 1, 1, 0});
  CHECK(sprof_pace_period(&shared) > 4000000 / 0.02);
  CHECK(sprof_pace_period(&spare) > 1000000 / 0.02);
  CHECK(sprof_pace_period(&spare) < 1500000 / 0.02);
}

static void pace_keeps_to_the_overhead(void) {
  double share = share_of_time((struct sprof_pace){.overhead = 0.02}, 2000000, 1);
  CHECK(share > 0.016 && share < 0.02);
  // A thread that runs a tenth of the time may lose only a tenth as much.
  CHECK(share_of_time((struct sprof_pace){.overhead = 0.02}, 2000000, 10) < 0.0022);
}

static void a_busy_machine_slows_the_pace(void) {
  struct sprof_pace pace = {.overhead = 0.02};
  for (int i = 0; i < 100; i++)
    sprof_pace_next(&pace, (struct sprof_round){.stops = 1, .bursts = 1, .delay = 1000000});
  CHECK(sprof_pace_period(&pace) > 50000000);
}

static void an_eager_pace_settles(void) {
  struct sprof_pace eager = {.overhead = 0.1, .eager = true, .round_cost = 1e6};
  uint64_t first = sprof_pace_period(&eager);
  eager.bursts = 1000;
  CHECK(first <= 2000000);
  CHECK_EQUAL(sprof_pace_period(&eager), 10000000);
}

int main(void) {
  RUN(counts_are_true_wherever_calls_lie);
  RUN(kernel_time_is_not_the_programs);
  RUN(work_on_a_spare_processor_is_free);
  RUN(pace_keeps_to_the_overhead);
  RUN(a_busy_machine_slows_the_pace);
  RUN(an_eager_pace_settles);
}
