// Hands recorded values to GCC's own transformations, which test each before they rely on it: the
// targets of indirect calls, which at link time are found in other units, and sizes.
#include "plugin.h"

static const size_t max_targets = 4;

static int profile_id(const sprof_symbol *symbol) {
  uint64_t hash = sprof_hash(symbol->name, sprof_name_stem(symbol->name), 0);
  return MAX((int)(sprof_hash(symbol->owner, strlen(symbol->owner), hash) & INT_MAX), 1);
}

void set_profile_id(cgraph_node *node, const sprof_symbol *symbol) {
  // Only its trampoline can call such a function through a pointer; GCC would crash inlining it.
  // And a caller that names one in a section of its own would refer to that section.
  if (!DECL_STATIC_CHAIN(node->decl) && !has_named_section(node))
    node->profile_id = profile_id(symbol);
}

// Returns the counters: the total, how many values there are, and then each with its count.
static gcov_type *add_histogram(gcall *call, hist_type type, tree operand, gcov_type total,
                                size_t values) {
  histogram_value histogram = gimple_alloc_histogram_value(cfun, type, call, operand);
  histogram->n_counters = (unsigned)(2 + 2 * values);
  gcov_type *counters = histogram->hvalue.counters = XCNEWVEC(gcov_type, histogram->n_counters);
  counters[0] = total;
  counters[1] = (gcov_type)values;
  gimple_add_histogram_value(cfun, call, histogram);
  return counters;
}

static void name_targets(gcall *call, const sprof_targets &targets, double calls) {
  size_t count = MIN(targets.count, max_targets);
  // Shares are all that GCC takes from here. Calls to code without a map have no target.
  const double whole = 1 << 20;
  gcov_type *counters =
      add_histogram(call, HIST_TYPE_INDIR_CALL, gimple_call_fn(call), (gcov_type)whole, count);
  for (size_t i = 0; i < count; i++) {
    counters[2 + 2 * i] = profile_id(targets.items[i].callee);
    counters[3 + 2 * i] = (gcov_type)(whole * (double)targets.items[i].count / calls);
  }
  if (dump_enabled_p())
    dump_printf_loc(MSG_NOTE, call, "sprof: %d%% of these calls go to %s\n",
                    (int)lround(100 * (double)counters[3] / whole), targets.items[0].callee->name);
}

// _FORTIFY_SOURCE turns calls into these, whose fourth argument is the size of the object.
static bool is_checked(gcall *call) {
  for (built_in_function code :
       {BUILT_IN_MEMCPY_CHK, BUILT_IN_MEMMOVE_CHK, BUILT_IN_MEMPCPY_CHK, BUILT_IN_MEMSET_CHK})
    if (gimple_call_builtin_p(call, code))
      return true;
  return false;
}

// GCC's transformation passes over checked calls. The copy for the usual size is checked too, and
// GCC expands it once it knows that the object is large enough, or that its size cannot be known.
static bool specialize_checked(gcall *call, uint64_t usual, double share) {
  if (stmt_ends_bb_p(call))
    return false;
  tree size = gimple_call_arg(call, 2), constant = build_int_cst(TREE_TYPE(size), usual);
  gcond *test = gimple_build_cond(EQ_EXPR, size, constant, NULL_TREE, NULL_TREE);
  gimple_stmt_iterator at = gsi_for_stmt(call);
  gsi_insert_before(&at, test, GSI_SAME_STMT);
  edge to_other = split_block(gimple_bb(test), test);
  edge from_other = split_block(to_other->dest, call);
  basic_block head = to_other->src, join = from_other->dest, fast = create_empty_bb(head);
  if (current_loops)
    add_bb_to_loop(fast, head->loop_father);
  edge to_fast = make_edge(head, fast, EDGE_TRUE_VALUE);
  edge from_fast = make_single_succ_edge(fast, join, EDGE_FALLTHRU);
  to_other->flags = EDGE_FALSE_VALUE;
  const int whole = 1000;
  to_fast->probability = profile_probability::always().apply_scale((int)(whole * share), whole);
  to_other->probability = to_fast->probability.invert();
  fast->count = to_fast->count();
  to_other->dest->count = to_other->count();

  auto *copy = as_a<gcall *>(gimple_copy(call));
  gimple_call_set_arg(copy, 2, constant);
  gimple_set_vdef(copy, NULL_TREE);
  gimple_set_vuse(copy, NULL_TREE);
  suppress_warning(copy);
  tree result = gimple_call_lhs(call);
  if (result && TREE_CODE(result) == SSA_NAME) {
    gimple_call_set_lhs(call, make_ssa_name(TREE_TYPE(result)));
    gimple_call_set_lhs(copy, make_ssa_name(TREE_TYPE(result)));
    gphi *phi = create_phi_node(result, join);
    add_phi_arg(phi, gimple_call_lhs(call), from_other, UNKNOWN_LOCATION);
    add_phi_arg(phi, gimple_call_lhs(copy), from_fast, UNKNOWN_LOCATION);
    update_stmt(call);
  }
  at = gsi_start_bb(fast);
  gsi_insert_after(&at, copy, GSI_NEW_STMT);
  mark_virtual_operands_for_renaming(cfun);
  if (dump_enabled_p())
    dump_printf_loc(MSG_OPTIMIZED_LOCATIONS, call, "sprof: this checked call mostly has size %d\n",
                    (int)usual);
  return true;
}

