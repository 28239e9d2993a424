// The recorder's arithmetic, on simulated programs: its pace.
#include <math.h>

#include "../../lib/collect/live/pace.h"
#include "check.h"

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
  RUN(work_on_a_spare_processor_is_free);
  RUN(pace_keeps_to_the_overhead);
  RUN(a_busy_machine_slows_the_pace);
  RUN(an_eager_pace_settles);
}
