#include "flow/missed.h"
#include "flows.h"

enum { GRAIN = 1000 };

// A branch that was seen to go one way only, and on its other way a loop of ten rounds.
static double missed_after(uint64_t observations, size_t block) {
  AUTO_FLOW struct sprof_flow flow = {0};
  uint32_t test = add_after(&flow, add_block(&flow), 1), end = add_after(&flow, test, 0.5);
  uint32_t unseen = add_after(&flow, test, 0.5), loop = add_after(&flow, unseen, 1);
  add_edge(&flow, loop, loop, 0.9);
  add_edge(&flow, loop, end, 0.1);
  flow.blocks.items[test] = sprof_flow_block_with_votes(observations * GRAIN, SPROF_MOST_VOTES);
  flow.blocks.items[loop] = sprof_flow_block_with_votes(0, SPROF_MOST_VOTES);
  sprof_infer(&flow);
  SPROF_AUTO struct sprof_missed missed =
      sprof_flow_missed(&flow, (double[]){1, 1, 1, 0.5, 5}, GRAIN, false);
  return missed.blocks[block];
}

enum { END = 2, UNSEEN, LOOP };

static void more_observations_leave_less_to_miss(void) {
  CHECK(missed_after(1, UNSEEN) > GRAIN / 4.0);
  CHECK(missed_after(100, UNSEEN) < missed_after(1, UNSEEN) / 4);
  CHECK(missed_after(1000, UNSEEN) > 0);
  CHECK(missed_after(1000, UNSEEN) < GRAIN / 10.0);
}

static void an_unseen_loop_keeps_its_estimated_rounds(void) {
  CHECK(fabs(missed_after(4, LOOP) / missed_after(4, UNSEEN) - 10) < 1e-6);
}

static void seen_blocks_and_unseen_functions_get_nothing(void) {
  CHECK(missed_after(4, END) == 0);
  CHECK(missed_after(0, UNSEEN) == 0);
}

int main(void) {
  RUN(more_observations_leave_less_to_miss);
  RUN(an_unseen_loop_keeps_its_estimated_rounds);
  RUN(seen_blocks_and_unseen_functions_get_nothing);
}
