// Pools the evidence of each class, in a way that a few outliers cannot upset.
#include <stdlib.h>

#include "problem.h"

static SPROF_PARAMETER(
    unlikely_votes, "infer.unlikely-votes", 2.5, 0.01, 16,
    "The votes of an unlikely edge for a count of 0. It should outweigh a guess, and give way to a "
    "certain count even where there is one such edge before the block and one after");
static SPROF_PARAMETER(unwinding_votes, "infer.unwinding-votes", 1.0 / 64, 0.01, 16,
                       "The same for an unlikely edge that follows a throw");
static SPROF_PARAMETER(
    noise_parts, "infer.noise-parts", 4, 1, 1e6,
    "Counts that differ by more than one part in this many disagree; others are merely noisy");

struct vote {
  uint32_t class;
  uint64_t count;
  double weight;
};

static int by_class_and_count(const void *left, const void *right) {
  const struct vote *a = left, *b = right;
  return a->class != b->class ? SPROF_ORDER(a->class, b->class) : SPROF_ORDER(a->count, b->count);
}

static bool disagree(uint64_t low, uint64_t high) {
  return high - low > high / (uint64_t)noise_parts;
}

// Where two counts have equal support. The optimizer more often adds to a marker's count than takes
// from it, which speaks for the lower; but a 0 may only mean that a burst ended.
static uint64_t break_tie(uint64_t low, uint64_t high) {
  if (!disagree(low, high))
    return low + (high - low) / 2;
  return low ? low : high;
}

static uint64_t weighted_median(const struct vote *votes, double total) {
  double below = votes->weight;
  while (2 * below < total)
    below += (++votes)->weight;
  return 2 * below > total ? votes->count : break_tie(votes[0].count, votes[1].count);
}

static void pool(struct class *class, const struct vote *votes, const struct vote *end) {
  class->median = weighted_median(votes, class->weight);
  for (const struct vote *vote = votes; vote < end; vote++)
    if (vote->count < class->median && disagree(vote->count, class->median)) {
      class->outliers_below += vote->weight;
      class->gap_below = class->median - vote->count;
    } else if (vote->count > class->median && disagree(class->median, vote->count)) {
      class->outliers_above += vote->weight;
      if (!class->gap_above)
        class->gap_above = vote->count - class->median;
    }
}

static struct vote vote_of(struct problem *problem, uint32_t index) {
  const struct arc *arc = &problem->arcs[index];
  if (arc->kind != ARC_PLAIN)
    return (struct vote){arc->class, 0,
                         arc->kind == ARC_UNLIKELY ? unlikely_votes : unwinding_votes};
  if (index >= problem->flow->blocks.count)
    return (struct vote){0};
  const struct sprof_flow_block *block = &problem->flow->blocks.items[index];
  struct class *class = &problem->classes[arc->class];
  uint32_t votes = sprof_flow_block_votes(block);
  class->observed |= block->has_count;
  class->ran |= block->count && votes > SPROF_MOST_VOTES / 2;
  return (struct vote){arc->class, block->count, votes};
}

void sprof_pool_evidence(struct problem *problem) {
  SPROF_AUTO SPROF_VECTOR(struct vote) votes = {0};
  sprof_reserve(&votes, problem->flow->blocks.count);
  for (uint32_t arc = 0; arc < problem->circuit.arc_count; arc++) {
    struct class *class = &problem->classes[problem->arcs[arc].class];
    if (class->prior == 0 || problem->arcs[arc].prior < class->prior)
      class->prior = problem->arcs[arc].prior;
    struct vote vote = vote_of(problem, arc);
    class->weight += vote.weight;
    if (vote.weight > 0)
      sprof_push(&votes, vote);
  }
  sprof_sort(&votes, by_class_and_count);
  for (size_t start = 0, end = 0; start < votes.count; start = end) {
    while (end < votes.count && votes.items[end].class == votes.items[start].class)
      end++;
    pool(&problem->classes[votes.items[start].class], votes.items + start, votes.items + end);
  }
}
