// Where bursts found a branch erratic, and little lies on either side of it, both sides are
// computed and a conditional move picks the result. GCC knows only how often a branch is taken, and
// so on x86 never spends more than one such move on it.
#include "steps.h"

#include "guards/guards.h"

// The share of its executions in which each test of the current function is mispredicted. Tests
// are known by their location, which outlasts optimization.
static hash_map<int_hash<location_t, UNKNOWN_LOCATION>, double> *miss_rates;

static gcond *test_of(basic_block block) {
  auto *test = safe_dyn_cast<gcond *>(last_statement(block));
  return test && gimple_has_location(test) ? test : nullptr;
}

bool may_convert_branches(function *fn) {
  return is_hot_and_may_grow(fn) && flag_if_conversion && !fn->can_throw_non_call_exceptions;
}

unsigned find_erratic_branches(function *fn) {
  statement_notes mispredictions(fn, SPROF_NOTE_MISPREDICTION);
  for (gimple *branch : mispredictions.statements) {
    gcond *test = test_of(gimple_bb(branch));
    double share = mispredictions.of(branch).items[0].share;
    if (!test || share < least_miss_rate)
      continue;
    if (!miss_rates)
      miss_rates = new hash_map<int_hash<location_t, UNKNOWN_LOCATION>, double>;
    double &known = miss_rates->get_or_insert(LOCATION_LOCUS(gimple_location(test)));
    known = fmax(known, share);
  }
  return 0;
}

static double miss_rate_of(gcond *test) {
  const double *share = miss_rates->get(LOCATION_LOCUS(gimple_location(test)));
  // This copy of the test may be more one-sided than the one that was measured.
  double taken = probability_of(EDGE_SUCC(gimple_bb(test), 0));
  return share ? fmin(*share, fmin(taken, 1 - taken)) : 0;
}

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
  double miss_rate = test && maybe_hot_bb_p(fn, block) ? miss_rate_of(test) : 0;
  if (miss_rate < least_miss_rate)
    return false;
  hammock fork(test);
  if (!fork.joins() || fork.cost() > miss_rate * misprediction_cost * BRANCH_COST(true, false))
    return false;
  if (dump_enabled_p())
    dump_printf_loc(
        MSG_OPTIMIZED_LOCATIONS, test,
        "sprof: conditional moves replace a branch that is mispredicted %d%% of the time\n",
        (int)lround(100 * miss_rate));
  fork.flatten();
  return true;
}

bool has_erratic_branches(function *) {
  return miss_rates;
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
  delete std::exchange(miss_rates, nullptr);
  return 0;
}
