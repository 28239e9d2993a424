// What inference promises, on random graphs.
#include <math.h>

#include "flows.h"
#include "support/parameter.h"

enum { CASES = 3000 };

static struct sprof_flow random_flow(uint64_t *seed) {
  size_t size = 2 + random_below(seed, 40);
  return random_below(seed, 2) ? structured_flow(size, seed) : tangled_flow(size, seed);
}

// By block, whether `root` reaches it. With `running`, only edges with a count are taken.
static bool *reach(const struct sprof_flow *flow, uint32_t root, bool running) {
  bool *reached = SPROF_NEW(bool, flow->blocks.count);
  reached[root] = true;
  for (bool grew = true; grew;) {
    grew = false;
    sprof_foreach (edge, &flow->edges)
      if (reached[edge->from] && !reached[edge->to] && (edge->count || !running))
        grew = reached[edge->to] = true;
  }
  return reached;
}

// An exit, or a block of an endless loop: all that it reaches leads back to it.
static bool is_final(const struct sprof_flow *flow, uint32_t block) {
  SPROF_AUTO bool *ahead = reach(flow, block, false);
  for (uint32_t other = 0; other < flow->blocks.count; other++)
    if (ahead[other]) {
      SPROF_AUTO bool *back = reach(flow, other, false);
      if (!back[block])
        return false;
    }
  return true;
}

static bool is_sound(const struct sprof_flow *flow) {
  SPROF_AUTO unsigned __int128 *in = SPROF_NEW(unsigned __int128, flow->blocks.count);
  SPROF_AUTO unsigned __int128 *out = SPROF_NEW(unsigned __int128, flow->blocks.count);
  sprof_foreach (edge, &flow->edges) {
    out[edge->from] += edge->count;
    in[edge->to] += edge->count;
  }
  SPROF_AUTO bool *reached = reach(flow, 0, true);
  for (uint32_t index = 0; index < flow->blocks.count; index++) {
    const struct sprof_flow_block *block = &flow->blocks.items[index];
    if (!CHECK(!index || in[index] == block->count) || !CHECK(out[index] <= block->count) ||
        !CHECK(out[index] == block->count || block->may_leave || is_final(flow, index)) ||
        !CHECK(!block->count || reached[index]))
      return false;
  }
  return true;
}

static bool keeps_evidence(const struct sprof_flow *given) {
  AUTO_FLOW struct sprof_flow flow = copy_flow(given);
  sprof_infer(&flow);
  for (size_t block = 0; block < flow.blocks.count; block++)
    if (given->blocks.items[block].has_count &&
        !CHECK_EQUAL(flow.blocks.items[block].count, given->blocks.items[block].count))
      return false;
  return is_sound(&flow);
}

static void scale_counts(struct sprof_flow *flow, uint64_t factor) {
  sprof_foreach (block, &flow->blocks)
    block->count *= factor;
}

static void exact_counts_come_back(void) {
  for (uint64_t number = 0; number < CASES; number++) {
    uint64_t seed = number;
    AUTO_FLOW struct sprof_flow flow = random_flow(&seed);
    run_flow(&flow, random_below(&seed, 2000), seed);
    sprof_foreach (edge, &flow.edges)
      edge->prior = random_chance(&seed);
    if (!CHECK(keeps_evidence(&flow)))
      printf("case %" PRIu64 "\n", number);
  }
}

// A count that is called measured must be the true one.
static void partial_counts_come_back(void) {
  for (uint64_t number = 0; number < CASES; number++) {
    uint64_t seed = number;
    AUTO_FLOW struct sprof_flow truth = random_flow(&seed);
    run_flow(&truth, random_below(&seed, 2000), seed);
    scale_counts(&truth, 1000);
    sprof_foreach (block, &truth.blocks) {
      block->has_count = !random_below(&seed, 3);
      block->confidence = (double)random_below(&seed, 8) / 7;
    }
    AUTO_FLOW struct sprof_flow flow = copy_flow(&truth);
    sprof_infer(&flow);
    bool right = is_sound(&flow);
    for (size_t block = 0; block < flow.blocks.count && right; block++)
      if (truth.blocks.items[block].has_count || flow.blocks.items[block].measured)
        right = CHECK_EQUAL(flow.blocks.items[block].count, truth.blocks.items[block].count);
    if (!right)
      printf("case %" PRIu64 "\n", number);
  }
}

static void add_wild_evidence(struct sprof_flow *flow, uint64_t *seed) {
  unsigned bits = 1 + (unsigned)random_below(seed, 63);
  sprof_foreach (block, &flow->blocks) {
    block->count = random_below(seed, UINT64_C(1) << random_below(seed, bits + 1));
    block->has_count = random_below(seed, 3);
    block->confidence = (double)random_below(seed, 8) / 7;
    block->may_leave = !random_below(seed, 10);
  }
  static const double priors[] = {0, 1e-300, 0.1, 0.5, 1, 1e308, -1, NAN, INFINITY};
  sprof_foreach (edge, &flow->edges) {
    edge->unlikely = !random_below(seed, 10);
    edge->prior = priors[random_below(seed, sizeof priors / sizeof *priors)];
  }
}

