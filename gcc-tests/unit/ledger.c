#include "flow/ledger.h"

#include "check.h"

struct example {
  struct sprof_flow flow;
  struct sprof_ledger ledger;
};

static void example_deinit(struct example *example) {
  sprof_flow_deinit(&example->flow);
  sprof_ledger_deinit(&example->ledger);
}

#define AUTO_EXAMPLE SPROF_CLEANUP(example_deinit) struct example

static void add_node(struct example *example, double frequency) {
  sprof_push(&example->flow.blocks, {0});
  sprof_push(&example->ledger.nodes, {frequency, false});
}

static void add_edge(struct example *example, uint32_t from, uint32_t to, double prior) {
  sprof_push(&example->flow.edges, {.from = from, .to = to, .prior = prior});
}

#define UNMARKED UINT32_MAX

static void add_block(struct example *example, uint32_t node, struct sprof_ledger_block block) {
  if (node != UNMARKED)
    sprof_push(&example->ledger.markers, {node, (uint32_t)example->ledger.blocks.count, true});
  sprof_push(&example->ledger.blocks, block);
}

static struct sprof_ledger_block end(double frequency) {
  return (struct sprof_ledger_block){.frequency = frequency};
}

static struct sprof_ledger_block jump(double frequency, uint32_t to) {
  return (struct sprof_ledger_block){frequency, 1, {{to, 1, false}}};
}

// Goes to `taken` with that probability, and otherwise falls through to `next`.
static struct sprof_ledger_block branch(double frequency, uint32_t next, uint32_t taken,
                                        double probability) {
  return (struct sprof_ledger_block){
      frequency, 2, {{next, 1 - probability, true}, {taken, probability, false}}};
}

// The weights of a node's copies of one kind in one block, together.
static double weight_of(const struct example *example, uint32_t node, enum sprof_copy_kind kind,
                        uint32_t block) {
  double weight = 0;
  sprof_foreach (copy, &example->ledger.copies)
    if (copy->node == node && copy->kind == kind && copy->block == block)
      weight += copy->weight;
  return weight;
}

enum certainty { UNKNOWN, DOUBTFUL, CERTAIN };

static enum certainty certainty_of(const struct example *example, uint32_t node) {
  const struct sprof_flow_block *block = &example->flow.blocks.items[node];
  return !block->has_count ? UNKNOWN : block->confidence == 1 ? CERTAIN : DOUBTFUL;
}

static void copies_of_a_node_add_up(void) {
  AUTO_EXAMPLE example = {0};
  add_node(&example, 8);
  add_node(&example, 1);
  add_block(&example, 0, end(6));
  add_block(&example, 0, end(2.2));
  add_block(&example, 1, end(1));
  example.ledger.markers.items[2].has_code = false;
  sprof_ledger_balance(&example.ledger, &example.flow);
  CHECK_EQUAL(certainty_of(&example, 0), CERTAIN);
  CHECK_EQUAL(certainty_of(&example, 1), UNKNOWN);
  if (CHECK_EQUAL(example.ledger.copies.count, 2))
    CHECK_EQUAL(example.ledger.copies.items[1].marker, 1);
  CHECK(weight_of(&example, 0, SPROF_COPY_BLOCK, 0) == 1);
  CHECK(weight_of(&example, 0, SPROF_COPY_BLOCK, 1) == 1);
}

static void only_real_changes_are_corrected(void) {
  static const struct {
    double before, after;
    bool is_loop_header, lacks_estimates;
    enum certainty certainty;
    double weight;
  } cases[] = {
      {100, 96, false, false, DOUBTFUL, 1}, {10, 8, true, false, DOUBTFUL, 1.25},
      {8, 10, true, false, DOUBTFUL, 1},    {16, 4, false, false, DOUBTFUL, 4},
      {1, 2, false, false, DOUBTFUL, 0.5},  {1000, 1, false, false, DOUBTFUL, 20},
      {1, 0, false, false, DOUBTFUL, 1},    {16, 4, false, true, CERTAIN, 1},
  };
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    AUTO_EXAMPLE example = {.ledger.lacks_estimates = cases[i].lacks_estimates};
    add_node(&example, cases[i].before);
    example.ledger.nodes.items[0].is_loop_header = cases[i].is_loop_header;
    add_block(&example, 0, end(cases[i].after));
    sprof_ledger_balance(&example.ledger, &example.flow);
    CHECK_EQUAL(certainty_of(&example, 0), cases[i].certainty);
    CHECK(weight_of(&example, 0, SPROF_COPY_BLOCK, 0) == cases[i].weight);
  }
}

