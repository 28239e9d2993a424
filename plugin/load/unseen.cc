// Carries counts along calls, into functions that have no samples.
#include "load.h"

#include "function_options.h"

static SPROF_PARAMETER(clearly_hot, "unseen.clearly-hot", 8, 1, 1e9,
                       "An unseen function gets counts if its calls are this many times the hot "
                       "threshold. With fewer, "
                       "too much of it would be compiled for size");
static SPROF_PARAMETER(nearly_hot, "unseen.nearly-hot", 0.25, 0.001, 1e9,
                       "It is placed after the hot functions from this many times the threshold");

// With a space, so that no source can spell it.
static const char expected_attribute[] = "sprof expected";

bool is_expected(tree decl) {
  return lookup_attribute(expected_attribute, DECL_ATTRIBUTES(decl));
}

// The profile knows of other units' calls, and the unit of those that are new.
double carried_calls::calls_to(cgraph_node *node) {
  double calls = 0;
  for (cgraph_edge *call = node->callers; call; call = call->next_caller) {
    if (const double *entered = expected.get(call->caller))
      calls += *entered * call->sreal_frequency().to_double();
    else if (call->count.ipa().nonzero_p() && (double)call->count.ipa().to_gcov_type() > once())
      calls += (double)call->count.ipa().to_gcov_type();
  }
  if (TREE_PUBLIC(node->decl))
    calls =
        fmax(calls, count_scale() * sprof_store_unseen_calls(unit.store, linkage_name(node->decl)));
  // Guessed loops and chains of calls must not make anything hotter than what was measured.
  return fmin(calls, (double)profile_info->sum_max);
}

bool carried_calls::carry_into(cgraph_node *node, sprof_flow *flow) {
  double calls = calls_to(node), threshold = (double)hot_threshold();
  if (calls < nearly_hot * threshold || node->frequency == NODE_FREQUENCY_UNLIKELY_EXECUTED ||
      profile_status_for_fn(cfun) != PROFILE_GUESSED)
    return false;
  use_prior(flow);
  if (dump_enabled_p())
    dump_printf_loc(MSG_OPTIMIZED_LOCATIONS, dump_user_location_t::from_function_decl(node->decl),
                    "sprof: %s has no samples, but hot code calls it about %wd times\n",
                    node->name(), (HOST_WIDE_INT)calls);
  add_attribute(node->decl, expected_attribute);
  if (calls < clearly_hot * threshold) {
    expected.put(node, calls);
    return true;
  }
  basic_block block;
  FOR_ALL_BB_FN (block, cfun)
    flow->blocks.items[block->index].count = 0;
  flow->blocks.items[ENTRY_BLOCK].count = (uint64_t)calls;
  set_counts(cfun, *flow, 0, false);
  compute_function_frequency();
  use_feedback_options(node, false);
  return true;
}