// With endless loops, unreachable blocks and several exits.
static struct sprof_flow arbitrary_flow(uint64_t *seed) {
  struct sprof_flow flow = random_flow(seed);
  sprof_foreach (edge, &flow.edges)
    if (!random_below(seed, 8))
      edge->from = (uint32_t)random_below(seed, flow.blocks.count);
  return flow;
}

static void contradictions_are_repaired(void) {
  for (uint64_t number = 0; number < CASES; number++) {
    uint64_t seed = number;
    AUTO_FLOW struct sprof_flow given = arbitrary_flow(&seed);
    add_wild_evidence(&given, &seed);
    AUTO_FLOW struct sprof_flow flow = copy_flow(&given);
    sprof_infer(&flow);
    SPROF_AUTO bool *reachable = reach(&flow, 0, false);
    bool right = is_sound(&flow);
    for (size_t block = 0; block < flow.blocks.count; block++)
      if (reachable[block] &&
          sprof_flow_block_votes(&given.blocks.items[block]) == SPROF_MOST_VOTES)
        right &= CHECK(flow.blocks.items[block].count || !given.blocks.items[block].count);
    if (!right)
      printf("case %" PRIu64 "\n", number);
  }
}

// Expected counts satisfy the equations of the priors, up to rounding.
static void priors_alone_are_solved_exactly(void) {
  for (uint64_t number = 0; number < CASES; number++) {
    uint64_t seed = number;
    AUTO_FLOW struct sprof_flow flow = random_flow(&seed);
    flow.blocks.items[0] =
        (struct sprof_flow_block){.count = 1000000, .confidence = 1, .has_count = true};
    SPROF_AUTO double *sums = SPROF_NEW(double, flow.blocks.count);
    sprof_foreach (edge, &flow.edges)
      sums[edge->from] += edge->prior;
    sprof_infer(&flow);
    sprof_foreach (edge, &flow.edges) {
      double expected =
          (double)flow.blocks.items[edge->from].count * edge->prior / sums[edge->from];
      CHECK(fabs((double)edge->count - expected) <= 8 + 1e-9 * expected);
    }
  }
}

// So large and so tangled that the solver and elimination both run out of their budgets.
static void results_are_sound_past_the_budget(void) {
  uint64_t seed = 1;
  AUTO_FLOW struct sprof_flow flow = tangled_flow(20000, &seed);
  flow.blocks.items[0] =
      (struct sprof_flow_block){.count = 1000000, .confidence = 1, .has_count = true};
  CHECK(keeps_evidence(&flow));
  sprof_foreach (block, &flow.blocks)
    *block = (struct sprof_flow_block){.count = random_below(&seed, 1000000),
                                       .confidence = 1,
                                       .has_count = random_below(&seed, 2)};
  sprof_infer(&flow);
  CHECK(is_sound(&flow));
}

static void results_are_sound_at_the_parameters_bounds(void) {
  static const char *const settings[] = {
      "infer.flow-budget=0,infer.flow-budget-per-arc=0",
      "infer.elimination-budget=0,infer.elimination-budget-per-node=0",
      "infer.unlikely-votes=0.01,infer.unwinding-votes=16,infer.tie-share=0.25,infer.noise-parts=1,"
      "infer.least-prior=0.1,infer.endless-exit-prior=1,infer.fitting-rounds=1,"
      "infer.determined-cost=0",
      "infer.unlikely-votes=16,infer.unwinding-votes=0.01,infer.tie-share=1e-6,"
      "infer.noise-parts=1e6,infer.least-prior=1e-9,infer.endless-exit-prior=1e-9,"
      "infer.fitting-tolerance=0,infer.determined-cost=1024"};
  for (uint64_t number = 0; number < CASES; number++) {
    uint64_t seed = number;
    CHECK_OK(sprof_parameters_set(settings[number % (sizeof settings / sizeof *settings)]));
    AUTO_FLOW struct sprof_flow flow = arbitrary_flow(&seed);
    add_wild_evidence(&flow, &seed);
    sprof_infer(&flow);
    if (!is_sound(&flow))
      printf("case %" PRIu64 "\n", number);
    sprof_parameters_reset();
  }
}

int main(void) {
  RUN(exact_counts_come_back);
  RUN(partial_counts_come_back);
  RUN(contradictions_are_repaired);
  RUN(priors_alone_are_solved_exactly);
  RUN(results_are_sound_past_the_budget);
  RUN(results_are_sound_at_the_parameters_bounds);
}
