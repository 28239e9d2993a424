#include "flow/unrolling.h"

#include "check.h"

#define USUAL(...) (&(struct sprof_usual_trips){.values = {__VA_ARGS__}})

// A small body that takes a tenth of the program's time.
static struct sprof_loop_costs loop_of(double trips) {
  return (struct sprof_loop_costs){.entries = 1e6 / trips,
                                   .rounds = 1e6,
                                   .program_time = 6e7,
                                   .size = 6,
                                   .time = 6,
                                   .folded_size = 2,
                                   .folded_time = 2,
                                   .counting_time = 2};
}

static void complete_unrolling_must_pay(void) {
  struct sprof_loop_costs loop = loop_of(24);
  CHECK(sprof_should_unroll_completely(&loop, 24));
  CHECK(!sprof_should_unroll_completely(&loop, 60));
  loop.latency = 4;
  CHECK(!sprof_should_unroll_completely(&loop, 24));
  loop = loop_of(24);
  loop.program_time *= 1000;
  CHECK(!sprof_should_unroll_completely(&loop, 24));
}

static void the_vectorizer_keeps_what_it_can_use(void) {
  struct sprof_loop_costs few = loop_of(3), many = loop_of(16);
  CHECK(sprof_should_unroll_early(&few, 3));
  CHECK(!sprof_should_unroll_early(&many, 16));
  many.is_ordered = true;
  CHECK(sprof_should_unroll_early(&many, 16));
}

static void counts_are_tested_if_they_dominate_together(void) {
  struct sprof_loop_costs loop = loop_of(6);
  CHECK_EQUAL(sprof_trips_to_test(&loop, USUAL({8, 0.95}, {4, 0.05}), 0), 1);
  CHECK_EQUAL(sprof_trips_to_test(&loop, USUAL({8, 0.5}, {4, 0.4}), 0), 2);
  CHECK_EQUAL(sprof_trips_to_test(&loop, USUAL({8, 0.3}, {4, 0.2}), 0), 0);
  CHECK_EQUAL(sprof_rounds_to_peel(&loop, USUAL({4, 0.5}, {8, 0.4})), 8);
  CHECK_EQUAL(sprof_rounds_to_peel(&loop, USUAL({4, 0.3}, {8, 0.2})), 0);
}

static unsigned reconciled(struct sprof_usual_trips *usual, double mean) {
  sprof_reconcile_trips(usual, mean);
  return usual->values[0].count;
}

static void the_mean_mends_what_bursts_saw(void) {
  CHECK_EQUAL(reconciled(USUAL({0, 0}), 6), 6);
  CHECK_EQUAL(reconciled(USUAL({0, 0}), 6.3), 0);
  CHECK_EQUAL(reconciled(USUAL({7, 0.25}, {6, 0.21}), 4), 7);
  // Two rounds for each test
  CHECK_EQUAL(reconciled(USUAL({4, 4.0 / 9}), 9), 9);
  CHECK_EQUAL(reconciled(USUAL({4, 1.0 / 3}, {2, 1.0 / 6}), 6), 8);
}

static void partial_unrolling_needs_long_and_independent_rounds(void) {
  struct sprof_loop_costs loop = loop_of(30);
  CHECK_EQUAL(sprof_unrolling_factor(&loop), 1);
  loop.is_steady = true;
  CHECK_EQUAL(sprof_unrolling_factor(&loop), 4);
  loop.latency = 5;
  CHECK_EQUAL(sprof_unrolling_factor(&loop), 1);
  loop = loop_of(16);
  loop.reduction_latency = 6;
  CHECK_EQUAL(sprof_unrolling_factor(&loop), 4);
  loop = loop_of(1000);
  CHECK_EQUAL(sprof_unrolling_factor(&loop), 8);
  loop.calls = true;
  CHECK_EQUAL(sprof_unrolling_factor(&loop), 1);
}

int main(void) {
  RUN(complete_unrolling_must_pay);
  RUN(the_vectorizer_keeps_what_it_can_use);
  RUN(counts_are_tested_if_they_dominate_together);
  RUN(the_mean_mends_what_bursts_saw);
  RUN(partial_unrolling_needs_long_and_independent_rounds);
}
