// Where bursts found a branch erratic, and little lies on either side of it, both sides are
// computed and a conditional move picks the result. GCC knows only how often a branch is taken, and
// so on x86 never spends more than one such move on it.
#include "plugin.h"

// Real predictors know more than the recorder's, so a few surprises prove nothing.
static const double least_surprise = 0.1;

// A misprediction, in instructions that could have run meanwhile.
static const double surprise_cost = 50;

// The share of its executions in which each test of the current function is mispredicted. Tests
// are known by their location, which outlasts optimization.
static hash_map<int_hash<location_t, UNKNOWN_LOCATION>, double> *surprises;

static gcond *test_of(basic_block block) {
  auto *test = safe_dyn_cast<gcond *>(last_statement(block));
  return test && gimple_has_location(test) ? test : nullptr;
}

unsigned find_erratic_branches(function *fn) {
  delete surprises;
  surprises = nullptr;
  if (!step_is_enabled("cmov") || !is_hot_function(fn) || !may_grow(fn->decl) ||
      !flag_if_conversion || fn->can_throw_non_call_exceptions)
    return 0;
  bound_view copy(fn);
  SPROF_AUTO sprof_arms arms{};
  sprof_view_arms(&copy.view, &arms);
  sprof_foreach (arm, &arms) {
    gcond *test = test_of(BASIC_BLOCK_FOR_FN(fn, arm->way->from));
    double share = sprof_arm_surprises(arm, copy.bindings) * arm->way->prior;
    if (!test || share < least_surprise)
      continue;
    if (!surprises)
      surprises = new hash_map<int_hash<location_t, UNKNOWN_LOCATION>, double>;
    double &known = surprises->get_or_insert(LOCATION_LOCUS(gimple_location(test)));
    known = fmax(known, share);
  }
  return 0;
}

static double surprise_of(gcond *test) {
  const double *share = surprises->get(LOCATION_LOCUS(gimple_location(test)));
  // This copy of the test may be more one-sided than the one that was measured.
  double taken = probability_of(EDGE_SUCC(gimple_bb(test), 0));
  return share ? fmin(*share, fmin(taken, 1 - taken)) : 0;
}

static bool fits_register(tree type) {
  if (SCALAR_FLOAT_TYPE_P(type))
    return TYPE_MODE(type) == SFmode || TYPE_MODE(type) == DFmode;
  return (INTEGRAL_TYPE_P(type) || POINTER_TYPE_P(type)) && TYPE_PRECISION(type) <= BITS_PER_WORD;
}

// Whether nobody can tell that it ran. Most floating-point arithmetic may raise a flag.
static bool is_harmless(gimple *statement) {
  return is_gimple_assign(statement) && !gimple_vuse(statement) &&
         !gimple_has_side_effects(statement) && !gimple_could_trap_p(statement) &&
         !(flag_trapping_math && converts_from_float(statement));
}

// A constant that is tested or returned is a flag. The surprise would only move to its own test.
static bool is_decided_on(tree value) {
  imm_use_iterator uses;
  use_operand_p use;
  FOR_EACH_IMM_USE_FAST (use, uses, value) {
    gimple *user = USE_STMT(use);
    if (is_ctrl_stmt(user) ||
        (gimple_assign_cast_p(user) && TREE_CODE(gimple_assign_lhs(user)) == SSA_NAME &&
         is_decided_on(gimple_assign_lhs(user))))
      return true;
  }
  return false;
}

namespace {

// Two ways from a test to one block, each through at most one other: its arm.
struct hammock {
  gcond *test;
  struct side {
    edge way, arrival;
    basic_block arm;
  } sides[2]; // by the test's outcome

  explicit hammock(gcond *test) : test(test) {
    extract_true_false_edges_from_block(gimple_bb(test), &sides[true].way, &sides[false].way);
    for (side &side : sides) {
      basic_block next = side.way->dest;
      side.arm = single_pred_p(next) && single_succ_p(next) && !phi_nodes(next) ? next : nullptr;
      side.arrival = side.arm ? single_succ_edge(next) : side.way;
    }
  }

  bool joins() const {
    return sides[false].arrival->dest == sides[true].arrival->dest &&
           !((sides[false].arrival->flags | sides[true].arrival->flags) & EDGE_COMPLEX);
  }

  // Calls `visit` on each result at the join that depends on the way there, and its two values.
  template <class Visit> void each_choice(Visit visit) const {
    for (auto at = gsi_start_phis(sides[true].arrival->dest); !gsi_end_p(at); gsi_next(&at)) {
      tree if_false = PHI_ARG_DEF_FROM_EDGE(at.phi(), sides[false].arrival);
      tree if_true = PHI_ARG_DEF_FROM_EDGE(at.phi(), sides[true].arrival);
      if (!operand_equal_p(if_false, if_true))
        visit(at.phi(), if_false, if_true);
    }
  }

