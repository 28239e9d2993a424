// Where bursts found a branch erratic, and little lies on either side of it, both sides are
// computed and a conditional move picks the result. GCC knows only how often a branch is taken, and
// so on x86 never spends more than one such move on it.
#include "hammock.h"

#include "guards/guards.h"

static bool fits_register(tree type) {
  if (SCALAR_FLOAT_TYPE_P(type))
    return TYPE_MODE(type) == SFmode || TYPE_MODE(type) == DFmode;
  return (INTEGRAL_TYPE_P(type) || POINTER_TYPE_P(type)) && TYPE_PRECISION(type) <= BITS_PER_WORD;
}

// In instructions; infinite if the target has no conditional move.
static double cost_of_move(machine_mode mode) {
  if (!can_conditionally_move_p(mode))
    return INFINITY;
  rtx first = gen_raw_REG(mode, LAST_VIRTUAL_REGISTER + 1),
      second = gen_raw_REG(mode, LAST_VIRTUAL_REGISTER + 2);
  rtx flag = gen_raw_REG(word_mode, LAST_VIRTUAL_REGISTER + 3);
  return fmax(set_src_cost(gen_rtx_IF_THEN_ELSE(mode, flag, first, second), mode, true) /
                  (double)COSTS_N_INSNS(1),
              1);
}

// Whether nobody can tell that it ran. Most floating-point arithmetic may raise a flag.
static bool is_harmless(gimple *statement) {
  return is_gimple_assign(statement) && !gimple_vuse(statement) &&
         !gimple_has_side_effects(statement) && !gimple_could_trap_p(statement) &&
         !(flag_trapping_math && converts_from_float(statement));
}

// A constant that is tested or returned is a flag. The misprediction would only move to its own
// test.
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

struct flattener : hammock {
  using hammock::hammock;

  double cost_of_choice(tree result) const {
    tree type = TREE_TYPE(result), compared = TREE_TYPE(gimple_cond_lhs(test));
    if (virtual_operand_p(result) || SSA_NAME_OCCURS_IN_ABNORMAL_PHI(result) ||
        !fits_register(type) || !fits_register(compared))
      return INFINITY;
    machine_mode mode = TYPE_MODE(type);
    if (!SCALAR_FLOAT_TYPE_P(type))
      return cost_of_move(word_mode);
    // SSE picks by a mask, which only a comparison of the same type gives. Where the source orders
    // its operands quietly, as isless does, that comparison would raise "invalid" for a NaN.
    tree_code code = gimple_cond_code(test);
    bool is_quiet =
        code == UNLT_EXPR || code == UNLE_EXPR || code == UNGT_EXPR || code == UNGE_EXPR;
    return mode == TYPE_MODE(compared) && !(is_quiet && flag_trapping_math)
               ? mask_cost * cost_of_move(mode)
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
  if (!test || !maybe_hot_bb_p(fn, block))
    return false;
  flattener fork(test);
  sprof_choice choice;
  if (!fork.joins() || !fork.measure(&choice) ||
      !sprof_choice_needs_move(&choice, fork.cost(), BRANCH_COST(true, false)))
    return false;
  remark(MSG_OPTIMIZED_LOCATIONS, test,
         "conditional moves replace a branch that is mispredicted %d%% of the time",
         (int)lround(100 * choice.miss_rate));
  fork.flatten();
  return true;
}

unsigned remove_erratic_branches(function *fn) {
  bool changed = true;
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
