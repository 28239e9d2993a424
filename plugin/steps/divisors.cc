// Tests for the usual divisor of a hot integer division, or for a power of two, and then
// multiplies, shifts or masks. If the divisor stays the same in a loop, GCC takes the test out of
// it.
#include "steps.h"

#include <internal-fn.h>

namespace {

struct usual_divisor {
  uint64_t value; // 0 for any power of two
  double share;

  // In cycles, for an average execution. At worst, each other divisor is mispredicted.
  double saving() const {
    double own_time = value && !pow2p_hwi(value) ? multiplying_time : value ? 1 : shifting_time;
    return share * (division_time - own_time) - (1 - share) * other_divisor_time;
  }
};

} // namespace

static bool is_division(gimple *statement) {
  if (!is_gimple_assign(statement) || (gimple_assign_rhs_code(statement) != TRUNC_DIV_EXPR &&
                                       gimple_assign_rhs_code(statement) != TRUNC_MOD_EXPR))
    return false;
  tree result = gimple_assign_lhs(statement), type = TREE_TYPE(result);
  return TREE_CODE(type) == INTEGER_TYPE && type_has_mode_precision_p(type) &&
         TYPE_PRECISION(type) >= 32 && TYPE_PRECISION(type) <= BITS_PER_WORD &&
         TREE_CODE(gimple_assign_rhs2(statement)) == SSA_NAME &&
         !SSA_NAME_OCCURS_IN_ABNORMAL_PHI(result) &&
         !stmt_references_abnormal_ssa_name(statement) && !stmt_could_throw_p(cfun, statement);
}

static usual_divisor choose(note_shares constants, note_shares powers, tree type) {
  usual_divisor constant{}, power{};
  if (constants.count && constants.items->note.value - 1 < SPROF_MAX_DIVISOR)
    constant = {constants.items->note.value, fmin(constants.items->share, most_share)};
  if (powers.count &&
      direct_internal_fn_supported_p(IFN_CTZ, unsigned_type_for(type), OPTIMIZE_FOR_SPEED))
    power = {0, fmin(powers.items->share, most_share)};
  // The class also serves inputs that training lacked.
  return power.share >= constant.share || power.saving() > constant.saving() ? power : constant;
}

// Neither traps or overflows, whatever the operands are.
static tree by_constant(gimple *division, tree constant, tree *is_other) {
  tree divisor = gimple_assign_rhs2(division);
  *is_other = fold_build2(NE_EXPR, boolean_type_node, divisor, constant);
  return fold_build2(gimple_assign_rhs_code(division), TREE_TYPE(divisor),
                     gimple_assign_rhs1(division), constant);
}

static tree by_power_of_two(gimple *division, tree *is_other) {
  tree dividend = gimple_assign_rhs1(division), divisor = gimple_assign_rhs2(division);
  tree type = TREE_TYPE(dividend), word = unsigned_type_for(type), zero = build_zero_cst(word);
  auto compute = [&](tree_code code, tree left, tree right) {
    return fold_build2(code, word, fold_convert(word, left), fold_convert(word, right));
  };
  tree mask = compute(MINUS_EXPR, divisor, build_one_cst(word));
  *is_other = fold_build2(
      BIT_IOR_EXPR, boolean_type_node,
      fold_build2(NE_EXPR, boolean_type_node, compute(BIT_AND_EXPR, divisor, mask), zero),
      fold_build2(LE_EXPR, boolean_type_node, divisor, build_zero_cst(type)));
  // Division rounds towards 0, and a shift downwards.
  tree last_bit = build_int_cst(integer_type_node, TYPE_PRECISION(type) - 1);
  tree bias = TYPE_UNSIGNED(type)
                  ? zero
                  : compute(BIT_AND_EXPR, fold_build2(RSHIFT_EXPR, type, dividend, last_bit), mask);
  tree sum = compute(PLUS_EXPR, dividend, bias);
  if (gimple_assign_rhs_code(division) == TRUNC_MOD_EXPR)
    return fold_convert(type, compute(MINUS_EXPR, compute(BIT_AND_EXPR, sum, mask), bias));
  tree never_zero =
      compute(BIT_IOR_EXPR, divisor, fold_build2(LSHIFT_EXPR, word, build_one_cst(word), last_bit));
  return fold_build2(
      RSHIFT_EXPR, type, fold_convert(type, sum),
      build_call_expr_internal_loc(UNKNOWN_LOCATION, IFN_CTZ, integer_type_node, 1, never_zero));
}

