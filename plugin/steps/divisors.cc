// Replaces a hot integer division by something quicker, behind a test: for the divisor that bursts
// usually saw, for any power of two, or for a divisor that stays the same throughout a loop.
#include "quotients.h"

namespace {

struct usual_divisor {
  uint64_t value; // 0 for any power of two
  double share;
  double steady; // the share of others that stay the same for a while, and so are predicted

  // In cycles, for an average execution. At worst, all the rest are mispredicted.
  double saving() const {
    double own_time = !value ? shifting_time : pow2p_hwi(value) ? 1 : multiplying_time;
    return share * (division_time - own_time) - fmax(1 - share - steady, 0) * other_divisor_time;
  }
};

} // namespace

// Of the current function's divisions. They are known by their location, which outlasts
// optimization.
using divisor_map = hash_map<int_hash<location_t, UNKNOWN_LOCATION>, usual_divisor>;
static divisor_map *noted;

static usual_divisor choose(note_shares constants, note_shares powers) {
  usual_divisor constant{}, power{0, fmin(sum_of(powers), most_share), 0};
  if (const note_share *first = constants.items; first && first->note.value - 1 < SPROF_MAX_DIVISOR)
    constant = {first->note.value, fmin(first->share, most_share),
                sum_of(constants) - first->share};
  // The class also serves inputs that training lacked.
  return power.share >= constant.share || power.saving() > constant.saving() ? power : constant;
}

bool may_test_divisors(function *fn) {
  return may_use_values() && is_hot_and_may_grow(fn);
}

unsigned find_usual_divisors(function *fn) {
  delete std::exchange(noted, new divisor_map);
  statement_notes constants(fn, SPROF_NOTE_DIVISOR), powers(fn, SPROF_NOTE_POWER_OF_TWO);
  for (statement_notes *notes : {&constants, &powers})
    for (gimple *statement : notes->statements)
      noted->put(gimple_location(statement), choose(constants.of(statement), powers.of(statement)));
  return 0;
}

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

// The quick result is computed first, and the division replaces it if it is wrong.
static void bypass(gimple *division, quick_division quick, double share) {
  gimple_seq code = nullptr;
  tree result = gimple_assign_lhs(division), guess = evaluate(&code, quick.result);
  gcond *test = gimple_build_cond(NE_EXPR, evaluate(&code, quick.is_wrong), boolean_false_node,
                                  NULL_TREE, NULL_TREE);
  gimple_seq_set_location(code, gimple_location(division));
  gimple_set_location(test, gimple_location(division));
  gimple_stmt_iterator at = gsi_for_stmt(division);
  gsi_insert_seq_before(&at, code, GSI_SAME_STMT);

  const int whole = 1000;
  basic_block head = gimple_bb(division);
  basic_block slow = insert_cond_bb(
      head, division, test,
      profile_probability::always().apply_scale((int)ceil(whole * (1 - share)), whole));
  gimple_assign_set_lhs(division, make_ssa_name(TREE_TYPE(result)));
  gphi *join = create_phi_node(result, single_succ(slow));
  add_phi_arg(join, gimple_assign_lhs(division), single_succ_edge(slow), UNKNOWN_LOCATION);
  add_phi_arg(join, guess, find_edge(head, single_succ(slow)), UNKNOWN_LOCATION);
  at = gsi_for_stmt(division);
  gsi_move_to_bb_end(&at, slow);
}

static bool test_usual(gimple *division, usual_divisor usual) {
  if (!usual.value && !can_divide_by_shifting(TREE_TYPE(gimple_assign_lhs(division))))
    return false;
  bool pays =
      runs_of(gimple_bb(division)->count) * usual.saving() > least_divisor_gain * program_time();
  SPROF_AUTO char *what =
      usual.value ? sprof_asprintf("%d", (int)usual.value) : xstrdup("a power of two");
  remark(pays ? MSG_OPTIMIZED_LOCATIONS : MSG_MISSED_OPTIMIZATION, division,
         "%s for the divisor %s, which %d%% of these divisions have",
         pays ? "testing" : "it would not pay to test", what, (int)lround(100 * usual.share));
  if (pays)
    bypass(division,
           usual.value ? divide_by_constant(division, usual.value)
                       : divide_by_power_of_two(division),
           usual.share);
  return pays;
}

// The least used way into a loop around the division that does not change its divisor; or NULL.
static edge entry_with_divisor(gimple *division) {
  basic_block source = gimple_bb(SSA_NAME_DEF_STMT(gimple_assign_rhs2(division)));
  edge best = nullptr;
  for (class loop *loop = gimple_bb(division)->loop_father;
       loop_outer(loop) && !(source && flow_bb_inside_loop_p(loop, source));
       loop = loop_outer(loop))
    if (edge entry = loop_preheader_edge(loop);
        !(entry->flags & EDGE_COMPLEX) && (!best || entry->count() < best->count()))
      best = entry;
  return best;
}

static void use_reciprocal(gimple *division) {
  edge entry = can_divide_by_reciprocal() ? entry_with_divisor(division) : nullptr;
  if (!entry)
    return;
  // The reciprocal is a long division, and the first round waits for it.
  double saving = runs_of(gimple_bb(division)->count) * (division_time - reciprocal_time) -
                  runs_of(entry->count()) * 2 * division_time;
  if (saving <= least_divisor_gain * program_time())
    return;
  remark(MSG_OPTIMIZED_LOCATIONS, division,
         "multiplying by the reciprocal of a divisor that a loop keeps");
  gimple_seq code = nullptr;
  tree reciprocal = evaluate(&code, reciprocal_of(gimple_assign_rhs2(division)));
  gsi_insert_seq_on_edge_immediate(entry, code);
  bypass(division, divide_by_reciprocal(division, reciprocal), most_share);
}

static usual_divisor *notes_at(gimple *statement) {
  return gimple_has_location(statement) ? noted->get(gimple_location(statement)) : nullptr;
}

// GCC may have merged it with its user, as in a / b * b.
static usual_divisor *notes_of(gimple *division) {
  use_operand_p use;
  gimple *user;
  bool is_merged = !notes_at(division) &&
                   single_imm_use(gimple_assign_lhs(division), &use, &user) &&
                   is_gimple_assign(user) && gimple_assign_rhs_code(user) == MULT_EXPR;
  return notes_at(is_merged ? user : division);
}

unsigned replace_divisions(function *fn) {
  auto_vec<gimple *> divisions;
  // One instruction gives both a quotient and a remainder, and only one of them has its notes.
  hash_map<tree, usual_divisor *> by_divisor;
  basic_block block;
  FOR_EACH_BB_FN (block, fn) {
    for (auto at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at)) {
      if (!is_division(gsi_stmt(at)) || !maybe_hot_bb_p(fn, block))
        continue;
      divisions.safe_push(gsi_stmt(at));
      if (usual_divisor *usual = notes_of(gsi_stmt(at)))
        by_divisor.put(gimple_assign_rhs2(gsi_stmt(at)), usual);
    }
  }
  if (divisions.is_empty())
    return 0;
  loop_optimizer_init(LOOPS_NORMAL);
  for (gimple *division : divisions) {
    usual_divisor **shared = by_divisor.get(gimple_assign_rhs2(division));
    usual_divisor *usual = notes_of(division) ? notes_of(division) : shared ? *shared : nullptr;
    if (!usual || !test_usual(division, *usual))
      use_reciprocal(division);
  }
  loop_optimizer_finalize();
  return TODO_cleanup_cfg | TODO_update_ssa;
}

bool may_replace_divisions(function *fn) {
  return noted && may_test_divisors(fn);
}
