// A hot function whose parameter nearly always has one small value, such as a mode, a stride or a
// width, gets a clone for it, and begins with:
//
//   if (stride == 2) return f.usual(data, 2);
//
// GCC's constant propagation does the rest.
#include "dispatch.h"

namespace {

// Follows constant parameters through a function, and adds up the time that they would save.
struct propagation {
  hash_set<tree> constant;
  double saving = 0;
  bool escapes = false; // into memory or a call

  bool is_constant(tree operand) {
    return TREE_CODE(operand) != SSA_NAME || constant.contains(operand);
  }

  bool has_constant_operands(gimple *statement) {
    ssa_op_iter operands;
    tree operand;
    FOR_EACH_SSA_TREE_OPERAND(operand, statement, operands, SSA_OP_ALL_USES)
    if (!is_constant(operand))
      return false;
    return true;
  }

  // For each execution of a statement that remains, of whose operands `name` is one.
  static double saving_at(gimple *statement, tree name) {
    enum { OF_SHIFT = 1, OF_PRODUCT = 1, OF_BOUND = 1, OF_LIBRARY_CALL = 8 };
    if (gimple_code(statement) == GIMPLE_COND)
      return loop_exits_from_bb_p(gimple_bb(statement)->loop_father, gimple_bb(statement))
                 ? OF_BOUND
                 : 0;
    for (built_in_function code :
         {BUILT_IN_MEMCPY, BUILT_IN_MEMMOVE, BUILT_IN_MEMSET, BUILT_IN_MEMCMP})
      if (gimple_call_builtin_p(statement, code))
        return gimple_call_arg(statement, 2) == name ? OF_LIBRARY_CALL : 0;
    if (!is_gimple_assign(statement))
      return 0;
    switch (gimple_assign_rhs_code(statement)) {
    case MULT_EXPR:
      return OF_PRODUCT;
    case LSHIFT_EXPR:
    case RSHIFT_EXPR:
      return gimple_assign_rhs2(statement) == name ? OF_SHIFT : 0;
    case TRUNC_DIV_EXPR:
    case TRUNC_MOD_EXPR:
      return gimple_assign_rhs2(statement) == name ? division_time - multiplying_time : 0;
    default:
      return 0;
    }
  }

  void add(tree parameter) {
    enum { OF_BRANCH = 2, OF_SWITCH = 4 };
    double entries = runs_of(ENTRY_BLOCK_PTR_FOR_FN(cfun)->count);
    auto_vec<tree> pending;
    for (pending.safe_push(parameter); !pending.is_empty();) {
      tree name = pending.pop();
      constant.add(name);
      imm_use_iterator uses;
      gimple *user;
      FOR_EACH_IMM_USE_STMT(user, uses, name) {
        if (is_gimple_debug(user) || gimple_code(user) == GIMPLE_PHI)
          continue;
        double runs = runs_of(gimple_bb(user)->count);
        escapes |= gimple_store_p(user) || (is_gimple_call(user) && !gimple_call_builtin_p(user));
        if (!has_constant_operands(user)) {
          saving += runs * saving_at(user, name);
        } else if (is_ctrl_stmt(user)) {
          saving += runs * (gimple_code(user) == GIMPLE_SWITCH ? OF_SWITCH : OF_BRANCH);
        } else if (is_gimple_assign(user) && TREE_CODE(gimple_assign_lhs(user)) == SSA_NAME &&
                   !constant.add(gimple_assign_lhs(user))) {
          // It would have left all loops anyway.
          saving += fmin(runs, entries) * estimate_num_insns(user, &eni_time_weights);
          pending.safe_push(gimple_assign_lhs(user));
        }
      }
    }
  }
};

struct specialization {
  cgraph_node *node;
  tree constants; // a list of parameters and their values
  double share;   // of the calls that have them all, at least
  double saving;
};

} // namespace

// GCC's own cloning serves the calls that pass a constant.
static bool is_mostly_constant(cgraph_node *node, unsigned position) {
  double runs = 0;
  for (cgraph_edge *call = node->callers; call; call = call->next_caller)
    if (call->call_stmt && position < gimple_call_num_args(call->call_stmt) &&
        CONSTANT_CLASS_P(gimple_call_arg(call->call_stmt, position)))
      runs += runs_of(call->count);
  return 2 * runs > runs_of(node->count);
}