// GCC tests for the usual size, if there is one, and then copies or fills without a call.
static bool name_size(gcall *call, sprof_note size, double calls) {
  profile_count count = gimple_bb(call)->count;
  if (2 * (double)size.count <= calls || !gimple_call_builtin_p(call, BUILT_IN_NORMAL) ||
      (gimple_call_num_args(call) != 3 && !is_checked(call)) ||
      TREE_CODE(gimple_call_arg(call, 2)) != SSA_NAME || size.value > SPROF_MAX_SIZE ||
      !maybe_hot_count_p(cfun, count))
    return false;
  // Samples never prove that no other size occurs.
  double share = fmin((double)size.count / calls, 0.999);
  if (is_checked(call))
    return specialize_checked(call, size.value, share);
  gcov_type total = count.to_gcov_type();
  gcov_type *counters =
      add_histogram(call, HIST_TYPE_TOPN_VALUES, gimple_call_arg(call, 2), total, 1);
  counters[2] = (gcov_type)size.value;
  counters[3] = (gcov_type)((double)total * share);
  return true;
}

// The calls of one macro expansion share a site, whose targets are ranked only once.
static void name_all_targets(const function_view &copy, const sprof_binding *bindings,
                             const uint64_t *made) {
  struct ranking {
    sprof_targets targets;
    double calls;
  };
  sprof_table *rankings = sprof_table_create(sizeof(ranking));
  sprof_foreach (call, &copy.view.calls) {
    if (*call->callee)
      continue;
    const void *key[] = {call->site.calls, bindings[call->context].instance};
    bool added;
    auto *site = static_cast<ranking *>(sprof_table_get(rankings, key, sizeof key, &added));
    if (added) {
      sprof_call_targets(call, bindings, &site->targets);
      sprof_foreach (target, &site->targets)
        site->calls += (double)target->count;
      site->calls = fmax(site->calls, (double)made[call - copy.view.calls.items]);
    }
    if (site->targets.count && site->targets.items[0].count)
      name_targets(copy.calls[call->place], site->targets, site->calls);
  }
  for (size_t i = 0; i < sprof_table_count(rankings); i++)
    free(static_cast<ranking *>(sprof_table_value(rankings, i))->targets.items);
  sprof_table_destroy(rankings);
}

void use_values(const function_view &copy, const sprof_binding *bindings) {
  if (OPTION_SET_P(flag_value_profile_transformations) && !flag_value_profile_transformations)
    return;
  SPROF_AUTO uint64_t *made = sprof_site_counts(&copy.view, bindings);
  auto calls_of = [&](const sprof_view_call *call) {
    return (double)made[call - copy.view.calls.items];
  };
  bool has_sizes = false;
  if (step_is_enabled("sizes") && may_grow(cfun->decl))
    sprof_foreach (call, &copy.view.calls)
      has_sizes |=
          name_size(copy.calls[call->place], sprof_call_size(call, bindings), calls_of(call));
  if (has_sizes) {
    free_dominance_info(CDI_DOMINATORS);
    gimple_value_profile_transformations();
    free_dominance_info(CDI_DOMINATORS);
    update_ssa(TODO_update_ssa);
    free_dominance_info(CDI_DOMINATORS);
  }
  name_all_targets(copy, bindings, made);
}