// Node 0 leads to 1 with probability `prior`, and otherwise to 2.
static struct example one_test(double prior) {
  struct example example = {0};
  add_node(&example, 1);
  add_node(&example, prior);
  add_node(&example, 1 - prior);
  add_edge(&example, 0, 1, prior);
  add_edge(&example, 0, 2, 1 - prior);
  return example;
}

static void a_hoisted_node_is_counted_by_its_branch(void) {
  AUTO_EXAMPLE example = one_test(0.5);
  sprof_push(&example.ledger.markers, {1, 0, true});
  add_block(&example, 0, branch(1, 1, 2, 0.5));
  add_block(&example, 2, end(0.5));
  add_block(&example, UNMARKED, end(0.5));
  sprof_ledger_balance(&example.ledger, &example.flow);
  CHECK_EQUAL(certainty_of(&example, 1), CERTAIN);
  CHECK(weight_of(&example, 1, SPROF_COPY_TAKEN, 0) == 1);
  CHECK(weight_of(&example, 2, SPROF_COPY_BLOCK, 1) == 1);
  CHECK_EQUAL(example.ledger.copies.count, 3);
}

static void probabilities_tell_unmarked_arms_apart(void) {
  for (int quarters = 1; quarters <= 3; quarters++) {
    AUTO_EXAMPLE example = one_test(quarters / 4.0);
    add_block(&example, 0, branch(1, 1, 2, quarters == 2 ? 0.5 : 0.25));
    add_block(&example, UNMARKED, end(0.5));
    add_block(&example, UNMARKED, end(0.5));
    sprof_ledger_balance(&example.ledger, &example.flow);
    CHECK(weight_of(&example, 1, SPROF_COPY_TAKEN, 0) == (quarters == 1));
    CHECK(weight_of(&example, 1, SPROF_COPY_NOT_TAKEN, 0) == (quarters == 3));
    CHECK_EQUAL(certainty_of(&example, 2), quarters == 2 ? UNKNOWN : CERTAIN);
  }
}

// Nodes 3 to 6 lead to a like test, but now jump into the code of nodes 0 to 2.
static void merged_code_takes_the_shares_of_its_branch(void) {
  for (int is_like = 0; is_like <= 1; is_like++) {
    AUTO_EXAMPLE example = one_test(0.25);
    double prior = is_like ? 0.25 : 0.4;
    add_node(&example, 1);
    add_node(&example, 1);
    add_node(&example, prior);
    add_node(&example, 1 - prior);
    add_edge(&example, 3, 4, 1);
    add_edge(&example, 4, 5, prior);
    add_edge(&example, 4, 6, 1 - prior);
    add_block(&example, 0, branch(2, 1, 2, 0.75));
    add_block(&example, 1, end(0.5));
    add_block(&example, 2, end(1.5));
    add_block(&example, 3, jump(1, 0));
    sprof_ledger_balance(&example.ledger, &example.flow);
    CHECK(weight_of(&example, 4, SPROF_COPY_FIRST_IF_NOT_TAKEN, 0) == is_like);
    CHECK(weight_of(&example, 0, SPROF_COPY_BLOCK, 0) == 0.5);
    CHECK_EQUAL(certainty_of(&example, 4), UNKNOWN);
  }
}

int main(void) {
  RUN(copies_of_a_node_add_up);
  RUN(only_real_changes_are_corrected);
  RUN(a_hoisted_node_is_counted_by_its_branch);
  RUN(probabilities_tell_unmarked_arms_apart);
  RUN(merged_code_takes_the_shares_of_its_branch);
}
