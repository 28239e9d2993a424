// Replaces GCC's guessed probabilities with learned ones, and its estimated counts with theirs.
#include "guess.h"

// False if the function has no branch to guess.
static bool set_probabilities() {
  bool any = false;
  branch_features features;
  basic_block block;
  FOR_EACH_BB_FN (block, cfun) {
    sprof_way ways[2];
    if (!features.describe(block, ways))
      continue;
    const gcov_type steps = 1 << 20;
    gcov_type part = lround(sprof_prior_probability(ways) * (double)steps);
    auto first = profile_probability::probability_in_gcov_type(part, steps).guessed();
    EDGE_SUCC(block, 0)->probability = first;
    EDGE_SUCC(block, 1)->probability = first.invert();
    any = true;
  }
  return any;
}

// GCC's own routine for this may add blocks, which a view of the function would not have.
static void estimate_counts() {
  const uint64_t entries = 1 << 24;
  const double usual_peak = 0x1p30, least_entries = 16, largest_count = 0x1p56;
  SPROF_CLEANUP(sprof_flow_deinit) sprof_flow flow{};
  copy_graph(cfun, &flow);
  flow.blocks.items[ENTRY_BLOCK] = sprof_flow_block_with_votes(entries, SPROF_MOST_VOTES);
  sprof_infer(&flow);
  double peak = entries;
  sprof_foreach (node, &flow.blocks)
    peak = fmax(peak, (double)node->count);
  double scale = fmax(usual_peak / peak, least_entries / entries);
  basic_block block;
  FOR_ALL_BB_FN (block, cfun) {
    double count = fmin(scale * (double)flow.blocks.items[block->index].count, largest_count);
    if (!(block->count == profile_count::zero()))
      block->count = profile_count::from_gcov_type((gcov_type)fmax(count, 1)).guessed_local();
  }
  update_max_bb_count();
}

void guess_branches(sprof_flow *flow) {
  profile_count entries = ENTRY_BLOCK_PTR_FOR_FN(cfun)->count;
  if (profile_status_for_fn(cfun) != PROFILE_GUESSED || !entries.nonzero_p() || entries.ipa_p() ||
      n_basic_blocks_for_fn(cfun) <= NUM_FIXED_BLOCKS + 1 || !current_loops || !set_probabilities())
    return;
  estimate_counts();
  if (!flow)
    return;
  sprof_flow_edge *copy = flow->edges.items;
  basic_block block;
  FOR_ALL_BB_FN (block, cfun)
    for (edge link : block->succs)
      copy++->prior = probability_of(link);
}

unsigned guess_all(function *) {
  for_each_function([] {
    guess_branches(nullptr);
    cgraph_edge::rebuild_edges();
  });
  return 0;
}
