// Gives branches the probabilities of the learned prior (docs/guessing.md).
#ifndef SPROF_PLUGIN_GUESS_GUESS_H
#define SPROF_PLUGIN_GUESS_GUESS_H

#include "load/load.h"

extern "C" {
#include "flow/prior.h"
}

// Makes each function that has a body the current one in turn.
template <class Visit> void for_each_function(Visit visit) {
  cgraph_node *node;
  FOR_EACH_DEFINED_FUNCTION (node) {
    if (!has_body(node))
      continue;
    push_cfun(DECL_STRUCT_FUNCTION(node->decl));
    visit();
    pop_cfun();
  }
}

// features.cc

// What some blocks hold.
struct code_summary {
  unsigned blocks, statements, calls, stores, loops, returns, dead_ends, messages;
  unsigned complaints, allocations, releases; // calls, by their names

  void add(const code_summary &more);
};

// Of the current function, whose graph must not change meanwhile.
struct branch_features {
  branch_features();
  ~branch_features();

  // In the order of the block's edges. False unless it ends in a branch that GCC has only guessed.
  bool describe(basic_block block, sprof_way ways[2]) const;

private:
  struct block_facts {
    code_summary own, dominated;
    unsigned depth; // in the tree of dominators
  };
  struct writer;
  auto_vec<block_facts> facts;
  auto_vec<unsigned> loop_exits; // by loop
};

// guess.cc

// Sets the current function's probabilities and estimated counts, and the priors of its graph.
void guess_branches(sprof_flow *flow);
unsigned guess_all(function *);

// examples.cc

// These go around GCC's reading of .gcda files. The second prints examples, and ends the compile.
unsigned describe_examples(function *);
unsigned print_examples(function *);

#endif
