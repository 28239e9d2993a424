// Computes the address that a load such as a[f(b[i])] will have some iterations later.
//
// That takes a real load of b[i + d], which is made only if the program is bound to make it too:
// the loop's trips are known when it starts, nothing can end or hold it up sooner, every iteration
// reads b, and d shrinks towards the last one. All else is a guess that cannot trap.
#include "prefetch.h"

static bool is_plain_call(gcall *call) {
  if (!gimple_has_side_effects(call))
    return true;
  if (!gimple_call_builtin_p(call, BUILT_IN_NORMAL))
    return false;
  tree callee = gimple_call_fndecl(call);
  built_in_function code = DECL_FUNCTION_CODE(callee);
  return code == BUILT_IN_MEMCPY || code == BUILT_IN_MEMMOVE || code == BUILT_IN_MEMSET ||
         code == BUILT_IN_PREFETCH || associated_internal_fn(callee) != IFN_LAST;
}

// Whether it may never finish, or lets another thread or a device change what can be read.
static bool may_interrupt(gimple *statement) {
  if (gimple_code(statement) == GIMPLE_ASM || stmt_could_throw_p(cfun, statement))
    return true;
  if (auto *call = dyn_cast<gcall *>(statement))
    return !is_plain_call(call);
  return gimple_has_volatile_ops(statement) && !gimple_clobber_p(statement);
}

static bool always_runs_on(class loop *loop) {
  SPROF_AUTO basic_block *blocks = get_loop_body(loop);
  for (unsigned i = 0; i < loop->num_nodes; i++) {
    class loop *inner = blocks[i]->loop_father;
    if (blocks[i]->flags & BB_IRREDUCIBLE_LOOP ||
        (inner != loop && inner->header == blocks[i] && !finite_loop_p(inner)))
      return false;
    for (auto at = gsi_start_nondebug_bb(blocks[i]); !gsi_end_p(at); gsi_next_nondebug(&at))
      if (may_interrupt(gsi_stmt(at)))
        return false;
  }
  return !flag_trapv && !cfun->calls_setjmp && !cfun->has_nonlocal_label;
}

static bool is_word(tree type) {
  return (INTEGRAL_TYPE_P(type) || POINTER_TYPE_P(type)) && type_has_mode_precision_p(type) &&
         TYPE_PRECISION(type) <= BITS_PER_WORD;
}

// Whether `first` runs before `second`, of two statements that both lead to a third.
static bool precedes(gimple *first, gimple *second) {
  if (gimple_bb(first) != gimple_bb(second))
    return dominated_by_p(CDI_DOMINATORS, gimple_bb(second), gimple_bb(first));
  if (is_a<gphi *>(first) || is_a<gphi *>(second))
    return is_a<gphi *>(first);
  auto at = gsi_for_stmt(first);
  while (!gsi_end_p(at) && gsi_stmt(at) != second)
    gsi_next(&at);
  return !gsi_end_p(at);
}

namespace {

// The statements of one loop that lead to an address.
class slice {
public:
  explicit slice(class loop *loop) : loop(loop), exit(single_exit(loop)) {}

  // False if the later value of one of the statement's operands cannot be had.
  bool add_operands(gimple *statement) {
    tree operand;
    ssa_op_iter operands;
    FOR_EACH_SSA_TREE_OPERAND(operand, statement, operands, SSA_OP_USE)
    if (!add(operand))
      return false;
    return true;
  }

  bool is_empty() const {
    return members.is_empty();
  }

  void insert_prefetch(tree address, const tree_niter_desc &trips, unsigned distance) {
    tree left = count_down(trips);
    tree most = before_loop(provided(trips.assumptions, size_int(distance)));
    ahead = evaluate(&code, fold_build2(MIN_EXPR, pointer_sized_int_node, left, most));
    for (const member &item : members)
      later_values.put(item.name, evaluate(&code, later_value(item)));
    append_prefetch(&code, with_later_values(address));
    if (is_a<gphi *>(anchor)) {
      auto at = gsi_after_labels(gimple_bb(anchor));
      gsi_insert_seq_before(&at, code, GSI_SAME_STMT);
    } else {
      auto at = gsi_for_stmt(anchor);
      gsi_insert_seq_after(&at, code, GSI_SAME_STMT);
    }
  }

private:
  // A value that changes. An induction variable has a step, and so has a load's address.
  struct member {
    tree name, step;
  };

