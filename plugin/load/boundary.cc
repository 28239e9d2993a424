// GCC scales a clone or an inlined copy by the counts of the calls to it, which is sound only if
// every call has a count. With samples, a function that is entered once may hold the hottest loop
// and be called from code that was never seen; and code that was never seen may matter to other
// inputs. These passes keep each side as the profile has it.
#include "load.h"

#include "function_options.h"
#include "guards/guards.h"

static SPROF_PARAMETER(
    small_function, "boundary.small-function", 30, 0, 1e6,
    "Up to this size a function is inlined for the sake of size alone, and has no loop to lose");

static bool has_counts(const cgraph_node *node) {
  return node->count.ipa().nonzero_p();
}

static bool is_hot_within(const cgraph_node *node) {
  return has_counts(node) && node->frequency == NODE_FREQUENCY_HOT &&
         node->count.ipa().to_gcov_type() < get_hot_bb_threshold();
}

// Its body would be scaled up by a count that nothing measured.
static bool is_entered_by_guess(const cgraph_edge *call, const cgraph_node *callee) {
  return burst_grain() > 0 && (double)callee->count.ipa().to_gcov_type() <= once() &&
         call->count.ipa().nonzero_p() && (double)call->count.ipa().to_gcov_type() > 2 * once();
}

// The counts before constant propagation, which gives a clone only what its callers have.
static struct saved_counts {
  hash_map<cgraph_node *, profile_count> nodes;
  hash_map<cgraph_edge *, profile_count> calls;
  cgraph_2edge_hook_list *on_copy;
  cgraph_edge_hook_list *on_removal;
} * saved;

template <class Visit> static void for_each_call(cgraph_node *node, Visit visit) {
  for (cgraph_edge *call = node->callees; call; call = call->next_callee)
    visit(call);
  for (cgraph_edge *call = node->indirect_calls; call; call = call->next_callee)
    visit(call);
}

static void copy_saved(cgraph_edge *from, cgraph_edge *to, void *) {
  if (const profile_count *count = saved->calls.get(from))
    saved->calls.put(to, profile_count(*count));
}

static void forget_saved(cgraph_edge *call, void *) {
  saved->calls.remove(call);
}

unsigned save_counts(function *) {
  saved = new saved_counts;
  saved->on_copy = symtab->add_edge_duplication_hook(copy_saved, nullptr);
  saved->on_removal = symtab->add_edge_removal_hook(forget_saved, nullptr);
  cgraph_node *node;
  FOR_EACH_FUNCTION_WITH_GIMPLE_BODY (node) {
    if (has_counts(node)) {
      saved->nodes.put(node, node->count);
      for_each_call(node, [](cgraph_edge *call) { saved->calls.put(call, call->count); });
    }
  }
  return 0;
}

static void rescale_calls(cgraph_node *node, profile_count whole) {
  for_each_call(node, [&](cgraph_edge *call) {
    const profile_count *before = saved->calls.get(call);
    call->count = before ? before->apply_scale(node->count, whole) : node->count;
  });
}

// A clone that callers without counts may run must not be taken for dead.
static void revive(cgraph_node *clone, profile_count whole) {
  profile_count count = profile_count::zero();
  bool uncounted = false;
  for (cgraph_edge *call = clone->callers; call; call = call->next_caller) {
    uncounted |= !call->count.ipa_p();
    if (call->count.ipa().nonzero_p())
      count += call->count.ipa();
  }
  if (!count.nonzero_p() && !uncounted)
    return;
  clone->count = count.nonzero_p() ? count : profile_count::from_gcov_type((gcov_type)once());
  rescale_calls(clone, whole);
}

static void restore_counts() {
  SPROF_AUTO cgraph_node **nodes = SPROF_NEW(cgraph_node *, symtab->cgraph_count);
  int count = ipa_reverse_postorder(nodes);
  for (cgraph_node **node = nodes; node < nodes + count; node++) {
    (*node)->aux = nullptr;
    allow_cloning((*node)->decl);
    const profile_count *whole = saved->nodes.get((*node)->clone_of ? (*node)->clone_of : *node);
    if (whole && (*node)->clone_of && !has_counts(*node))
      revive(*node, *whole);
    // Where GCC falls back on an estimate, it may leave calls at odds with their blocks.
    if (whole && (*node)->count.nonzero_p() && !(*node)->count.ipa_p())
      rescale_calls(*node, *whole);
  }
  symtab->remove_edge_duplication_hook(saved->on_copy);
  symtab->remove_edge_removal_hook(saved->on_removal);
  delete saved;
}

static bool is_inlined_without_profile(cgraph_edge *call, cgraph_node *callee) {
  return estimate_edge_growth(call) <= size_inlined_without_profile(callee->decl) ||
         (callee->local && callee->callers && !callee->callers->next_caller);
}

static const char *reason_to_keep(cgraph_edge *call) {
  cgraph_node *callee = call->callee->ultimate_alias_target();
  if (!callee->definition || DECL_DISREGARD_INLINE_LIMITS(callee->decl) ||
      DECL_EXTERNAL(callee->decl) || !ipa_size_summaries->get(callee) ||
      lookup_attribute("flatten", DECL_ATTRIBUTES(call->caller->decl)))
    return nullptr;
  if (leaves_its_section(callee, call->caller) || looks_at_its_frame(callee))
    return has_counts(call->caller) && !is_inlined_without_profile(call, callee)
               ? "it has a section of its own, or looks at its frame"
               : nullptr;
  if (has_named_section(call->caller))
    return nullptr;
  if (!call->caller->count.ipa_p() && is_hot_within(callee))
    return "it has hot loops, and its caller has no samples";
  if (is_hot_within(callee) && is_entered_by_guess(call, callee))
    return "it has hot loops, and this call was never seen";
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
