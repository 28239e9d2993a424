// Inference on small graphs whose right counts are known.
#include "flows.h"

#define FULL(n)                                                                                    \
  { .count = (n), .confidence = 1, .has_count = true }
#define WEAK(n)                                                                                    \
  { .count = (n), .confidence = 0, .has_count = true }
#define UNKNOWN                                                                                    \
  { .count = 12345 }
#define EDGE(a, b, chance)                                                                         \
  { .from = (a), .to = (b), .prior = (chance) }
#define THROW(a, b)                                                                                \
  { .from = (a), .to = (b), .unlikely = true }

#define BLOCKS(...) .blocks = LIST(struct sprof_flow_block, __VA_ARGS__)
#define EDGES(...) .edges = LIST(struct sprof_flow_edge, __VA_ARGS__)

#define DIAMOND EDGES(EDGE(0, 1, 3), EDGE(0, 2, 1), EDGE(1, 3, 1), EDGE(2, 3, 1))
#define LOOP EDGES(EDGE(0, 1, 1), EDGE(1, 2, 9), EDGE(2, 1, 1), EDGE(1, 3, 1))
#define CHAIN EDGES(EDGE(0, 1, 1), EDGE(1, 2, 1), EDGE(2, 3, 1))
#define CALL_WITH_HANDLER EDGES(EDGE(0, 1, 1), THROW(0, 2))

static bool yields(struct sprof_flow *flow, const uint64_t *counts) {
  sprof_infer(flow);
  bool all = true;
  for (size_t block = 0; block < flow->blocks.count; block++)
    all &= equal(flow->blocks.items[block].count, counts[block]);
  return all;
}

#define EXPECT(flow, ...) CHECK(yields((flow), (uint64_t[]){__VA_ARGS__}))
#define FLOW(...) (&(struct sprof_flow){__VA_ARGS__})

static void gaps_are_filled(void) {
  struct sprof_flow *flow = FLOW(BLOCKS(FULL(100), FULL(30), UNKNOWN, UNKNOWN), DIAMOND);
  EXPECT(flow, 100, 30, 70, 100);
  CHECK_EQUAL(flow->edges.items[1].count, 70);
  CHECK(flow->blocks.items[2].measured && flow->blocks.items[3].measured);
  EXPECT(FLOW(BLOCKS(FULL(7))), 7);
  EXPECT(FLOW(BLOCKS(UNKNOWN)), 0);
}

static void outliers_are_outvoted(void) {
  EXPECT(FLOW(BLOCKS(FULL(10), FULL(90000), FULL(10), FULL(10)), CHAIN), 10, 10, 10, 10);
  EXPECT(FLOW(BLOCKS(WEAK(900), WEAK(900), FULL(10), WEAK(900)), CHAIN), 10, 10, 10, 10);
  EXPECT(FLOW(BLOCKS(FULL(100), WEAK(100), FULL(70), UNKNOWN), DIAMOND), 100, 30, 70, 100);
  // The class is split evenly, and its neighbours decide.
  EXPECT(FLOW(BLOCKS(FULL(100), FULL(30), FULL(70), FULL(9)), DIAMOND), 100, 30, 70, 100);
}

static void a_false_zero_does_not_wipe_out_a_hot_path(void) {
  EXPECT(FLOW(BLOCKS(FULL(900000), FULL(0), FULL(0), FULL(900000)), DIAMOND), 900000, 900000, 0,
         900000);
}

static void noise_stays_with_large_counts(void) {
  EXPECT(FLOW(BLOCKS(FULL(900000), FULL(899000), FULL(0), FULL(900000)), DIAMOND), 900000, 900000,
         0, 900000);
  EXPECT(FLOW(BLOCKS(FULL(900000), FULL(901000), WEAK(5), FULL(900000)), DIAMOND), 900000, 899995,
         5, 900000);
}

static void priors_split_what_is_open(void) {
  struct sprof_flow *flow = FLOW(BLOCKS(FULL(100), UNKNOWN, UNKNOWN, UNKNOWN), DIAMOND);
  EXPECT(flow, 100, 75, 25, 100);
  CHECK(!flow->blocks.items[1].measured && flow->blocks.items[3].measured);
  EXPECT(FLOW(BLOCKS(UNKNOWN, UNKNOWN, FULL(25), UNKNOWN), DIAMOND), 100, 75, 25, 100);
  EXPECT(FLOW(BLOCKS(FULL(5), UNKNOWN, UNKNOWN, UNKNOWN), LOOP), 5, 50, 45, 5);
  EXPECT(FLOW(BLOCKS(UNKNOWN, FULL(50), UNKNOWN, UNKNOWN), LOOP), 5, 50, 45, 5);
}

static void only_a_dead_region_is_measured_as_zero(void) {
  struct sprof_flow *flow = FLOW(BLOCKS(FULL(0), UNKNOWN, UNKNOWN, UNKNOWN), LOOP);
  EXPECT(flow, 0, 0, 0, 0);
  CHECK(flow->blocks.items[2].measured);
  flow = FLOW(BLOCKS(UNKNOWN, FULL(0), UNKNOWN, UNKNOWN), DIAMOND);
  EXPECT(flow, 0, 0, 0, 0);
  CHECK(!flow->blocks.items[0].measured && !flow->blocks.items[2].measured);
}

static void irreducible_loops_are_exact(void) {
  // f1 = 300 + f2 / 2 and f2 = 300 + 3 f1 / 4.
  EXPECT(FLOW(BLOCKS(FULL(600), UNKNOWN, UNKNOWN, UNKNOWN),
              EDGES(EDGE(0, 1, 1), EDGE(0, 2, 1), EDGE(1, 2, 3), EDGE(1, 3, 1), EDGE(2, 1, 1),
                    EDGE(2, 3, 1))),
         600, 720, 840, 600);
}

