// The blocks, branches and counts that all short cuts have in common.
#include "shortcuts.h"

#include <gimplify.h>

shortcut_builder::shortcut_builder(gcall *call)
    : call(call), function(library_function_of(call)), result_type(gimple_call_return_type(call)),
      count(gimple_bb(call)->count), merged(gimple_call_lhs(call)) {
  gimple_stmt_iterator before = gsi_for_stmt(call);
  gsi_prev(&before);
  edge to_library = gsi_end_p(before) ? split_block_after_labels(gimple_bb(call))
                                      : split_block(gimple_bb(call), gsi_stmt(before));
  current = to_library->src;
  library = to_library->dest;
  end = stmt_ends_bb_p(call) ? split_edge(find_fallthru_edge(library->succs))
                             : split_block(library, call)->dest;
  remove_edge(to_library);
  // The call may turn out unreachable, and go before its users are renamed.
  if (tree memory = gimple_vdef(call))
    mark_virtual_operand_for_renaming(memory);
  if (merged) {
    gimple_call_set_lhs(call, make_ssa_name(TREE_TYPE(merged)));
    update_stmt(call);
    add_phi_arg(create_phi_node(merged, end), gimple_call_lhs(call), single_pred_edge(end),
                UNKNOWN_LOCATION);
  }
}

basic_block shortcut_builder::new_block() {
  basic_block block = create_empty_bb(library->prev_bb);
  add_bb_to_loop(block, library->loop_father);
  block->count = count.apply_scale(0, 1);
  return block;
}

// The call is still there to be warned of.
void shortcut_builder::flush() {
  for (auto at = gsi_start(pending); !gsi_end_p(at); gsi_next(&at)) {
    gimple_set_location(gsi_stmt(at), gimple_location(call));
    gimple_set_no_warning(gsi_stmt(at), true);
  }
  gimple_stmt_iterator at = gsi_last_bb(current);
  gsi_insert_seq_after(&at, std::exchange(pending, nullptr), GSI_NEW_STMT);
}

void shortcut_builder::begin_shortcut() {
  if (given_up.is_empty())
    return;
  current = new_block();
  for (basic_block block : given_up) {
    make_single_succ_edge(block, current, EDGE_FALLTHRU);
    current->count += block->count;
  }
  given_up.truncate(0);
  reach = std::exchange(given_up_share, 0);
}

void shortcut_builder::fall_back() {
  if (given_up.is_empty()) // the call has become unreachable
    return;
  begin_shortcut();
  make_single_succ_edge(current, library, EDGE_FALLTHRU);
  library->count = current->count;
}

tree shortcut_builder::argument(unsigned index) const {
  return unshare_expr(gimple_call_arg(call, index));
}

tree shortcut_builder::compute(tree_code code, tree left, tree right) {
  return gimple_build(&pending, code, TREE_TYPE(left), unshare_expr(left), right);
}

tree shortcut_builder::compute(tree_code code, tree left, HOST_WIDE_INT right) {
  return compute(code, left, build_int_cst(TREE_TYPE(left), right));
}

tree shortcut_builder::convert(tree type, tree value) {
  return gimple_convert(&pending, type, value);
}

tree shortcut_builder::add(gimple *statement) {
  gimple_seq_add_stmt_without_update(&pending, statement);
  return gimple_get_lhs(statement);
}

tree shortcut_builder::add(tree_code code, tree type, tree operand) {
  return gimple_build(&pending, code, type, operand);
}

tree shortcut_builder::call_builtin(built_in_function which,
                                    std::initializer_list<tree> arguments) {
  auto_vec<tree> list;
  for (tree argument : arguments)
    list.safe_push(unshare_expr(argument));
  gcall *call = gimple_build_call_vec(builtin_decl_explicit(which), list);
  gimple_call_set_lhs(call, make_ssa_name(gimple_call_return_type(call)));
  return add(call);
}

// As the library's, such an access may be unaligned, and to an object of any type.
tree shortcut_builder::reference(tree type, tree pointer, tree offset) {
  tree any = build_pointer_type_for_mode(char_type_node, ptr_mode, true);
  if (TREE_CODE(offset) != INTEGER_CST) {
    pointer = compute(POINTER_PLUS_EXPR, pointer, convert(sizetype, offset));
    offset = size_zero_node;
  }
  if (TREE_CODE(pointer) != SSA_NAME)
    pointer = add(gimple_build_assign(make_ssa_name(TREE_TYPE(pointer)), unshare_expr(pointer)));
  return build2(MEM_REF, build_aligned_type(type, BITS_PER_UNIT), pointer,
                fold_convert(any, offset));
}

tree shortcut_builder::load(tree type, tree pointer, tree offset) {
  return add(gimple_build_assign(make_ssa_name(type), reference(type, pointer, offset)));
}

void shortcut_builder::store(tree value, tree pointer, tree offset) {
  add(gimple_build_assign(reference(TREE_TYPE(value), pointer, offset), value));
}

// Returns the block for when the test holds, and goes on in the other.
basic_block shortcut_builder::branch(tree_code code, tree left, tree right, double share) {
  add(gimple_build_cond(code, left, convert(TREE_TYPE(left), right), NULL_TREE, NULL_TREE));
  flush();
  const int whole = 1 << 16;
  double odds = fmax(fmin(reach > 0 ? share / reach : 0, most_share), 1 - most_share);
  edge taken = make_edge(current, new_block(), EDGE_TRUE_VALUE);
  edge onward = make_edge(current, new_block(), EDGE_FALSE_VALUE);
  taken->probability = profile_probability::always().apply_scale((int)(whole * odds), whole);
  onward->probability = taken->probability.invert();
  taken->dest->count = taken->count();
  onward->dest->count = onward->count();
  current = onward->dest;
  reach = fmax(reach - share, 0);
  return taken->dest;
}

void shortcut_builder::give_up_if(tree_code code, tree left, tree right, double share) {
  given_up_share += fmax(share, 0);
  given_up.safe_push(branch(code, left, right, fmax(share, 0)));
}

void shortcut_builder::give_up() {
  flush();
  given_up_share += reach;
  given_up.safe_push(current);
}

void shortcut_builder::join(basic_block from, tree result) {
  edge way = make_single_succ_edge(from, end, EDGE_FALLTHRU);
  if (merged)
    add_phi_arg(as_a<gphi *>(SSA_NAME_DEF_STMT(merged)), result, way, UNKNOWN_LOCATION);
}

void shortcut_builder::return_if(tree_code code, tree left, tree right, double share, tree result) {
  result = convert(result_type, result);
  join(branch(code, left, right, share), result);
}

void shortcut_builder::return_now(tree result) {
  result = convert(result_type, result);
  flush();
  join(current, result);
}
