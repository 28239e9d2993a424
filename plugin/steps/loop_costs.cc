#include "loop_costs.h"

#include "guards/guards.h"

bool may_copy_loops(function *fn) {
  return is_hot_and_may_grow(fn) && flag_tree_loop_optimize && !user_forbids_unrolling() &&
         loops_for_fn(fn) && number_of_loops(fn) > 1 && !must_not_be_copied(fn->decl);
}

bool may_copy_body(class loop *loop) {
  return !loop->inner && !loop->unroll && !loop->force_vectorize && !loop->simduid &&
         loop->header->count.ipa().nonzero_p() && maybe_hot_bb_p(cfun, loop->header) &&
         loop_preheader_edge(loop)->count().ipa().nonzero_p() && can_duplicate_loop_p(loop);
}

static edge usual_exit(class loop *loop) {
  edge usual = nullptr;
  for (edge exit : get_loop_exit_edges(loop))
    if (!usual || exit->count() > usual->count())
      usual = exit;
  return usual;
}

dump_user_location_t place_of(class loop *loop) {
  edge exit = usual_exit(loop);
  return last_statement(exit ? exit->src : loop->header);
}

edge counted_exit(class loop *loop, tree_niter_desc *ret) {
  const int rare = 10; // times as seldom
  edge usual = usual_exit(loop);
  for (edge exit : get_loop_exit_edges(loop))
    if (exit != usual && exit->count().apply_scale(rare, 1) > usual->count())
      return nullptr;
  return usual && number_of_iterations_exit(loop, usual, ret, false) ? usual : nullptr;
}

bool is_invariant_in(class loop *loop, const tree_niter_desc &rounds) {
  return loop_outer(loop) && expr_invariant_in_loop_p(loop, rounds.niter) &&
         expr_invariant_in_loop_p(loop, rounds.may_be_zero);
}

loop_analysis::loop_analysis() {
  loop_optimizer_init(LOOPS_NORMAL | LOOPS_HAVE_RECORDED_EXITS);
  scev_initialize();
}

loop_analysis::~loop_analysis() {
  free_numbers_of_iterations_estimates(cfun);
  scev_finalize();
  loop_optimizer_finalize();
}

namespace {

// What is known of the loop's values where the number of the round is.
struct folding {
  class loop *loop;
  auto_bitmap constant;

  bool is_constant(tree value) {
    return TREE_CODE(value) == SSA_NAME ? bitmap_bit_p(constant, (int)SSA_NAME_VERSION(value))
                                        : is_gimple_min_invariant(value);
  }
  void add_counters();
  bool folds(gimple *statement);
  bool counts(gimple *statement);
};

} // namespace

void folding::add_counters() {
  for (gphi_iterator at = gsi_start_phis(loop->header); !gsi_end_p(at); gsi_next(&at)) {
    tree value = gimple_phi_result(at.phi());
    affine_iv steps;
    if (!virtual_operand_p(value) && simple_iv(loop, loop, value, &steps, true) &&
        TREE_CODE(steps.step) == INTEGER_CST && is_gimple_min_invariant(steps.base))
      bitmap_set_bit(constant, (int)SSA_NAME_VERSION(value));
  }
}

static bool reads_constant_table(gimple *statement) {
  tree base =
      gimple_assign_load_p(statement) ? get_base_address(gimple_assign_rhs1(statement)) : NULL_TREE;
  return base && !gimple_store_p(statement) &&
         (CONSTANT_CLASS_P(base) || (DECL_P(base) && ctor_for_folding(base) != error_mark_node));
}

bool folding::folds(gimple *statement) {
  if ((!is_gimple_assign(statement) && !is_ctrl_stmt(statement)) ||
      gimple_has_side_effects(statement) ||
      (gimple_vuse(statement) && !reads_constant_table(statement)))
    return false;
  ssa_op_iter operands;
  tree operand;
  FOR_EACH_SSA_TREE_OPERAND(operand, statement, operands, SSA_OP_USE)
  if (!is_constant(operand))
    return false;
  FOR_EACH_SSA_TREE_OPERAND(operand, statement, operands, SSA_OP_DEF)
  bitmap_set_bit(constant, (int)SSA_NAME_VERSION(operand));
  return true;
}

// Whether it is an exit whose round can be computed.
bool folding::counts(gimple *statement) {
  if (gimple_code(statement) != GIMPLE_COND)
    return false;
  tree_niter_desc rounds;
  for (edge way : gimple_bb(statement)->succs)
    if (loop_exit_edge_p(loop, way))
      return number_of_iterations_exit(loop, way, &rounds, false);
  return false;
}

// A multiple of a counter, or an address that moves with it. Addressing modes do that for nothing.
static bool is_affine(class loop *loop, gimple *statement) {
  tree value = is_gimple_assign(statement) && !gimple_vuse(statement) ? gimple_get_lhs(statement)
                                                                      : NULL_TREE;
  affine_iv steps;
  return value && TREE_CODE(value) == SSA_NAME && simple_iv(loop, loop, value, &steps, true);
}

// In cycles, roughly as on any processor that runs out of order.
static int latency_of(gimple *statement) {
  const int load = 4, product = 3;
  if (!is_gimple_assign(statement) || gimple_assign_cast_p(statement))
    return 0;
  if (gimple_assign_single_p(statement))
    return gimple_assign_load_p(statement) ? load : 0;
  tree type = TREE_TYPE(gimple_assign_lhs(statement));
  tree_code code = gimple_assign_rhs_code(statement);
  if (code == MULT_EXPR || FLOAT_TYPE_P(type))
    return product;
  // A maximum may take a comparison and a choice.
  return (VECTOR_TYPE_P(type) ? 2 : 1) * (code == MIN_EXPR || code == MAX_EXPR ? 2 : 1);
}