// The quick result is computed first, and the division replaces it if the divisor is another.
static void specialize(gimple *division, usual_divisor usual) {
  tree result = gimple_assign_lhs(division), type = TREE_TYPE(result), is_other;
  tree quick = usual.value ? by_constant(division, build_int_cst(type, usual.value), &is_other)
                           : by_power_of_two(division, &is_other);
  gimple_seq code = nullptr;
  quick = evaluate(&code, quick);
  gcond *test = gimple_build_cond(NE_EXPR, evaluate(&code, is_other), boolean_false_node, NULL_TREE,
                                  NULL_TREE);
  gimple_seq_set_location(code, gimple_location(division));
  gimple_set_location(test, gimple_location(division));
  gimple_stmt_iterator at = gsi_for_stmt(division);
  gsi_insert_seq_before(&at, code, GSI_SAME_STMT);

  const int whole = 1000;
  basic_block head = gimple_bb(division);
  basic_block slow = insert_cond_bb(
      head, division, test,
      profile_probability::always().apply_scale((int)ceil(whole * (1 - usual.share)), whole));
  gimple_assign_set_lhs(division, make_ssa_name(type));
  gphi *join = create_phi_node(result, single_succ(slow));
  add_phi_arg(join, gimple_assign_lhs(division), single_succ_edge(slow), UNKNOWN_LOCATION);
  add_phi_arg(join, quick, find_edge(head, single_succ(slow)), UNKNOWN_LOCATION);
  at = gsi_for_stmt(division);
  gsi_move_to_bb_end(&at, slow);
}

static void explain(gimple *division, usual_divisor usual, bool pays) {
  if (!dump_enabled_p())
    return;
  SPROF_AUTO char *what =
      usual.value ? sprof_asprintf("%d", (int)usual.value) : xstrdup("a power of two");
  dump_printf_loc(pays ? MSG_OPTIMIZED_LOCATIONS : MSG_MISSED_OPTIMIZATION, division,
                  "sprof: %s for the divisor %s, which %d%% of these divisions have\n",
                  pays ? "testing" : "it would not pay to test", what,
                  (int)lround(100 * usual.share));
}

bool may_test_divisors(function *fn) {
  return may_use_values() && is_hot_and_may_grow(fn);
}

static auto_vec<gimple *> hot_divisions(function *fn) {
  auto_vec<gimple *> divisions;
  basic_block block;
  FOR_EACH_BB_FN (block, fn)
    for (auto at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at))
      if (is_division(gsi_stmt(at)) && block->count.ipa().initialized_p() &&
          maybe_hot_bb_p(fn, block))
        divisions.safe_push(gsi_stmt(at));
  return divisions;
}

unsigned test_usual_divisors(function *fn) {
  auto_vec<gimple *> divisions = hot_divisions(fn);
  if (divisions.is_empty())
    return 0;
  // One instruction gives both a quotient and a remainder, and only one of them has its notes.
  hash_map<tree, usual_divisor> by_divisor;
  statement_notes constants(fn, SPROF_NOTE_DIVISOR), powers(fn, SPROF_NOTE_POWER_OF_TWO);
  auto own_choice = [&](gimple *division) {
    return choose(constants.of(division), powers.of(division),
                  TREE_TYPE(gimple_assign_lhs(division)));
  };
  for (gimple *division : divisions)
    if (usual_divisor usual = own_choice(division); usual.share > 0)
      by_divisor.put(gimple_assign_rhs2(division), usual);
  unsigned todo = 0;
  for (gimple *division : divisions) {
    const usual_divisor *shared = by_divisor.get(gimple_assign_rhs2(division));
    if (!shared)
      continue;
    usual_divisor usual = own_choice(division);
    usual = usual.share > 0 ? usual : *shared;
    double runs = (double)gimple_bb(division)->count.ipa().to_gcov_type();
    bool pays = runs * usual.saving() > least_divisor_gain * program_time();
    explain(division, usual, pays);
    if (pays) {
      specialize(division, usual);
      todo = TODO_cleanup_cfg | TODO_update_ssa;
    }
  }
  return todo;
}