static void edges_between_known_blocks_follow_priors(void) {
  struct sprof_flow *flow = FLOW(BLOCKS(FULL(2000), FULL(1000), FULL(1000), FULL(1000), FULL(1000)),
                                 EDGES(EDGE(0, 1, 1), EDGE(0, 2, 1), EDGE(1, 3, 3), EDGE(1, 4, 1),
                                       EDGE(2, 3, 1), EDGE(2, 4, 3)));
  sprof_infer(flow);
  CHECK_EQUAL(flow->edges.items[2].count, 750);
  CHECK_EQUAL(flow->edges.items[4].count, 250);
}

static void trip_counts_have_no_cap(void) {
  EXPECT(FLOW(BLOCKS(FULL(1), FULL(1000000000001), UNKNOWN, FULL(1)), LOOP), 1, 1000000000001,
         1000000000000, 1);
}

static void what_ran_is_reached(void) {
  struct sprof_flow *flow = FLOW(BLOCKS(FULL(0), FULL(5000), FULL(5000), FULL(0)), LOOP);
  sprof_infer(flow);
  CHECK_EQUAL(flow->blocks.items[0].count, 1);
  CHECK(flow->blocks.items[2].count >= 4999 && flow->blocks.items[2].count <= 5000);
  EXPECT(FLOW(BLOCKS(FULL(40), FULL(0), FULL(0), FULL(0)), CHAIN), 1, 1, 1, 1);
  EXPECT(FLOW(BLOCKS(FULL(40), UNKNOWN, UNKNOWN, FULL(0)), CHAIN), 40, 40, 40, 40);
  EXPECT(FLOW(BLOCKS(WEAK(40), FULL(0), FULL(0), FULL(0)), CHAIN), 0, 0, 0, 0);
}

static void unlikely_edges_need_evidence(void) {
  struct sprof_flow *flow = FLOW(BLOCKS(FULL(100), UNKNOWN, UNKNOWN), CALL_WITH_HANDLER);
  EXPECT(flow, 100, 100, 0);
  CHECK(flow->blocks.items[1].measured && !flow->blocks.items[2].measured);
  EXPECT(FLOW(BLOCKS(FULL(100), FULL(90), UNKNOWN), CALL_WITH_HANDLER), 100, 90, 10);
  EXPECT(FLOW(BLOCKS(FULL(100), UNKNOWN, FULL(10)), CALL_WITH_HANDLER), 100, 90, 10);
  EXPECT(FLOW(BLOCKS(WEAK(100), FULL(90), UNKNOWN), CALL_WITH_HANDLER), 90, 90, 0);
}

static void control_may_leave(void) {
  EXPECT(FLOW(BLOCKS(FULL(9), {.may_leave = true}, FULL(4), UNKNOWN), CHAIN), 9, 9, 4, 4);
  EXPECT(FLOW(BLOCKS(FULL(9), {.may_leave = true}, UNKNOWN, UNKNOWN), CHAIN), 9, 9, 9, 9);
}

static void endless_loops_keep_their_counts(void) {
  EXPECT(FLOW(BLOCKS(FULL(1), FULL(500), FULL(499), FULL(77)),
              EDGES(EDGE(0, 1, 1), EDGE(1, 2, 1), EDGE(2, 1, 1), EDGE(3, 1, 1))),
         1, 500, 499, 0);
  EXPECT(FLOW(BLOCKS(FULL(1), UNKNOWN), EDGES(EDGE(0, 1, 1), EDGE(1, 1, 1))), 1, 1001);
}

static void instances_are_completed(void) {
  struct sprof_shape shape = {.blocks = LIST(struct sprof_shape_block, {.key.line = 0},
                                             {.key.line = 5}, {.key.line = 2}, {.key.line = 1}),
                              .edges = LIST(struct sprof_shape_edge, {0, 1, SPROF_EDGE_TRUE},
                                            {0, 2, SPROF_EDGE_FALSE}, {1, 3, SPROF_EDGE_PLAIN},
                                            {2, 3, SPROF_EDGE_PLAIN})};
  struct sprof_symbol symbol = {.keys = SPROF_KEYS_BLOCK_MAP, .shape = &shape};
  struct sprof_instance *instance = sprof_instance_create(&symbol);
  sprof_instance_record(instance, shape.blocks.items[3].key)->count = 80;
  sprof_instance_complete(instance);
  CHECK_EQUAL(instance->head, 80);
  if (CHECK_EQUAL(instance->records.count, 4)) {
    struct sprof_record *records = instance->records.items;
    CHECK(records[0].count == 80 && records[0].doubt == 0);
    CHECK(records[3].key.line == 5 && records[3].count == 40 && records[3].doubt == 40);
    // A doubtful count gives way to a sure one.
    records[2].count = 10;
    records[2].doubt = 0;
    sprof_instance_complete(instance);
    CHECK(records[2].count == 10 && records[3].count == 70 && records[3].doubt == 70);
  }
  sprof_instance_destroy(instance);
}

int main(void) {
  RUN(gaps_are_filled);
  RUN(outliers_are_outvoted);
  RUN(a_false_zero_does_not_wipe_out_a_hot_path);
  RUN(noise_stays_with_large_counts);
  RUN(priors_split_what_is_open);
  RUN(only_a_dead_region_is_measured_as_zero);
  RUN(irreducible_loops_are_exact);
  RUN(edges_between_known_blocks_follow_priors);
  RUN(trip_counts_have_no_cap);
  RUN(what_ran_is_reached);
  RUN(unlikely_edges_need_evidence);
  RUN(control_may_leave);
  RUN(endless_loops_keep_their_counts);
  RUN(instances_are_completed);
}
