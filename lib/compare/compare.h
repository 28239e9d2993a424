// Times shell commands against the first, in rounds that run each once, in a random order.
#ifndef SPROF_COMPARE_COMPARE_H
#define SPROF_COMPARE_COMPARE_H

#include <stdint.h>

#include "interval.h"
#include "support/error.h"
#include "support/memory.h"

#define SPROF_MOST_ROUNDS 1000

enum sprof_timing {
  SPROF_TIMING_AUTO,
  // One after another, by the clock on the wall. This suits any command.
  SPROF_TIMING_APART,
  // At once on one processor, by CPU time. The scheduler alternates them every few milliseconds, so
  // a noisy machine slows them alike.
  SPROF_TIMING_TOGETHER,
  SPROF_TIMINGS
};

extern const char *const sprof_timing_words[SPROF_TIMINGS];

struct sprof_contender {
  const char *command;
  struct sprof_interval speedup; // the first's time over its own
  double seconds;                // of a typical run
  uint64_t output;               // a hash, from its first run
  bool output_varies;
  SPROF_VECTOR(double) times; // by round
};

struct sprof_comparison {
  // The caller sets these, and each contender's command.
  SPROF_VECTOR(struct sprof_contender) contenders; // two or more
  enum sprof_timing timing;                        // becomes the one that was used
  double precision;                                // the margin that is narrow enough
  double time_limit;                               // seconds; the least rounds run in any case
  size_t wanted_rounds;                            // if not 0, this replaces both
  void (*progress)(const struct sprof_comparison *comparison, double share_done);

  size_t rounds;
  bool is_precise;
};

// A command that fails is an error.
struct sprof_error *sprof_compare(struct sprof_comparison *comparison);

void sprof_comparison_deinit(struct sprof_comparison *comparison);

#endif
