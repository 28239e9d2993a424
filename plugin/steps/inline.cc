// Inlines hot calls that GCC's fixed size limits refuse. A call is worth it if the share of the
// whole program's time that it saves pays for the code that it adds.
#include "steps.h"

#include "guards/guards.h"

namespace {

struct inliner {
  typedef fibonacci_heap<sreal, cgraph_edge> queue_type;
  queue_type queue{sreal::min()};
  hash_map<cgraph_edge *, fibonacci_node<sreal, cgraph_edge> *> queued;
  hash_set<cgraph_node *> recursive, perhaps_recursive;
  sprof_call_graph *seen_calls;

  bool stack_fits(cgraph_edge *call, cgraph_node *callee);
  double yield_of(cgraph_edge *call);
  void consider(cgraph_edge *call);
  void consider_calls_of(cgraph_node *node);
  void run();
};

} // namespace

static cgraph_node *outermost(cgraph_edge *call) {
  return call->caller->inlined_to ? call->caller->inlined_to : call->caller;
}

static bool is_recursive(cgraph_edge *call, const cgraph_node *callee) {
  for (cgraph_node *node = call->caller;; node = node->callers->caller) {
    if (node->decl == callee->decl)
      return true;
    if (!node->inlined_to)
      return false;
  }
}

// Saved options remember which of them the user set, also at link time.
static bool has_inlining_limits(tree saved) {
  static gcc_options options, set;
  options = global_options;
  cl_optimization_restore(&options, &set, TREE_OPTIMIZATION(saved));
  // -finline-limit marks nothing as set, but makes the first two equal.
  return options.x_param_max_inline_insns_auto == options.x_param_max_inline_insns_single ||
         set.x_param_max_inline_insns_auto || set.x_param_max_inline_insns_single ||
         set.x_param_inline_unit_growth || set.x_param_large_function_growth ||
         set.x_param_large_function_insns;
}

static bool options_allow(tree caller, tree callee) {
  tree options = options_of(caller);
  if (options != options_of(callee) || !may_grow(caller) || !may_grow(callee))
    return false;
  if (!DECL_DECLARED_INLINE_P(callee) && !(opt_for_fn(caller, flag_inline_functions) &&
                                           opt_for_fn(caller, flag_inline_small_functions)))
    return false;
  static tree last_options;
  static bool last_has_limits;
  if (options != last_options)
    last_has_limits = has_inlining_limits(last_options = options);
  return !last_has_limits;
}

static bool frames_agree(tree caller, tree callee) {
  tree first = DECL_FUNCTION_PERSONALITY(caller), second = DECL_FUNCTION_PERSONALITY(callee);
  return (!first || !second || first == second) && !flag_tm && !flag_live_patching &&
         !lookup_attribute("no_sanitize", DECL_ATTRIBUTES(caller)) &&
         !lookup_attribute("no_sanitize", DECL_ATTRIBUTES(callee));
}

// As strict as GCC's own test, which plugins cannot call, or stricter.
static bool is_allowed(cgraph_edge *call) {
  if (!call->inline_failed || cgraph_inline_failed_type(call->inline_failed) == CIF_FINAL_ERROR)
    return false;
  cgraph_node *caller = outermost(call);
  availability available;
  cgraph_node *callee = call->callee->ultimate_alias_target(&available, caller);
  const ipa_fn_summary *summary = ipa_fn_summaries->get(callee);
  return callee->definition && available > AVAIL_INTERPOSABLE && summary && summary->inlinable &&
         !callee->calls_comdat_local && !caller->thunk && !callee->thunk &&
         ipa_fn_summaries->get(caller) && !is_recursive(call, callee) &&
         !leaves_its_section(callee, caller) && !looks_at_its_frame(callee) &&
         frames_agree(caller->decl, callee->decl) && scrubbing_agrees(caller, callee) &&
         options_allow(caller->decl, callee->decl) &&
         targetm.target_option.can_inline_p(caller->decl, callee->decl);
}