  double cost_of_choice(tree result) const {
    tree type = TREE_TYPE(result), compared = TREE_TYPE(gimple_cond_lhs(test));
    if (virtual_operand_p(result) || SSA_NAME_OCCURS_IN_ABNORMAL_PHI(result) ||
        !fits_register(type) || !fits_register(compared))
      return INFINITY;
    if (!SCALAR_FLOAT_TYPE_P(type))
      return 1;
    // SSE picks by a mask, which only a comparison of the same type gives. Where the source orders
    // its operands quietly, as isless does, that comparison would raise "invalid" for a NaN.
    tree_code code = gimple_cond_code(test);
    bool is_quiet =
        code == UNLT_EXPR || code == UNLE_EXPR || code == UNGT_EXPR || code == UNGE_EXPR;
    return TYPE_MODE(type) == TYPE_MODE(compared) && !(is_quiet && flag_trapping_math) ? 3
                                                                                       : INFINITY;
  }

  // The instructions that flattening adds to each execution; infinite if it is impossible.
  double cost() const {
    double sum = 0;
    for (const side &side : sides) {
      if (!side.arm)
        continue;
      for (auto at = gsi_start_nondebug_bb(side.arm); !gsi_end_p(at); gsi_next_nondebug(&at)) {
        if (!is_harmless(gsi_stmt(at)))
          return INFINITY;
        sum += (1 - probability_of(side.way)) * estimate_num_insns(gsi_stmt(at), &eni_time_weights);
      }
    }
    each_choice([&](gphi *join, tree if_false, tree if_true) {
      tree result = gimple_phi_result(join);
      bool is_flag =
          (CONSTANT_CLASS_P(if_false) || CONSTANT_CLASS_P(if_true)) && is_decided_on(result);
      sum += is_flag ? INFINITY : cost_of_choice(result);
    });
    return sum;
  }

  template <class... Operands> tree compute(tree type, tree_code code, Operands... operands) {
    gassign *statement = gimple_build_assign(make_ssa_name(type), code, operands...);
    gimple_set_location(statement, gimple_location(test));
    gimple_stmt_iterator at = gsi_for_stmt(test);
    gsi_insert_before(&at, statement, GSI_SAME_STMT);
    return gimple_assign_lhs(statement);
  }

  void hoist(basic_block arm) {
    gimple_stmt_iterator end = gsi_for_stmt(test);
    for (auto at = gsi_start_nondebug_bb(arm); !gsi_end_p(at); at = gsi_start_nondebug_bb(arm)) {
      reset_flow_sensitive_info(gimple_assign_lhs(gsi_stmt(at)));
      gsi_move_before(&at, &end);
    }
    // The arm now always runs, so a debugger must not take its variables' values for granted.
    for (auto at = gsi_start_bb(arm); !gsi_end_p(at); gsi_next(&at)) {
      if (gimple_debug_bind_p(gsi_stmt(at))) {
        gimple_debug_bind_reset_value(gsi_stmt(at));
        update_stmt(gsi_stmt(at));
      }
    }
  }

  void flatten() {
    for (side &side : sides)
      if (side.arm)
        hoist(side.arm);
    each_choice([&](gphi *join, tree if_false, tree if_true) {
      // GCC moves on the processor's flags only if the comparison has no other use.
      tree outcome = compute(boolean_type_node, gimple_cond_code(test), gimple_cond_lhs(test),
                             gimple_cond_rhs(test));
      SET_PHI_ARG_DEF(
          join, sides[true].arrival->dest_idx,
          compute(TREE_TYPE(gimple_phi_result(join)), COND_EXPR, outcome, if_true, if_false));
    });
    if (sides[true].arm)
      sides[true].arm->count = gimple_bb(test)->count;
    gimple_cond_make_true(test);
    update_stmt(test);
  }
};

} // namespace

static bool flatten_if_erratic(function *fn, basic_block block) {
  gcond *test = test_of(block);
  double surprise = test && maybe_hot_bb_p(fn, block) ? surprise_of(test) : 0;
  if (surprise < least_surprise)
    return false;
  hammock fork(test);
  if (!fork.joins() || fork.cost() > surprise * surprise_cost)
    return false;
  if (dump_enabled_p())
    dump_printf_loc(MSG_OPTIMIZED_LOCATIONS, test,
                    "sprof: conditional moves replace a branch that surprises %d%% of the time\n",
                    (int)lround(100 * surprise));
  fork.flatten();
  return true;
}

unsigned remove_erratic_branches(function *fn) {
  // Flattening an inner fork may make an arm of it.
  const int max_nesting = 3;
  bool changed = surprises;
  for (int depth = 0; changed && depth < max_nesting; depth++) {
    changed = false;
    basic_block block;
    FOR_EACH_BB_FN (block, fn)
      changed |= flatten_if_erratic(fn, block);
    if (changed)
      cleanup_tree_cfg();
  }
  return 0;
}