  // The new code uses what this statement has computed, or has shown to be safe.
  void follow(gimple *statement) {
    if (!anchor || precedes(anchor, statement))
      anchor = statement;
  }

  bool changes(tree value) {
    return TREE_CODE(value) == SSA_NAME && later_values.get(value);
  }

  bool any_operand_changes(gimple *statement) {
    tree operand;
    ssa_op_iter operands;
    FOR_EACH_SSA_TREE_OPERAND(operand, statement, operands, SSA_OP_USE)
    if (changes(operand))
      return true;
    return false;
  }

  bool add_member(tree name, tree step) {
    members.safe_push({name, step});
    later_values.put(name, NULL_TREE);
    return members.length() <= max_slice;
  }

  bool add(tree name) {
    gimple *source = SSA_NAME_DEF_STMT(name);
    basic_block block = gimple_bb(source);
    if (SSA_NAME_OCCURS_IN_ABNORMAL_PHI(name))
      return false;
    if (!block || !flow_bb_inside_loop_p(loop, block) || visited.add(name))
      return true;
    if (block->loop_father != loop || !is_word(TREE_TYPE(name)) ||
        visited.elements() > 4 * max_slice)
      return false;
    if (is_a<gphi *>(source))
      return add_induction_variable(name);
    if (!is_gimple_assign(source))
      return false;
    tree step;
    if (gimple_assign_load_p(source) && find_step(source, &step) && !integer_zerop(step))
      return add_index_load(source, step);
    if (!add_operands(source))
      return false;
    if (any_operand_changes(source))
      return can_repeat(source) && add_member(name, NULL_TREE);
    // A load from a fixed place, such as a table's base or mask, probably gives the same later.
    follow(source);
    return true;
  }

  bool add_induction_variable(tree name) {
    affine_iv variable;
    follow(SSA_NAME_DEF_STMT(name));
    return simple_iv(loop, loop, name, &variable, false) && add_member(name, variable.step);
  }

  bool add_index_load(gimple *load, tree step) {
    tree reference = gimple_assign_rhs1(load);
    if (TREE_CODE(step) != INTEGER_CST || may_be_nonaddressable_p(reference) ||
        contains_bitfld_component_ref_p(reference) ||
        reverse_storage_order_for_component_p(reference) ||
        !dominated_by_p(CDI_DOMINATORS, loop->latch, gimple_bb(load)))
      return false;
    misses_last_trip |= !dominated_by_p(CDI_DOMINATORS, exit->src, gimple_bb(load));
    follow(load);
    return add_member(gimple_assign_lhs(load), step);
  }

  bool can_repeat(gimple *statement) {
    switch (gimple_assign_rhs_code(statement)) {
    case TRUNC_DIV_EXPR:
    case TRUNC_MOD_EXPR:
    case EXACT_DIV_EXPR:
    case LSHIFT_EXPR:
    case RSHIFT_EXPR:
    case LROTATE_EXPR:
    case RROTATE_EXPR:
      if (TREE_CODE(gimple_assign_rhs2(statement)) != INTEGER_CST ||
          integer_zerop(gimple_assign_rhs2(statement)))
        follow(statement);
      return !changes(gimple_assign_rhs2(statement));
    CASE_CONVERT:
    case SSA_NAME:
    case POINTER_PLUS_EXPR:
    case PLUS_EXPR:
    case MINUS_EXPR:
    case MULT_EXPR:
    case NEGATE_EXPR:
    case BIT_AND_EXPR:
    case BIT_IOR_EXPR:
    case BIT_XOR_EXPR:
    case BIT_NOT_EXPR:
    case MIN_EXPR:
    case MAX_EXPR:
      return true;
    default:
      return false;
    }
  }

  tree before_loop(tree expression) {
    gimple_seq before = nullptr;
    tree value = evaluate(&before, expression);
    gsi_insert_seq_on_edge_immediate(loop_preheader_edge(loop), before);
    return value;
  }

  // The number if the condition holds, and otherwise 0.
  static tree provided(tree condition, tree number) {
    tree type = pointer_sized_int_node;
    return fold_build2(MULT_EXPR, type, fold_convert(type, condition), fold_convert(type, number));
  }

