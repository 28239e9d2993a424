#include "sprof/layout.h"

#include "flows.h"

#define NODES(...) .nodes = LIST(struct sprof_layout_node, __VA_ARGS__)
#define EDGES(...) .edges = LIST(struct sprof_layout_edge, __VA_ARGS__)
#define LAYOUT(...) (&(struct sprof_layout){__VA_ARGS__})
#define AUTO_LAYOUT SPROF_CLEANUP(sprof_layout_deinit)

typedef uint32_t *order_nodes(const struct sprof_layout *layout);

static bool yields(order_nodes *function, const struct sprof_layout *layout, const uint32_t *want) {
  SPROF_AUTO uint32_t *order = function(layout);
  bool all = true;
  for (size_t i = 0; i < layout->nodes.count; i++)
    all &= equal(order[i], want[i]);
  return all;
}

#define EXPECT(function, layout, ...) CHECK(yields(function, (layout), (uint32_t[]){__VA_ARGS__}))

static void the_hot_path_falls_through(void) {
  EXPECT(sprof_order_blocks,
         LAYOUT(NODES({8, 100}, {8, 1}, {8, 99}, {8, 100}),
                EDGES({0, 1, 1}, {0, 2, 99}, {1, 3, 1}, {2, 3, 99})),
         0, 2, 3, 1);
}

static void the_entry_stays_first(void) {
  EXPECT(sprof_order_blocks, LAYOUT(NODES({8, 1}, {8, 900}), EDGES({1, 0, 900})), 0, 1);
}

static void cold_blocks_keep_their_order(void) {
  EXPECT(sprof_order_blocks,
         LAYOUT(NODES({8, 5}, {8, 0}, {8, 0}, {8, 0}, {8, 5}),
                EDGES({0, 1, 0}, {0, 4, 5}, {1, 3, 0}, {1, 2, 0}, {2, 3, 0}, {3, 4, 0})),
         0, 4, 1, 2, 3);
}

// Edge 0-2 is the heaviest, but giving it up lets two others fall through.
static void a_chain_is_cut_to_gain_more(void) {
  EXPECT(sprof_order_blocks,
         LAYOUT(NODES({8, 100}, {8, 45}, {8, 100}), EDGES({0, 2, 55}, {0, 1, 45}, {1, 2, 45})), 0,
         1, 2);
}

static void scores_follow_the_model(void) {
  double score = sprof_layout_score(LAYOUT(NODES({64, 0}, {512, 0}, {64, 0}),
                                           EDGES({0, 1, 10}, {0, 2, 20}, {1, 2, 100}, {2, 0, 9})),
                                    NULL);
  CHECK(score > 115.999 && score < 116.001);
}

static void callees_follow_their_main_caller(void) {
  // Function 2 calls function 4 from two places, and so more often than function 1 does.
  EXPECT(sprof_order_functions,
         LAYOUT(NODES({64, 0}, {64, 900}, {64, 100}, {64, 0}, {64, 500}),
                EDGES({2, 4, 30}, {1, 4, 50}, {2, 4, 30}, {4, 4, 999}, {1, 3, 5})),
         1, 2, 4, 0, 3);
}

static void a_large_cool_callee_stays_apart(void) {
  EXPECT(sprof_order_functions, LAYOUT(NODES({64, 900}, {90000, 10}, {64, 50}), EDGES({0, 1, 10})),
         0, 2, 1);
}

static bool is_permutation(const uint32_t *order, size_t count) {
  SPROF_AUTO bool *seen = SPROF_NEW(bool, count);
  for (size_t i = 0; i < count; i++) {
    if (order[i] >= count || seen[order[i]])
      return false;
    seen[order[i]] = true;
  }
  return true;
}

static struct sprof_layout random_layout(size_t size, uint64_t seed) {
  AUTO_FLOW struct sprof_flow flow =
      seed % 2 ? structured_flow(size, &seed) : tangled_flow(size, &seed);
  run_flow(&flow, 50 * size, seed);
  return layout_of(&flow, &seed);
}

static void every_node_is_placed_once(void) {
  for (uint64_t seed = 0; seed < 600; seed++) {
    AUTO_LAYOUT struct sprof_layout layout = random_layout(seed < 2 ? 3000 : 2 + seed % 70, seed);
    SPROF_AUTO uint32_t *blocks = sprof_order_blocks(&layout);
    SPROF_AUTO uint32_t *functions = sprof_order_functions(&layout);
    CHECK(is_permutation(blocks, layout.nodes.count) && !blocks[0]);
    CHECK(is_permutation(functions, layout.nodes.count));
  }
  free(sprof_order_blocks(&(struct sprof_layout){0}));
  free(sprof_order_functions(&(struct sprof_layout){0}));
}

static double best_score(const struct sprof_layout *layout, uint32_t *order, size_t placed) {
  if (placed == layout->nodes.count)
    return sprof_layout_score(layout, order);
  double best = 0;
  for (size_t i = placed; i < layout->nodes.count; i++) {
    uint32_t chosen = order[i];
    order[i] = order[placed];
    order[placed] = chosen;
    double score = best_score(layout, order, placed + 1);
    best = score > best ? score : best;
    order[placed] = order[i];
    order[i] = chosen;
  }
  return best;
}

static void small_graphs_come_near_the_best_order(void) {
  double shares = 0;
  enum { GRAPHS = 100 };
  for (uint64_t seed = 0; seed < GRAPHS; seed++) {
    AUTO_LAYOUT struct sprof_layout layout = random_layout(7, 2 * seed);
    SPROF_AUTO uint32_t *order = sprof_order_blocks(&layout);
    shares += sprof_layout_score(&layout, order) / best_score(&layout, order, 1);
  }
  CHECK(shares > 0.98 * GRAPHS);
}

int main(void) {
  RUN(the_hot_path_falls_through);
  RUN(the_entry_stays_first);
  RUN(cold_blocks_keep_their_order);
  RUN(a_chain_is_cut_to_gain_more);
  RUN(scores_follow_the_model);
  RUN(callees_follow_their_main_caller);
  RUN(a_large_cool_callee_stays_apart);
  RUN(every_node_is_placed_once);
  RUN(small_graphs_come_near_the_best_order);
}