bool inliner::stack_fits(cgraph_edge *call, cgraph_node *callee) {
  cgraph_node *caller = outermost(call);
  HOST_WIDE_INT more = ipa_fn_summaries->get(callee)->estimated_stack_size;
  HOST_WIDE_INT own = ipa_size_summaries->get(caller)->estimated_self_stack_size;
  HOST_WIDE_INT needed = ipa_get_stack_frame_offset(call->caller) +
                         ipa_size_summaries->get(call->caller)->estimated_self_stack_size + more;
  bool grows = more && needed > ipa_fn_summaries->get(caller)->estimated_stack_size;
  // Spills can share the caller's slots, if it has any.
  bool adds_spills = spills(callee) && !spills(caller);
  if ((grows || adds_spills) && perhaps_recursive.contains(caller)) {
    if (recursive.contains(caller) ||
        sprof_call_graph_has_cycle(seen_calls, linkage_name(caller->decl)))
      return false;
    if (grows && (double)(needed - own) >
                     fmax(unseen_recursion_growth, unseen_recursion_factor * (double)own))
      return false;
  }
  return !grows || needed <= opt_for_fn(caller->decl, param_large_stack_frame) ||
         needed <= own + own * opt_for_fn(caller->decl, param_stack_frame_growth) / 100;
}

// The share of the program's time saved for each unit of size; 0 if the call must stay.
double inliner::yield_of(cgraph_edge *call) {
  if (!call->count.ipa().nonzero_p() || !call->maybe_hot_p() || !is_allowed(call))
    return 0;
  cgraph_node *callee = call->callee->ultimate_alias_target();
  int growth = estimate_edge_growth(call);
  if (growth > max_growth || !stack_fits(call, callee) ||
      ipa_size_summaries->get(outermost(call))->size + growth > max_function_size)
    return 0;
  sreal general_time;
  sreal special_time = estimate_edge_time(call, &general_time);
  double saved = ipa_call_summaries->get(call)->call_stmt_time + hidden_call_time +
                 fmax((general_time - special_time).to_double(), 0) -
                 risk * fmax(special_time.to_double() - short_time, 0);
  return (double)call->count.ipa().to_gcov_type() * saved / program_time() / MAX(growth, 1);
}

static sreal key_for(double yield) {
  return sreal(-(int64_t)(fmin(yield, 1) * 0x1p50));
}

void inliner::consider(cgraph_edge *call) {
  double yield = queued.get(call) ? 0 : yield_of(call);
  if (yield >= price_of_size)
    queued.put(call, queue.insert(key_for(yield), call));
}

void inliner::consider_calls_of(cgraph_node *node) {
  for (cgraph_edge *call = node->callees; call; call = call->next_callee) {
    if (call->inline_failed)
      consider(call);
    else
      consider_calls_of(call->callee);
  }
}

static void forget(cgraph_edge *call, void *data) {
  auto *self = static_cast<inliner *>(data);
  if (auto **entry = self->queued.get(call)) {
    self->queue.delete_node(*entry);
    self->queued.remove(call);
  }
}

// Inlining changes the yield of other calls, so each is judged again when its turn comes.
void inliner::run() {
  while (!queue.empty()) {
    sreal promised = queue.min_key();
    cgraph_edge *call = queue.extract_min();
    queued.remove(call);
    double yield = yield_of(call);
    if (yield < price_of_size)
      continue;
    if (key_for(yield) > promised) {
      consider(call);
      continue;
    }
    if (dump_enabled_p())
      dump_printf_loc(MSG_OPTIMIZED_LOCATIONS, call->call_stmt,
                      "sprof: inlining %C into %C: called %wd times, adds size %d\n", call->callee,
                      outermost(call), (HOST_WIDE_INT)call->count.ipa().to_gcov_type(),
                      estimate_edge_growth(call));
    auto_vec<cgraph_edge *> made_direct;
    inline_call(call, true,
                opt_for_fn(call->caller->decl, flag_indirect_inlining) ? &made_direct : nullptr,
                nullptr, true);
    consider_calls_of(call->callee);
  }
}

bool may_inline(function *) {
  return profile_info && ipa_fn_summaries && !settings.small_code;
}

unsigned inline_hot_calls(function *) {
  inliner inliner;
  find_call_cycles(false, &inliner.recursive);
  find_call_cycles(true, &inliner.perhaps_recursive);
  inliner.seen_calls = sprof_call_graph_create(unit.store);
  cgraph_edge_hook_list *hook = symtab->add_edge_removal_hook(forget, &inliner);
  cgraph_node *node;
  FOR_EACH_DEFINED_FUNCTION (node)
    if (!node->inlined_to && !node->alias)
      inliner.consider_calls_of(node);
  inliner.run();
  symtab->remove_edge_removal_hook(hook);
  sprof_call_graph_destroy(inliner.seen_calls);
  return TODO_remove_functions;
}
