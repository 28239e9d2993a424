// Unrolls each hot loop as far as the share of the program's time that it saves pays for the code.
// GCC's own limits are the same for the hottest loop and for one that hardly matters.
#include "loop_costs.h"

typedef bool unrolling_rule(const sprof_loop_costs *, unsigned trips);

// Marks loops as `#pragma GCC unroll` does, and returns their numbers.
static auto_vec<int> ask_for_complete_unrolling(function *fn, unrolling_rule *should_unroll,
                                                unsigned least_depth) {
  auto_vec<int> asked;
  for (auto *loop : loops_list(fn, LI_ONLY_INNERMOST)) {
    if (loop_depth(loop) < least_depth || !may_copy_body(loop))
      continue;
    HOST_WIDE_INT latches = max_loop_iterations_int(loop);
    if (latches < 1 || latches >= SPROF_MAX_TRIPS)
      continue;
    sprof_loop_costs costs = costs_of(loop);
    auto trips = (unsigned short)(latches + 1);
    if (!should_unroll(&costs, trips))
      continue;
    remark(MSG_OPTIMIZED_LOCATIONS, place_of(loop), "unrolling all %d rounds of this loop", trips);
    loop->unroll = trips;
    asked.safe_push(loop->num);
  }
  return asked;
}

// Whether any loop has gone, so that the one around it may now be innermost.
static bool have_unrolled(function *fn, opt_pass *unroller, const vec<int> &asked) {
  if (asked.is_empty())
    return false;
  unroller->execute(fn);
  bool progress = false;
  for (int number : asked) {
    if (class loop *left = get_loop(fn, (unsigned)number))
      left->unroll = 0;
    else
      progress = true;
  }
  return progress;
}

static auto_vec<int> ask_for_early_unrolling(function *fn) {
  loop_analysis analysis;
  return ask_for_complete_unrolling(fn, sprof_should_unroll_early, 2);
}

unsigned unroll_short_loops(function *fn) {
  static opt_pass *unroller = make_pass_complete_unrolli(g);
  while (have_unrolled(fn, unroller, ask_for_early_unrolling(fn)))
    continue;
  return TODO_cleanup_cfg;
}

static bool unroll_partly(class loop *loop) {
  sprof_loop_costs costs = costs_of(loop);
  unsigned factor = sprof_unrolling_factor(&costs);
  if (factor == 1 || costs.counting_time == 0)
    return false;
  remark(MSG_OPTIMIZED_LOCATIONS, place_of(loop), "unrolling this loop %u times", factor);
  tree_niter_desc rounds;
  if (!can_unroll_loop_p(loop, factor, &rounds)) {
    // GCC's late unroller also takes loops with several exits, but cannot merge their addresses.
    loop->unroll = (unsigned short)factor;
    cfun->has_unroll = true;
    return false;
  }
  initialize_original_copy_tables();
  tree_unroll_loop(loop, factor, &rounds);
  free_original_copy_tables();
  scev_reset();
  return true;
}

unsigned unroll_hot_loops(function *fn) {
  static opt_pass *unroller = make_pass_complete_unroll(g);
  while (have_unrolled(fn, unroller,
                       ask_for_complete_unrolling(fn, sprof_should_unroll_completely, 1)))
    continue;
  // GCC will then unroll them all. Unasked, later releases turn the first on for the tiniest loops.
  if (OPTION_SET_P(flag_unroll_loops) || flag_unroll_all_loops)
    return 0;
  bool changed = false;
  for (auto *loop : loops_list(fn, LI_ONLY_INNERMOST))
    changed |= may_copy_body(loop) && unroll_partly(loop);
  return changed ? TODO_cleanup_cfg : 0;
}
