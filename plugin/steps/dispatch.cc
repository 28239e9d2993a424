#include "dispatch.h"

static bool can_pass_on(tree decl) {
  for (tree parameter = DECL_ARGUMENTS(decl); parameter; parameter = DECL_CHAIN(parameter))
    if (DECL_BY_REFERENCE(parameter) || TREE_ADDRESSABLE(TREE_TYPE(parameter)) ||
        variably_modified_type_p(TREE_TYPE(parameter), decl) || TREE_THIS_VOLATILE(parameter))
      return false;
  tree result = TREE_TYPE(DECL_RESULT(decl));
  return !stdarg_p(TREE_TYPE(decl)) && !DECL_STATIC_CHAIN(decl) && !TREE_THIS_VOLATILE(decl) &&
         (prototype_p(TREE_TYPE(decl)) || !DECL_ARGUMENTS(decl)) &&
         (VOID_TYPE_P(result) ||
          (is_gimple_reg_type(result) && !aggregate_value_p(DECL_RESULT(decl), decl)));
}

bool can_be_cloned(cgraph_node *node) {
  tree decl = node->decl;
  function *fn = DECL_STRUCT_FUNCTION(decl);
  return tree_versionable_function_p(decl) && can_pass_on(decl) && !DECL_EXTERNAL(decl) &&
         !DECL_DISREGARD_INLINE_LIMITS(decl) &&
         !lookup_attribute("target_clones", DECL_ATTRIBUTES(decl)) &&
         !DECL_FUNCTION_VERSIONED(decl) && !node->offloadable && !node->calls_comdat_local &&
         !node->comdat_local_p() && !has_named_section(node) && !must_not_be_copied(decl) &&
         !looks_at_its_frame(node) && !fn->calls_setjmp && !fn->has_simduid_loops;
}

tree clone_function(cgraph_node *node, const char *suffix, tree target) {
  cgraph_node *clone = node->create_version_clone_with_body(vNULL, nullptr, nullptr, nullptr,
                                                            nullptr, suffix, target);
  if (!clone)
    return NULL_TREE;
  // Equal options in a node of their own would keep the `inline` step out.
  DECL_FUNCTION_SPECIFIC_OPTIMIZATION(clone->decl) =
      DECL_FUNCTION_SPECIFIC_OPTIMIZATION(node->decl);
  return clone->decl;
}

static void append(basic_block block, gimple *statement) {
  gimple_set_location(statement, DECL_SOURCE_LOCATION(cfun->decl));
  gimple_stmt_iterator end = gsi_last_bb(block);
  gsi_insert_after(&end, statement, GSI_NEW_STMT);
}

static void return_call_of(tree clone, tree constants, basic_block block) {
  auto_vec<tree> arguments;
  for (tree parameter = DECL_ARGUMENTS(cfun->decl); parameter; parameter = DECL_CHAIN(parameter)) {
    tree argument = parameter;
    if (tree known = purpose_member(parameter, constants))
      argument = TREE_VALUE(known);
    else if (is_gimple_reg(parameter))
      argument = get_or_create_ssa_default_def(cfun, parameter);
    else if (is_gimple_reg_type(TREE_TYPE(parameter)))
      append(block, gimple_build_assign(argument = make_ssa_name(TREE_TYPE(parameter)), parameter));
    arguments.safe_push(argument);
  }
  tree type = TREE_TYPE(DECL_RESULT(cfun->decl));
  tree result = VOID_TYPE_P(type) ? NULL_TREE : make_ssa_name(type);
  gcall *call = gimple_build_call_vec(clone, arguments);
  gimple_call_set_lhs(call, result);
  append(block, call);
  append(block, gimple_build_return(result));
  make_single_succ_edge(block, EXIT_BLOCK_PTR_FOR_FN(cfun), 0);
}

void dispatch_to(tree clone, gimple_seq code, tree condition, double own_share, tree constants) {
  profile_probability stays =
      profile_probability::from_reg_br_prob_base((int)(own_share * REG_BR_PROB_BASE));
  basic_block entry = ENTRY_BLOCK_PTR_FOR_FN(cfun), block;
  FOR_EACH_BB_FN (block, cfun)
    block->count = block->count.apply_probability(stays);
  basic_block test = split_edge(single_succ_edge(entry)), call = create_empty_bb(test);
  add_bb_to_loop(call, entry->loop_father);
  edge own = single_succ_edge(test), other = make_edge(test, call, EDGE_TRUE_VALUE);
  own->flags = EDGE_FALSE_VALUE;
  own->probability = stays;
  other->probability = stays.invert();
  call->count = other->count();
  gimple_seq_add_stmt(&code,
                      gimple_build_cond(NE_EXPR, condition, build_zero_cst(TREE_TYPE(condition)),
                                        NULL_TREE, NULL_TREE));
  gimple_seq_set_location(code, DECL_SOURCE_LOCATION(cfun->decl));
  gimple_stmt_iterator end = gsi_last_bb(test);
  gsi_insert_seq_after(&end, code, GSI_NEW_STMT);
  return_call_of(clone, constants, call);
  mark_virtual_operands_for_renaming(cfun);
  update_ssa(TODO_update_ssa);
  free_dominance_info(CDI_DOMINATORS);
  cgraph_edge::rebuild_edges();
}
