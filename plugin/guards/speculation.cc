// GCC takes some operations for harmless that can raise a floating-point exception, and runs them
// where the source does not: it merges conditions, hoists invariants, unswitches loops and makes
// them branch-free for the vectorizer. A profile's inlining and loop options give it many more
// chances than -O2 does. While those passes run, such an operation is pinned to its place: its
// operand goes through a volatile asm.
#include "guards.h"

#include "load/load.h"

static const char pin_text[] = "sprof pin";

bool converts_from_float(const gimple *statement) {
  return is_gimple_assign(statement) && gimple_assign_rhs_code(statement) == FIX_TRUNC_EXPR;
}

// Ordered comparisons raise "invalid" for a NaN.
static bool branches_on_order(gimple *statement) {
  return gimple_code(statement) == GIMPLE_COND && gimple_could_trap_p(statement);
}

// Without side effects to GCC's mind, as sqrt is under -fno-math-errno.
static bool calls_math(const gimple *statement) {
  return is_gimple_call(statement) && (gimple_call_flags(statement) & ECF_CONST) &&
         (gimple_call_internal_p(statement) || gimple_call_builtin_p(statement));
}

// The first floating-point operand that is not a constant.
static use_operand_p float_operand(gimple *statement) {
  use_operand_p use;
  ssa_op_iter uses;
  FOR_EACH_SSA_USE_OPERAND(use, statement, uses, SSA_OP_USE)
  if (FLOAT_TYPE_P(TREE_TYPE(USE_FROM_PTR(use))))
    return use;
  return NULL_USE_OPERAND_P;
}

static vec<tree, va_gc> *asm_operand(const char *constraint, tree value) {
  vec<tree, va_gc> *operands = nullptr;
  tree text = build_string((unsigned)strlen(constraint) + 1, constraint);
  vec_safe_push(operands, build_tree_list(build_tree_list(NULL_TREE, text), value));
  return operands;
}

static void pin(gimple *statement) {
  use_operand_p use = float_operand(statement);
  if (!use)
    return;
  tree value = USE_FROM_PTR(use), pinned = make_ssa_name(TREE_TYPE(value));
  gasm *barrier = gimple_build_asm_vec(pin_text, asm_operand("0", value), asm_operand("=X", pinned),
                                       nullptr, nullptr);
  gimple_asm_set_volatile(barrier, true);
  SSA_NAME_DEF_STMT(pinned) = barrier;
  gimple_stmt_iterator at = gsi_for_stmt(statement);
  gsi_insert_before(&at, barrier, GSI_SAME_STMT);
  SET_USE(use, pinned);
  update_stmt(statement);
}

static bool is_at_risk(function *fn) {
  return flag_trapping_math &&
         (profile_status_for_fn(fn) == PROFILE_READ || settings.guess || is_expected(fn->decl));
}

template <class Predicate> static auto_vec<gimple *> statements(function *fn, Predicate holds) {
  auto_vec<gimple *> found;
  if (!is_at_risk(fn))
    return found;
  basic_block block;
  FOR_EACH_BB_FN (block, fn)
    for (auto at = gsi_start_nondebug_bb(block); !gsi_end_p(at); gsi_next_nondebug(&at))
      if (holds(gsi_stmt(at)))
        found.safe_push(gsi_stmt(at));
  return found;
}

unsigned pin_conversions(function *fn) {
  for (gimple *statement : statements(fn, converts_from_float))
    pin(statement);
  return 0;
}

static bool is_pin(gimple *statement) {
  auto *barrier = dyn_cast<gasm *>(statement);
  return barrier && !strcmp(gimple_asm_string(barrier), pin_text);
}

unsigned remove_pins(function *fn) {
  for (gimple *statement : statements(fn, is_pin)) {
    auto *barrier = as_a<gasm *>(statement);
    tree pinned = TREE_VALUE(gimple_asm_output_op(barrier, 0));
    tree value = TREE_VALUE(gimple_asm_input_op(barrier, 0));
    gimple_stmt_iterator at = gsi_for_stmt(barrier);
    gsi_replace(&at, gimple_build_assign(pinned, value), false);
    use_operand_p use;
    gimple *user;
    if (TREE_CODE(value) == SSA_NAME && may_propagate_copy(pinned, value) &&
        single_imm_use(pinned, &use, &user)) {
      SET_USE(use, value);
      update_stmt(user);
    }
  }
  return 0;
}

// Whether its operands evidently change from one iteration to the next.
static bool varies(gimple *statement, const class loop *loop, int *budget) {
  if (!gimple_bb(statement) || !flow_bb_inside_loop_p(loop, gimple_bb(statement)) || --*budget < 0)
    return false;
  if (gimple_code(statement) == GIMPLE_PHI && gimple_bb(statement) == loop->header)
    return true;
  use_operand_p use;
  ssa_op_iter uses;
  FOR_EACH_PHI_OR_STMT_USE(use, statement, uses, SSA_OP_USE)
  if (TREE_CODE(USE_FROM_PTR(use)) == SSA_NAME &&
      varies(SSA_NAME_DEF_STMT(USE_FROM_PTR(use)), loop, budget))
    return true;
  return false;
}

// What every iteration does afresh, to the loop's only exit, runs no more often when vectorized.
static bool runs_every_iteration(gimple *statement) {
  basic_block block = gimple_bb(statement);
  const class loop *loop = block->loop_father;
  edge exit = single_exit(loop);
  int budget = 64; // statements to look at
  return exit && loop->latch && dominated_by_p(CDI_DOMINATORS, loop->latch, block) &&
         dominated_by_p(CDI_DOMINATORS, exit->src, block) && varies(statement, loop, &budget);
}

// As in a clamp: any NaN that this comparison meets has raised the exception before.
static bool compares_again(gimple *test, bitmap compared) {
  for (tree operand : {gimple_cond_lhs(test), gimple_cond_rhs(test)})
    if (TREE_CODE(operand) == SSA_NAME ? !bitmap_bit_p(compared, (int)SSA_NAME_VERSION(operand))
                                       : tree_expr_maybe_nan_p(operand))
      return false;
  return true;
}

static void pin_in_loop(const vec<gimple *> &risky) {
  auto_bitmap compared;
  auto_vec<gimple *> conditional;
  for (gimple *statement : risky) {
    ssa_op_iter operands;
    tree operand;
    if (!runs_every_iteration(statement))
      conditional.safe_push(statement);
    else if (branches_on_order(statement))
      FOR_EACH_SSA_TREE_OPERAND(operand, statement, operands, SSA_OP_USE)
    if (gimple *origin = SSA_NAME_DEF_STMT(operand);
        gimple_bb(origin) && gimple_bb(origin)->loop_father == gimple_bb(statement)->loop_father)
      bitmap_set_bit(compared, (int)SSA_NAME_VERSION(operand));
  }
  for (gimple *statement : conditional)
    if (!branches_on_order(statement) || !compares_again(statement, compared))
      pin(statement);
}

unsigned pin_in_loops(function *fn) {
  remove_pins(fn);
  auto_vec<gimple *> risky = statements(fn, [](gimple *statement) {
    return loop_outer(gimple_bb(statement)->loop_father) && float_operand(statement) &&
           (converts_from_float(statement) || branches_on_order(statement) ||
            calls_math(statement));
  });
  if (risky.is_empty())
    return 0;
  loop_optimizer_init(AVOID_CFG_MODIFICATIONS | LOOPS_HAVE_RECORDED_EXITS);
  calculate_dominance_info(CDI_DOMINATORS);
  pin_in_loop(risky);
  loop_optimizer_finalize();
  return 0;
}