// Once its loop is unrolled, GCC combines the new operands first, and then waits for this value.
static bool is_reduction(class loop *loop, gphi *start) {
  tree value = gimple_phi_result(start), next = PHI_ARG_DEF_FROM_EDGE(start, loop_latch_edge(loop));
  use_operand_p use;
  gimple *user;
  if (!flag_tree_reassoc || !single_exit(loop) || !single_imm_use(value, &use, &user) ||
      !is_gimple_assign(user) || gimple_assign_lhs(user) != next)
    return false;
  imm_use_iterator uses;
  FOR_EACH_IMM_USE_FAST (use, uses, next)
    if (gimple *other = USE_STMT(use);
        other != start && !is_gimple_debug(other) && flow_bb_inside_loop_p(loop, gimple_bb(other)))
      return false;
  tree type = TREE_TYPE(value);
  tree_code code = gimple_assign_rhs_code(user);
  if (FLOAT_TYPE_P(type))
    return associative_tree_code(code) && flag_associative_math;
  return associative_tree_code(code) && ANY_INTEGRAL_TYPE_P(type) &&
         (TYPE_OVERFLOW_WRAPS(type) || (code != PLUS_EXPR && code != MULT_EXPR));
}

// The longest chain from a value at the start of a round to the same in the next; -1 if none.
static int recurrence_of(class loop *loop, const basic_block *body, gphi *start) {
  hash_map<tree, int> ready;
  ready.put(gimple_phi_result(start), 0);
  auto follow = [&](gimple *statement, tree result) {
    int latest = -1;
    use_operand_p use;
    ssa_op_iter uses;
    FOR_EACH_PHI_OR_STMT_USE(use, statement, uses, SSA_OP_USE)
    if (const int *time = ready.get(USE_FROM_PTR(use)))
      latest = MAX(latest, *time);
    if (result && latest >= 0)
      ready.put(result, latest + latency_of(statement));
  };
  for (unsigned i = 0; i < loop->num_nodes; i++) {
    for (gphi_iterator at = gsi_start_phis(body[i]); i && !gsi_end_p(at); gsi_next(&at))
      follow(at.phi(), gimple_phi_result(at.phi()));
    for (auto at = gsi_start_nondebug_bb(body[i]); !gsi_end_p(at); gsi_next_nondebug(&at))
      follow(gsi_stmt(at), gimple_get_lhs(gsi_stmt(at)));
  }
  const int *time = ready.get(PHI_ARG_DEF_FROM_EDGE(start, loop_latch_edge(loop)));
  return time ? *time : -1;
}

static void add_recurrences(class loop *loop, const basic_block *body, sprof_loop_costs *costs) {
  int budget = 32; // values, each of which takes a walk through the body
  for (gphi_iterator at = gsi_start_phis(loop->header); !gsi_end_p(at) && budget--; gsi_next(&at)) {
    tree value = gimple_phi_result(at.phi());
    affine_iv steps;
    if (virtual_operand_p(value) || simple_iv(loop, loop, value, &steps, true))
      continue;
    int latency = recurrence_of(loop, body, at.phi());
    double &longest = is_reduction(loop, at.phi()) ? costs->reduction_latency : costs->latency;
    longest = fmax(longest, latency);
    costs->is_ordered |= latency > 0 && FLOAT_TYPE_P(TREE_TYPE(value)) && !flag_associative_math;
  }
}

static bool is_steady(class loop *loop) {
  tree_niter_desc rounds;
  return counted_exit(loop, &rounds) &&
         (TREE_CODE(rounds.niter) == INTEGER_CST || is_invariant_in(loop_outer(loop), rounds));
}

sprof_loop_costs costs_of(class loop *loop) {
  sprof_loop_costs costs{};
  costs.rounds = (double)loop->header->count.ipa().to_gcov_type();
  costs.entries = fmax((double)loop_preheader_edge(loop)->count().to_gcov_type(), 1);
  costs.program_time = program_time();
  folding known{loop, {}};
  known.add_counters();
  double calls = 0;
  SPROF_AUTO basic_block *body = get_loop_body_in_dom_order(loop);
  for (unsigned i = 0; i < loop->num_nodes; i++) {
    double share = fmin(body[i]->count.to_sreal_scale(loop->header->count).to_double(), 1);
    for (auto at = gsi_start_nondebug_bb(body[i]); !gsi_end_p(at); gsi_next_nondebug(&at)) {
      gimple *statement = gsi_stmt(at);
      bool folds = known.folds(statement), counts = known.counts(statement);
      if (is_affine(loop, statement))
        continue;
      double size = estimate_num_insns(statement, &eni_size_weights);
      // A test stands for the step of its counter too.
      double time = share * estimate_num_insns(statement, &eni_time_weights);
      costs.size += size;
      costs.time += time;
      costs.counting_time += counts ? time : 0;
      if (folds || counts) {
        costs.folded_size += size;
        costs.folded_time += time;
      } else if (is_ctrl_stmt(statement)) {
        costs.branches += share;
      } else if (auto *call = dyn_cast<gcall *>(statement)) {
        calls += gimple_inexpensive_call_p(call) ? 0 : share;
      }
    }
  }
  costs.calls = calls > 0.5;
  costs.is_steady = is_steady(loop);
  add_recurrences(loop, body, &costs);
  if (dump_enabled_p())
    dump_printf_loc(
        MSG_NOTE, place_of(loop),
        "sprof: this loop takes %f%% of the time, in %f rounds at a go, each of size %d "
        "and time %f, of which %f would fold\n",
        100 * costs.rounds * costs.time / costs.program_time, costs.rounds / costs.entries,
        (int)costs.size, costs.time, costs.folded_time);
  return costs;
}
