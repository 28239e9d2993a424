// Tests for the usual size of a call that copies or fills memory, and does that one without a call.
#include "steps.h"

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
static bool name_size(gcall *call, const note_share &usual) {
  const sprof_note &size = usual.note;
  profile_count count = gimple_bb(call)->count;
  if (usual.share <= usual_share || !gimple_call_builtin_p(call, BUILT_IN_NORMAL) ||
      (gimple_call_num_args(call) != 3 && !is_checked(call)) ||
      TREE_CODE(gimple_call_arg(call, 2)) != SSA_NAME || size.value > SPROF_MAX_SIZE ||
      !maybe_hot_count_p(cfun, count))
    return false;
  double share = fmin(usual.share, most_share);
  if (is_checked(call))
    return specialize_checked(call, size.value, share);
  gcov_type total = count.to_gcov_type();
  gcov_type *counters =
      add_histogram(call, HIST_TYPE_TOPN_VALUES, gimple_call_arg(call, 2), total, 1);
  counters[2] = (gcov_type)size.value;
  counters[3] = (gcov_type)((double)total * share);
  return true;
}

bool may_test_sizes(function *fn) {
  return may_use_values() && is_hot_and_may_grow(fn);
}

unsigned test_usual_sizes(function *fn) {
  statement_notes sizes(fn, SPROF_NOTE_SIZE);
  bool has_sizes = false;
  for (gimple *call : sizes.statements)
    has_sizes |= name_size(as_a<gcall *>(call), sizes.of(call).items[0]);
  if (has_sizes) {
    free_dominance_info(CDI_DOMINATORS);
    gimple_value_profile_transformations();
    free_dominance_info(CDI_DOMINATORS);
    update_ssa(TODO_update_ssa);
    free_dominance_info(CDI_DOMINATORS);
  }
  return 0;
}
