// Whether copies of a loop's body pay for their size.
#ifndef SPROF_FLOW_UNROLLING_H
#define SPROF_FLOW_UNROLLING_H

#include <stdbool.h>
#include <stddef.h>

// An innermost loop. A simple statement has a size and a time of 1.
struct sprof_loop_costs {
  double entries, rounds; // how often it starts, and how often its body does
  double program_time;    // of all that the profile has seen
  double size, time;      // of a round; the time is its mean
  // The parts of those that vanish where the number of the round is known.
  double folded_size, folded_time;
  double counting_time; // the part of the time that steps the counters and tests them
  // In cycles, the longest chains from one round to the next: of those that must keep their order,
  // and of sums, maxima and the like, of which a pass through an unrolled loop waits for only one.
  double latency, reduction_latency;
  double branches; // that a round passes, other than those that fold
  bool calls;      // in most rounds
  bool is_ordered; // it adds up floats in an order that must be kept
  bool is_steady;  // it has the same trip count many times in a row
};

// One value of a loop's distribution of trip counts.
struct sprof_trips {
  unsigned count;
  double share; // of all rounds, those in executions of this length
};

#define SPROF_USUAL_TRIPS 2

struct sprof_usual_trips {
  struct sprof_trips values[SPROF_USUAL_TRIPS]; // the commonest first; then all 0
  bool is_guess;                                // from the mean alone
};

// Mends what bursts saw by the loop's mean trip count. They may have seen nothing, or a loop that
// did several rounds for each test.
void sprof_reconcile_trips(struct sprof_usual_trips *usual, double mean);

// For a loop that cannot run more than `trips` rounds.
bool sprof_should_unroll_completely(const struct sprof_loop_costs *loop, unsigned trips);

// Whether to do that before the vectorizer runs, which then gets the loop around it.
bool sprof_should_unroll_early(const struct sprof_loop_costs *loop, unsigned trips);

// How many of `usual` should each have a test and a copy of the
// loop. Each test also copies `surroundings`, the size of the outer loops that it is moved out of.
size_t sprof_trips_to_test(const struct sprof_loop_costs *loop,
                           const struct sprof_usual_trips *usual, double surroundings);

// For a loop whose count cannot be tested for. Perhaps 0.
unsigned sprof_rounds_to_peel(const struct sprof_loop_costs *loop,
                              const struct sprof_usual_trips *usual);

// How many rounds should share one test of the counter: 1, or a greater power of 2.
unsigned sprof_unrolling_factor(const struct sprof_loop_costs *loop);

#endif