  // A new variable: how many later iterations are bound to make the slice's loads.
  tree count_down(const tree_niter_desc &trips) {
    tree type = pointer_sized_int_node, one = build_one_cst(type), left = make_ssa_name(type);
    tree first = provided(invert_truthvalue(trips.may_be_zero), trips.niter);
    first = before_loop(misses_last_trip ? fold_build2(MINUS_EXPR, type, first, one) : first);
    gphi *join = create_phi_node(left, loop->header);
    gassign *next = gimple_build_assign(make_ssa_name(type), MINUS_EXPR, left, one);
    auto at = gsi_after_labels(loop->header);
    gsi_insert_before(&at, next, GSI_SAME_STMT);
    add_phi_arg(join, first, loop_preheader_edge(loop), UNKNOWN_LOCATION);
    add_phi_arg(join, gimple_assign_lhs(next), loop_latch_edge(loop), UNKNOWN_LOCATION);
    return left;
  }

  tree with_later_values(tree expression) {
    for (const member &item : members)
      if (tree later = *later_values.get(item.name))
        expression = simplify_replace_tree(expression, item.name, later);
    return expression;
  }

  tree advanced(tree value, tree step) const {
    tree type = unsigned_type_for(TREE_TYPE(value));
    return fold_build2(
        PLUS_EXPR, type, fold_convert(type, value),
        fold_build2(MULT_EXPR, type, fold_convert(type, ahead), fold_convert(type, step)));
  }

  tree later_load(gimple *load, tree step) {
    tree reference = gimple_assign_rhs1(load);
    tree type = build_aligned_type(TREE_TYPE(reference), BITS_PER_UNIT);
    tree pointer =
        evaluate(&code, fold_convert(ptr_type_node, advanced(address_loaded(load), step)));
    return build2(MEM_REF, type, pointer, build_int_cst(reference_alias_ptr_type(reference), 0));
  }

  // Without a sign, nothing overflows.
  tree later_result(gimple *statement) {
    tree_code operation = gimple_assign_rhs_code(statement);
    tree type = TREE_TYPE(gimple_assign_lhs(statement));
    tree first = with_later_values(gimple_assign_rhs1(statement));
    if (CONVERT_EXPR_CODE_P(operation) || operation == SSA_NAME)
      return first;
    if (operation != RSHIFT_EXPR && operation != MIN_EXPR && operation != MAX_EXPR)
      type = unsigned_type_for(type);
    first = fold_convert(type, first);
    if (gimple_assign_rhs_class(statement) == GIMPLE_UNARY_RHS)
      return fold_build1(operation, type, first);
    operation = operation == POINTER_PLUS_EXPR ? PLUS_EXPR
                : operation == EXACT_DIV_EXPR  ? TRUNC_DIV_EXPR
                                               : operation;
    return fold_build2(operation, type, first,
                       fold_convert(type, with_later_values(gimple_assign_rhs2(statement))));
  }

  tree later_value(const member &item) {
    gimple *source = SSA_NAME_DEF_STMT(item.name);
    return fold_convert(TREE_TYPE(item.name), is_a<gphi *>(source) ? advanced(item.name, item.step)
                                              : item.step          ? later_load(source, item.step)
                                                                   : later_result(source));
  }

  class loop *loop;
  edge exit;
  auto_vec<member> members; // each after those that it uses
  hash_set<tree> visited;
  hash_map<tree, tree> later_values; // of the members, once they are computed
  gimple *anchor = nullptr;          // the new code goes after it
  bool misses_last_trip = false;     // a load comes after the loop's exit
  gimple_seq code = nullptr;
  tree ahead = NULL_TREE; // iterations
};

} // namespace

unsigned look_ahead(gimple *load, unsigned distance, const char **obstacle) {
  class loop *loop = gimple_bb(load)->loop_father;
  edge exit = loop_outer(loop) ? single_exit(loop) : nullptr;
  tree_niter_desc trips;
  *obstacle = "it is in no loop that is bound to make a known number of trips";
  if (!exit || !number_of_iterations_exit_assumptions(loop, exit, &trips, nullptr) ||
      integer_zerop(trips.assumptions) || !always_runs_on(loop))
    return 0;
  slice sources(loop);
  *obstacle = "its address cannot be computed ahead";
  if (!sources.add_operands(load) || sources.is_empty())
    return 0;
  auto usual_trips = (double)expected_loop_iterations_unbounded(loop);
  *obstacle = "its loop makes too few trips";
  if (usual_trips < least_trips)
    return 0;
  distance = (unsigned)fmin(distance, 1 + usual_trips / 4);
  sources.insert_prefetch(address_loaded(load), trips, distance);
  return distance;
}
