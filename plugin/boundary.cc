// GCC scales a clone or an inlined copy by the counts of the calls to it, which is sound only if
// every call has a count. With samples, a function that is entered once may hold the hottest loop
// and be called from code that was never seen; and code that was never seen may matter to other
// inputs. These passes keep each side as the profile has it.
#include "plugin.h"

// Up to this size a function is inlined for the sake of size alone, and has no loop to lose.
static const int small_function = 30;

static hash_map<cgraph_node *, profile_count> *shielded;

static bool has_counts(const cgraph_node *node) {
  return node->count.ipa().nonzero_p();
}

static bool is_hot_within(const cgraph_node *node) {
  return has_counts(node) && node->frequency == NODE_FREQUENCY_HOT &&
         node->count.ipa().to_gcov_type() < get_hot_bb_threshold();
}

// Constant propagation divides only counts that hold across functions among its clones.
unsigned shield_counts(function *) {
  shielded = new hash_map<cgraph_node *, profile_count>;
  cgraph_node *node;
  FOR_EACH_FUNCTION_WITH_GIMPLE_BODY (node) {
    if (profile_info && is_hot_within(node)) {
      shielded->put(node, node->count);
      node->count = node->count.guessed_local();
    }
  }
  return 0;
}

static void restore_counts() {
  cgraph_node *node;
  FOR_EACH_FUNCTION (node) {
    const profile_count *count = shielded->get(node);
    if (!count && node->clone_of)
      count = shielded->get(node->clone_of);
    if (count)
      node->count = *count;
  }
  delete shielded;
}

static const char *reason_to_keep(cgraph_edge *call) {
  cgraph_node *callee = call->callee->ultimate_alias_target();
  if (!callee->definition || DECL_DISREGARD_INLINE_LIMITS(callee->decl) ||
      DECL_EXTERNAL(callee->decl) || !ipa_size_summaries->get(callee) ||
      lookup_attribute("flatten", DECL_ATTRIBUTES(call->caller->decl)))
    return nullptr;
  if (!call->caller->count.ipa_p() && is_hot_within(callee))
    return "it has hot loops, and its caller has no samples";
  if (has_counts(call->caller) && !callee->count.ipa_p() && !call->maybe_hot_p() &&
      ipa_size_summaries->get(callee)->size > small_function)
    return "it has no samples, and would be compiled for size here";
  return nullptr;
}

unsigned guard_boundaries(function *) {
  restore_counts();
  if (!profile_info || !ipa_size_summaries)
    return 0;
  cgraph_node *node;
  FOR_EACH_DEFINED_FUNCTION (node) {
    for (cgraph_edge *call = node->callees; call; call = call->next_callee) {
      if (!call->inline_failed || cgraph_inline_failed_type(call->inline_failed) == CIF_FINAL_ERROR)
        continue;
      const char *reason = reason_to_keep(call);
      if (!reason)
        continue;
      call->inline_failed = CIF_UNSPECIFIED;
      if (dump_enabled_p())
        dump_printf_loc(MSG_MISSED_OPTIMIZATION, call->call_stmt, "sprof: not inlining %C: %s\n",
                        call->callee, reason);
    }
  }
  return 0;
}
