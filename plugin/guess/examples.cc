// Prints what tools/train/train.py learns from: a line for each way of a branch that ran. It has
// the way's count, the other way's, whether it ends a loop, and its features.
#include "guess.h"

namespace {

struct branch {
  sprof_way ways[2];
  bool is_true_first;
};

} // namespace

static hash_map<gimple *, branch> *branches;

unsigned describe_examples(function *) {
  branches = new hash_map<gimple *, branch>;
  for_each_function([] {
    if (!current_loops)
      return;
    branch_features features;
    basic_block block;
    FOR_EACH_BB_FN (block, cfun) {
      branch found;
      if (!features.describe(block, found.ways))
        continue;
      found.is_true_first = EDGE_SUCC(block, 0)->flags & EDGE_TRUE_VALUE;
      branches->put(last_statement(block), found);
    }
  });
  return 0;
}

static void print_way(const sprof_way &way, edge link, edge other) {
  printf("%.0f %.0f %d", (double)link->count().to_gcov_type(),
         (double)other->count().to_gcov_type(), way.ends_loop);
  for (uint8_t feature : way.features)
    printf(" %d", feature);
  putchar('\n');
}

unsigned print_examples(function *) {
  // Several compiles may share a pipe.
  setlinebuf(stdout);
  for_each_function([] {
    basic_block block;
    FOR_EACH_BB_FN (block, cfun) {
      gimple *last = last_statement(block);
      const branch *found = last ? branches->get(last) : nullptr;
      if (!found || !block->count.ipa().nonzero_p() || EDGE_COUNT(block->succs) != 2)
        continue;
      edge yes, no;
      extract_true_false_edges_from_block(block, &yes, &no);
      print_way(found->ways[!found->is_true_first], yes, no);
      print_way(found->ways[found->is_true_first], no, yes);
    }
  });
  exit(SUCCESS_EXIT_CODE);
}