// Under -flto, the value could reach a check in another unit: see has_checks_of_constants.
static void consider(specialization *plan, tree parameter, note_share usual) {
  tree name = is_gimple_reg(parameter) ? ssa_default_def(cfun, parameter) : NULL_TREE;
  double share = plan->share - (1 - fmin(usual.share, 1));
  if (!name || share < least_argument_share || usual.note.value > SPROF_MAX_ARGUMENT ||
      !int_fits_type_p(size_int(usual.note.value), TREE_TYPE(parameter)) ||
      SSA_NAME_OCCURS_IN_ABNORMAL_PHI(name))
    return;
  propagation flow;
  flow.add(name);
  double saving = flow.saving - dispatch_time * runs_of(ENTRY_BLOCK_PTR_FOR_FN(cfun)->count);
  if (saving <= 0 || (flow.escapes && flag_generate_lto))
    return;
  tree value = build_int_cstu(TREE_TYPE(parameter), usual.note.value);
  *plan = {plan->node, tree_cons(parameter, value, plan->constants), share, plan->saving + saving};
}

static specialization plan_for(cgraph_node *node) {
  specialization plan{node, NULL_TREE, 1, 0};
  bound_view copy(cfun);
  loop_optimizer_init(AVOID_CFG_MODIFICATIONS);
  unsigned position = 0;
  for (tree parameter = DECL_ARGUMENTS(node->decl); parameter; parameter = DECL_CHAIN(parameter))
    if (!is_mostly_constant(node, position++))
      consider(&plan, parameter, usual_argument(copy, parameter));
  loop_optimizer_finalize();
  free_dominance_info(CDI_DOMINATORS);
  return plan;
}

static int size_of(function *fn) {
  int size = 0;
  basic_block block;
  FOR_EACH_BB_FN (block, fn)
    size += estimate_num_insns_seq(bb_seq(block), &eni_size_weights);
  return size;
}

static bool pays(const specialization &plan) {
  double gain = plan.share * plan.saving / program_time();
  bool pays = gain >= fmax(least_argument_gain, argument_price * size_of(cfun));
  for (tree item = plan.constants; item; item = TREE_CHAIN(item))
    remark_on(plan.node->decl, pays ? MSG_OPTIMIZED_LOCATIONS : MSG_MISSED_OPTIMIZATION,
              "%s %s for %s = %d, which %d%% of its calls have",
              pays ? "cloning" : "it would not pay to clone", plan.node->name(),
              IDENTIFIER_POINTER(DECL_NAME(TREE_PURPOSE(item))),
              (int)TREE_INT_CST_LOW(TREE_VALUE(item)), (int)lround(100 * plan.share));
  return plan.constants && pays;
}

static void specialize(const specialization &plan) {
  tree clone = clone_function(plan.node, "usual");
  push_cfun(DECL_STRUCT_FUNCTION(plan.node->decl));
  tree condition = boolean_true_node;
  for (tree item = plan.constants; item; item = TREE_CHAIN(item))
    condition = fold_build2(BIT_AND_EXPR, boolean_type_node, condition,
                            build2(EQ_EXPR, boolean_type_node,
                                   ssa_default_def(cfun, TREE_PURPOSE(item)), TREE_VALUE(item)));
  gimple_seq code = nullptr;
  condition = evaluate(&code, condition);
  // Other inputs may have other values, so the general code stays hot.
  dispatch_to(clone, code, condition, 1 - fmin(plan.share, most_trips_share), plan.constants);
  pop_cfun();
}

// Headers refuse some constant arguments by __builtin_constant_p and an `error` attribute, even on
// a path that never runs with that value.
static bool has_checks_of_constants() {
  cgraph_node *node;
  FOR_EACH_FUNCTION (node)
    if (node->callers && lookup_attribute("error", DECL_ATTRIBUTES(node->decl)))
      return true;
  return false;
}

bool may_specialize(function *) {
  return profile_info && may_use_values() && !flag_live_patching && !flag_tm && !profile_flag &&
         !has_checks_of_constants();
}

unsigned specialize_for_arguments(function *) {
  auto_vec<specialization> chosen;
  for_each_clonable_function([&](cgraph_node *node) {
    if (specialization plan = plan_for(node); flag_ipa_cp && pays(plan))
      chosen.safe_push(plan);
  });
  for (const specialization &plan : chosen)
    specialize(plan);
  return 0;
}
