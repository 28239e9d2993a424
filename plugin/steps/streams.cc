// Scalar evolution cannot be asked yet: bounds and bases are still loaded inside their loops.
#include "streams.h"

namespace {

// How a value changes from round to round. Of two, the greater prevails.
enum motion { STILL, STEADY, ERRATIC };

struct stream_finder {
  class loop *loop;
  hash_map<tree, motion> known;
  int streams = 0, lookups = 0;

  explicit stream_finder(class loop *loop) : loop(loop) {}

  bool is_inside(gimple *statement) const {
    return gimple_bb(statement) && flow_bb_inside_loop_p(loop, gimple_bb(statement));
  }

  // The latch's value must be the header's plus a constant.
  bool is_counter(gphi *header) const {
    for (edge link : loop->header->preds) {
      tree next = PHI_ARG_DEF_FROM_EDGE(header, link);
      if (!flow_bb_inside_loop_p(loop, link->src))
        continue;
      while (TREE_CODE(next) == SSA_NAME && adds_constant(SSA_NAME_DEF_STMT(next)))
        next = gimple_assign_rhs1(SSA_NAME_DEF_STMT(next));
      if (next != gimple_phi_result(header))
        return false;
    }
    return true;
  }

  static bool adds_constant(gimple *statement) {
    if (!is_gimple_assign(statement))
      return false;
    tree_code code = gimple_assign_rhs_code(statement);
    return CONVERT_EXPR_CODE_P(code) || ((code == PLUS_EXPR || code == POINTER_PLUS_EXPR) &&
                                         TREE_CODE(gimple_assign_rhs2(statement)) == INTEGER_CST);
  }

  // Of the variables in an expression, or in the address of a reference.
  motion motion_in(tree expression) {
    if (TREE_CODE(expression) != SSA_NAME) {
      motion most = STILL;
      for (int i = 0; EXPR_P(expression) && i < TREE_OPERAND_LENGTH(expression); i++)
        if (tree operand = TREE_OPERAND(expression, i))
          most = std::max(most, motion_in(operand));
      return most;
    }
    if (const motion *found = known.get(expression))
      return *found;
    motion found = motion_of_result(SSA_NAME_DEF_STMT(expression));
    known.put(expression, found);
    return found;
  }

  motion motion_of_result(gimple *statement) {
    if (!is_inside(statement))
      return STILL;
    if (auto *join = dyn_cast<gphi *>(statement))
      return gimple_bb(join) == loop->header && is_counter(join) ? STEADY : ERRATIC;
    if (!is_gimple_assign(statement))
      return ERRATIC;
    motion most = STILL;
    for (unsigned i = 1; i < gimple_num_ops(statement); i++)
      most = std::max(most, motion_in(gimple_op(statement, i)));
    tree_code code = gimple_assign_rhs_code(statement);
    bool is_linear = adds_constant(statement) || code == PLUS_EXPR || code == MINUS_EXPR ||
                     code == POINTER_PLUS_EXPR || code == ADDR_EXPR || code == SSA_NAME ||
                     (code == MULT_EXPR && TREE_CODE(gimple_assign_rhs2(statement)) == INTEGER_CST);
    return most == STILL || is_linear ? most : ERRATIC;
  }

  // Whether it only gathers the rounds' results.
  bool is_reduction(gphi *header) const {
    int operations = 0;
    imm_use_iterator uses;
    use_operand_p use;
    FOR_EACH_IMM_USE_FAST (use, uses, gimple_phi_result(header)) {
      gimple *user = USE_STMT(use);
      if (!is_inside(user) || !is_gimple_assign(user))
        continue;
      tree_code code = gimple_assign_rhs_code(user);
      if (++operations > 1 ||
          !(associative_tree_code(code) || code == MINUS_EXPR || CONVERT_EXPR_CODE_P(code)))
        return false;
    }
    return true;
  }

  bool admits(gimple *statement) {
    if (is_gimple_call(statement))
      return gimple_call_builtin_p(statement) && !gimple_vuse(statement);
    if (gimple_code(statement) == GIMPLE_ASM || gimple_code(statement) == GIMPLE_SWITCH ||
        (gimple_has_volatile_ops(statement) && !gimple_clobber_p(statement)))
      return false;
    if (!is_gimple_assign(statement) || !gimple_vuse(statement))
      return true;
    bool stores = gimple_store_p(statement);
    motion address = motion_in(gimple_op(statement, !stores));
    streams += address == STEADY;
    lookups += address == ERRATIC;
    return !stores || address != ERRATIC;
  }

  bool admits(basic_block block) {
    for (auto at = gsi_start_nondebug_bb(block); !gsi_end_p(at); gsi_next_nondebug(&at))
      if (!admits(gsi_stmt(at)))
        return false;
    return true;
  }
};

} // namespace

bool streams_through_arrays(class loop *loop) {
  auto_vec<edge> exits = get_loop_exit_edges(loop);
  auto *test =
      exits.length() == 1 ? safe_dyn_cast<gcond *>(last_statement(exits[0]->src)) : nullptr;
  if (!test || tree_num_loop_insns(loop, &eni_size_weights) > max_stream_size)
    return false;
  stream_finder finder(loop);
  if (std::max(finder.motion_in(gimple_cond_lhs(test)), finder.motion_in(gimple_cond_rhs(test))) !=
      STEADY)
    return false;
  for (auto at = gsi_start_nonvirtual_phis(loop->header); !gsi_end_p(at);
       gsi_next_nonvirtual_phi(&at))
    if (!finder.is_counter(at.phi()) && !finder.is_reduction(at.phi()))
      return false;
  SPROF_AUTO basic_block *blocks = get_loop_body(loop);
  for (unsigned i = 0; i < loop->num_nodes; i++)
    if (!finder.admits(blocks[i]))
      return false;
  return finder.streams > 0 && finder.streams >= finder.lookups;
}
