// Speed and accuracy of inference, on generated functions.
#include <math.h>
#include <time.h>

#include "../../gcc-tests/unit/flows.h"

enum { LARGE = 50000, BURST = 400, FUNCTIONS = 1000, STEPS = 40000 };

static double cpu_seconds(void) {
  return (double)clock() / CLOCKS_PER_SEC;
}

// Loses a fifth of the evidence, and spoils one count in twenty: mostly upwards, by adding a nearby
// block's. Four in five of the spoilt counts are marked weak, and so is one in twenty of the rest.
static void spoil(struct sprof_flow *flow, uint64_t *seed) {
  sprof_foreach (block, &flow->blocks) {
    bool wrong = !random_below(seed, 20);
    size_t near = (size_t)(block - flow->blocks.items) + 1 + random_below(seed, 4);
    if (wrong && random_below(seed, 4))
      block->count += flow->blocks.items[near % flow->blocks.count].count;
    else if (wrong)
      block->count = random_below(seed, 2) * block->count / 2;
    block->confidence = random_below(seed, 20) < (wrong ? 16 : 1) ? 0 : 1;
    if (!random_below(seed, 5))
      block->has_count = false;
  }
  sprof_foreach (edge, &flow->edges)
    edge->prior = sqrt(edge->prior) * (double)(1 + random_below(seed, 4));
}

// Both flows' counts, from one run. `seen` has those of one stretch of steps in `period`.
static void sample(struct sprof_flow *truth, struct sprof_flow *seen, size_t stretch, size_t period,
                   uint64_t seed) {
  SPROF_CLEANUP(walker_destroy) struct walker walker = walker_create(truth, seed);
  for (size_t step = 0; step < STEPS || walker.block; step++) {
    if (step / stretch % period == 0)
      seen->blocks.items[walker.block].count += period;
    walk(&walker);
  }
}

struct errors {
  double sum, wrong;
  size_t ran, zeroed, idle, raised;
};

static void compare(const struct sprof_flow *truth, const struct sprof_flow *flow, bool known_only,
                    struct errors *errors) {
  for (size_t i = 0; i < truth->blocks.count; i++) {
    uint64_t right = truth->blocks.items[i].count, count = flow->blocks.items[i].count;
    if (known_only && !flow->blocks.items[i].has_count)
      continue;
    errors->sum += (double)right;
    errors->wrong += fabs((double)right - (double)count);
    errors->ran += right > 0;
    errors->zeroed += right && !count;
    errors->idle += !right;
    errors->raised += !right && count;
  }
}

static void print_errors(const char *name, struct errors errors) {
  printf("  %-10s error %5.2f%%, run blocks at 0 %5.2f%%, idle blocks above 0 %5.2f%%\n", name,
         100 * errors.wrong / errors.sum, 100.0 * (double)errors.zeroed / (double)errors.ran,
         100.0 * (double)errors.raised / (double)errors.idle);
}

typedef struct sprof_flow make_flow(size_t size, uint64_t *seed);

// Every third block may leave, and none does.
static struct sprof_flow leaving(size_t size, uint64_t *seed) {
  struct sprof_flow flow = structured_flow(size, seed);
  sprof_foreach (block, &flow.blocks)
    block->may_leave = (block - flow.blocks.items) % 3 == 2;
  return flow;
}

static void measure_accuracy(const char *name, make_flow *make, size_t stretch, size_t period) {
  struct errors before = {0}, after = {0};
  for (uint64_t number = 0; number < FUNCTIONS; number++) {
    uint64_t seed = number;
    AUTO_FLOW struct sprof_flow truth = make(5 + random_below(&seed, 120), &seed);
    AUTO_FLOW struct sprof_flow flow = copy_flow(&truth);
    sample(&truth, &flow, stretch, period, seed);
    spoil(&flow, &seed);
    compare(&truth, &flow, true, &before);
    sprof_infer(&flow);
    compare(&truth, &flow, false, &after);
  }
  printf("%s\n", name);
  print_errors("evidence", before);
  print_errors("inferred", after);
}

static struct sprof_flow diamonds(size_t size, uint64_t *seed) {
  struct sprof_flow flow = {0};
  for (uint32_t from = add_block(&flow); flow.blocks.count < size;) {
    double chance = random_chance(seed);
    uint32_t yes = add_after(&flow, from, chance), no = add_after(&flow, from, 1 - chance);
    from = add_after(&flow, yes, 1);
    add_edge(&flow, no, from, 1);
  }
  return flow;
}

// A loop around one switch or computed goto.
static struct sprof_flow interpreter(size_t size, uint64_t *seed) {
  struct sprof_flow flow = {0};
  uint32_t dispatch = add_after(&flow, add_block(&flow), 1);
  add_after(&flow, dispatch, 1);
  while (flow.blocks.count < size) {
    uint32_t first = add_after(&flow, dispatch, (double)(1 + random_below(seed, 100)));
    add_edge(&flow, add_code(&flow, first, dispatch, random_below(seed, 6), seed), dispatch, 1);
  }
  return flow;
}

// Every count is off by up to 3%, independently, and then spoilt.
static void measure_speed(const char *name, make_flow *make, size_t size) {
  size_t functions = 1 + LARGE / 2 / size;
  double seconds = 0;
  struct errors errors = {0};
  for (uint64_t number = 0; number < functions; number++) {
    uint64_t seed = number;
    AUTO_FLOW struct sprof_flow truth = make(size, &seed);
    run_flow(&truth, 40 * size, seed);
    sprof_foreach (block, &truth.blocks)
      block->count *= 1000;
    AUTO_FLOW struct sprof_flow flow = copy_flow(&truth);
    sprof_foreach (block, &flow.blocks)
      block->count = block->count * (9700 + random_below(&seed, 601)) / 10000;
    spoil(&flow, &seed);
    seconds -= cpu_seconds();
    sprof_infer(&flow);
    seconds += cpu_seconds();
    compare(&truth, &flow, false, &errors);
  }
  printf("%-12s %5zu blocks: inferred in %7.0f us, error %5.2f%%\n", name, size,
         1e6 * seconds / (double)functions, 100 * errors.wrong / errors.sum);
}

int main(int argc, char **argv) {
  if (argc < 2 || !strcmp(argv[1], "speed")) {
    for (size_t size = 5; size <= LARGE; size *= 10)
      measure_speed("structured", structured_flow, size);
    measure_speed("may leave", leaving, LARGE);
    measure_speed("diamonds", diamonds, LARGE);
    measure_speed("interpreter", interpreter, LARGE);
    measure_speed("irreducible", tangled_flow, LARGE);
  }
  if (argc < 2 || !strcmp(argv[1], "accuracy")) {
    measure_accuracy("exact", structured_flow, 1, 1);
    measure_accuracy("exact, may leave", leaving, 1, 1);
    measure_accuracy("10 bursts", structured_flow, BURST, 10);
    measure_accuracy("10 bursts, may leave", leaving, BURST, 10);
    measure_accuracy("40 short bursts", structured_flow, 20, 50);
  }
}
