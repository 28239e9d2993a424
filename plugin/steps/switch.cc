// Tests a hot switch's dominant cases before the switch. A compare and a branch are cheaper than a
// range check, a load and an indirect jump, and later passes can thread jumps through them.
#include "steps.h"

// The likeliest case that is the only way to its block, if it dominates.
static tree dominant_case(function *fn, gswitch *choice) {
  edge best = EDGE_SUCC(gimple_bb(choice), 0);
  for (edge link : gimple_bb(choice)->succs)
    if (link->probability > best->probability)
      best = link;
  if (!best->probability.initialized_p() || probability_of(best) < dominant_share ||
      !maybe_hot_count_p(fn, best->count()) || (best->flags & EDGE_COMPLEX))
    return NULL_TREE;
  tree found = NULL_TREE;
  for (unsigned i = 0; i < gimple_switch_num_labels(choice); i++) {
    if (gimple_switch_label_bb(fn, choice, i) != best->dest)
      continue;
    if (i == 0 || found)
      return NULL_TREE;
    found = gimple_switch_label(choice, i);
  }
  return found;
}

static gcond *build_test(gimple_stmt_iterator *at, gswitch *choice, tree label) {
  tree index = gimple_switch_index(choice);
  tree low = fold_convert(TREE_TYPE(index), CASE_LOW(label));
  if (!CASE_HIGH(label))
    return gimple_build_cond(EQ_EXPR, index, low, NULL_TREE, NULL_TREE);
  tree type = unsigned_type_for(TREE_TYPE(index));
  low = fold_convert(type, low);
  gimple_seq steps = nullptr;
  tree offset = gimple_build(&steps, MINUS_EXPR, type, gimple_convert(&steps, type, index), low);
  gsi_insert_seq_before(at, steps, GSI_SAME_STMT);
  tree span = int_const_binop(MINUS_EXPR, fold_convert(type, CASE_HIGH(label)), low);
  return gimple_build_cond(LE_EXPR, offset, span, NULL_TREE, NULL_TREE);
}

// The case stays in the switch too, so that the table keeps its shape.
static void test_first(function *fn, gswitch *choice, tree label) {
  basic_block head = gimple_bb(choice);
  edge old_way = find_edge(head, label_to_block(fn, CASE_LABEL(label)));
  profile_probability share = old_way->probability;
  gimple_stmt_iterator at = gsi_for_stmt(choice);
  gcond *test = build_test(&at, choice, label);
  gimple_set_location(test, gimple_location(choice));
  gsi_insert_before(&at, test, GSI_SAME_STMT);

  edge onward = split_block(head, test);
  onward->flags = EDGE_FALSE_VALUE;
  onward->probability = share.invert();
  onward->dest->count = onward->count();
  edge shortcut = make_edge(head, old_way->dest, EDGE_TRUE_VALUE);
  shortcut->probability = share;
  for (auto phis = gsi_start_phis(old_way->dest); !gsi_end_p(phis); gsi_next(&phis))
    add_phi_arg(phis.phi(), PHI_ARG_DEF_FROM_EDGE(phis.phi(), old_way), shortcut,
                gimple_phi_arg_location_from_edge(phis.phi(), old_way));
  old_way->probability = profile_probability::guessed_never();
  if (share.invert() > profile_probability::never())
    for (edge link : onward->dest->succs)
      link->probability /= share.invert();
}

unsigned test_dominant_cases(function *fn) {
  auto_vec<gswitch *> switches;
  basic_block block;
  FOR_EACH_BB_FN (block, fn)
    if (auto *choice = safe_dyn_cast<gswitch *>(last_statement(block)))
      if (block->count.ipa_p() && EDGE_COUNT(block->succs) > 2 &&
          TREE_CODE(gimple_switch_index(choice)) == SSA_NAME)
        switches.safe_push(choice);
  bool changed = false;
  for (gswitch *choice : switches) {
    tree label;
    for (int i = 0; i < max_tests && (label = dominant_case(fn, choice)); i++) {
      SPROF_AUTO char *value = print_generic_expr_to_str(CASE_LOW(label));
      remark(MSG_OPTIMIZED_LOCATIONS, choice, "testing case %s before the switch", value);
      test_first(fn, choice, label);
      changed = true;
    }
  }
  if (!changed)
    return 0;
  free_dominance_info(CDI_DOMINATORS);
  loops_state_set(LOOPS_NEED_FIXUP);
  return TODO_cleanup_cfg;
}
