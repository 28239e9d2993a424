// Writes inferred counts into a function, in the form that GCC's passes expect.
#include "load.h"

static SPROF_PARAMETER(
    least_max_count, "load.least-max-count", 1 << 20, 1, 0x1p32,
    "Sampled counts are scaled up until the largest is this, so that inference can divide them");
static SPROF_PARAMETER(
    greatest_max_count, "load.greatest-max-count", 0x1p44, 0x1p33, 0x1p44,
    "Counts are scaled down until the largest is this, so that GCC can multiply them by times");
static SPROF_PARAMETER(
    enough_runs, "load.enough-runs", 1000, 2, 1e8,
    "Under LTO, an edge that was never seen is taken at most once in this many runs");
static SPROF_PARAMETER(hot_permille, "load.hot-permille", 999, 1, 1000,
                       "The thousandths of all counts that hot blocks hold");
static SPROF_PARAMETER(
    headroom, "load.hot-headroom", 100, 1, 1e9,
    "A block is hot if the hottest runs at most this many times as often. Where one loop is the "
    "whole profile, it must stay hot once it is unrolled and vectorized");

double count_scale() {
  const sprof_summary *summary = sprof_store_summary(unit.store);
  double max_count = fmax((double)summary->max_count, 1);
  if (max_count > greatest_max_count)
    return greatest_max_count / max_count;
  return summary->sources == SPROF_SOURCE_EXACT ? 1 : ceil(least_max_count / max_count);
}

double once() {
  return fmax(count_scale(), 1);
}

double burst_grain() {
  const sprof_summary *summary = sprof_store_summary(unit.store);
  return summary->sources == SPROF_SOURCE_BURSTS ? (double)summary->grain * count_scale() : 0;
}

gcov_type hot_threshold() {
  const sprof_summary *summary = sprof_store_summary(unit.store);
  double threshold =
      fmin((double)summary->threshold[(int)hot_permille], (double)summary->max_count / headroom);
  if (OPTION_SET_P(param_hot_bb_count_ws_permille))
    threshold = param_hot_bb_count_ws_permille
                    ? (double)summary->threshold[param_hot_bb_count_ws_permille]
                    : INFINITY;
  else if (OPTION_SET_P(param_hot_bb_count_fraction))
    threshold = (double)summary->max_count / param_hot_bb_count_fraction;
  return (gcov_type)fmin(fmax(threshold * count_scale(), 2 * once()), 2 * greatest_max_count);
}

static bool is_never(profile_count count) {
  return count == profile_count::zero();
}

// A share of 0 is "never" only if that is certain; GCC would move all behind it to the cold
// section.
static profile_probability probability_from(double share, double count, bool is_seen,
                                            bool certain) {
  const gcov_type steps = 1 << 27;
  gcov_type part = lround(share * (double)steps);
  if (share == 0 && certain)
    return profile_probability::never();
  if (part && is_seen)
    return profile_probability::probability_in_gcov_type(part, steps);
  // A link may lack the plugin, and with it guess_rounded_zeros. There the edge keeps a count of 1.
  gcov_type least =
      flag_generate_lto ? (gcov_type)ceil((double)steps / fmax(count, enough_runs)) : 1;
  return profile_probability::probability_in_gcov_type(MAX(part, least), steps).adjusted();
}

void set_counts(function *fn, const sprof_flow &flow, double confidence, bool exact) {
  // What is not known is filled with the static estimate, at the function's measured scale.
  double peak = 0, static_peak = 1;
  auto_vec<double> counts;
  counts.safe_grow_cleared(last_basic_block_for_fn(fn));
  basic_block block;
  FOR_ALL_BB_FN (block, fn) {
    counts[block->index] = frequency_of(fn, block);
    static_peak = fmax(static_peak, counts[block->index]);
    peak = fmax(peak, (double)flow.blocks.items[block->index].count);
  }
  double filling =
      (1 - confidence) * fmax((double)flow.blocks.items[ENTRY_BLOCK].count, peak / static_peak);
  SPROF_AUTO sprof_missed missed =
      sprof_flow_missed(&flow, counts.address(), confidence * burst_grain(),
                        profile_status_for_fn(fn) == PROFILE_READ);

  auto_sbitmap never(last_basic_block_for_fn(fn));
  bitmap_clear(never);
  FOR_ALL_BB_FN (block, fn) {
    const sprof_flow_block &node = flow.blocks.items[block->index];
    if (!node.count && (is_never(block->count) || (exact && node.measured)))
      bitmap_set_bit(never, block->index);
  }

  const sprof_flow_edge *inferred = flow.edges.items;
  FOR_ALL_BB_FN (block, fn) {
    double guessed = filling * counts[block->index];
    double count = confidence * (double)flow.blocks.items[block->index].count + guessed +
                   missed.blocks[block->index];
    const double *missed_ways = &missed.edges[inferred - flow.edges.items];
    // Probabilities are of the executions that reach the block's end.
    double passed = 0, total = guessed;
    for (unsigned i = 0; i < EDGE_COUNT(block->succs); i++) {
      passed += (double)inferred[i].count;
      total += confidence * (double)inferred[i].count + missed_ways[i];
    }
    for (edge link : block->succs) {
      bool is_seen = inferred->count || guessed > 0;
      double taken =
          confidence * (double)inferred++->count + guessed * probability_of(link) + *missed_ways++;
      bool certain = exact || bitmap_bit_p(never, link->dest->index) ||
                     link->probability == profile_probability::never();
      if (passed > 0 && !single_succ_p(block))
        link->probability = probability_from(fmin(taken / total, 1), count, is_seen, certain);
    }
    // A block that was never seen is not dead. Its least count is that of an entry that was never
    // seen, so that inlining such a callee there leaves hot loops at their scale.
    block->count = profile_count::from_gcov_type(
        bitmap_bit_p(never, block->index)
            ? 0
            : (gcov_type)fmin(fmax(count + 0.5, once()), 64 * greatest_max_count));
  }
  profile_status_for_fn(fn) = PROFILE_READ;
  update_max_bb_count();
}

void record_trip_counts(function *fn) {
  if (!loops_for_fn(fn))
    return;
  for (auto *loop : loops_list(fn, 0)) {
    if (!loop->header || !(loop->header->count > 1) || !loop->header->count.reliable_p())
      continue;
    loop->any_estimate = false;
    record_niter_bound(loop, widest_int(expected_loop_iterations_unbounded(loop)), true, false);
  }
}

bool is_hot_function(function *fn) {
  return profile_status_for_fn(fn) == PROFILE_READ && fn->cfg->count_max.ipa().nonzero_p() &&
         maybe_hot_count_p(fn, fn->cfg->count_max);
}
