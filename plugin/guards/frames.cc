// A recursive function's frame is paid for at every level, so a depth that the program survives
// at -O2 must not overflow the stack because of what the plugin inlines.
#include "guards.h"

#include "load/load.h"

// An attribute, because it must reach the link.
static const char spills_attribute[] = "sprof spills";

// Adds the name to the blocks at whose end it is live, on the ways back from a use.
static void mark_live_out(tree name, basic_block start, bitmap_head *live_out) {
  auto_vec<basic_block, 16> pending;
  pending.safe_push(start);
  while (!pending.is_empty()) {
    basic_block block = pending.pop();
    if (bitmap_set_bit(&live_out[block->index], (int)SSA_NAME_VERSION(name)) &&
        block != gimple_bb(SSA_NAME_DEF_STMT(name)))
      for (edge way : block->preds)
        pending.safe_push(way->src);
  }
}

static void find_live_out(function *fn, bitmap_head *live_out) {
  unsigned version;
  tree name;
  FOR_EACH_SSA_NAME(version, name, fn) {
    if (virtual_operand_p(name))
      continue;
    imm_use_iterator uses;
    use_operand_p use;
    FOR_EACH_IMM_USE_FAST (use, uses, name) {
      gimple *user = USE_STMT(use);
      if (auto *join = dyn_cast<gphi *>(user))
        mark_live_out(name, gimple_phi_arg_edge(join, PHI_ARG_INDEX_FROM_USE(use))->src, live_out);
      else if (!is_gimple_debug(user) && gimple_bb(user) != gimple_bb(SSA_NAME_DEF_STMT(name)))
        for (edge way : gimple_bb(user)->preds)
          mark_live_out(name, way->src, live_out);
    }
  }
}

static bool runs_out_of_registers(basic_block block, bitmap live, int saved, int all) {
  for (auto at = gsi_last_nondebug_bb(block); !gsi_end_p(at); gsi_prev_nondebug(&at)) {
    gimple *statement = gsi_stmt(at);
    ssa_op_iter operands;
    tree name;
    FOR_EACH_SSA_TREE_OPERAND(name, statement, operands, SSA_OP_DEF)
    bitmap_clear_bit(live, (int)SSA_NAME_VERSION(name));
    auto *call = dyn_cast<gcall *>(statement);
    if ((int)bitmap_count_bits(live) > (call && !gimple_inexpensive_call_p(call) ? saved : all))
      return true;
    FOR_EACH_SSA_TREE_OPERAND(name, statement, operands, SSA_OP_USE)
    bitmap_set_bit(live, (int)SSA_NAME_VERSION(name));
  }
  return false;
}

register_counts count_general_registers() {
  int all = 0, saved = 0;
  for (int number = 0; number < FIRST_PSEUDO_REGISTER; number++) {
    if (TEST_HARD_REG_BIT(reg_class_contents[GENERAL_REGS], number) && !fixed_regs[number]) {
      all++;
      saved += !default_function_abi.clobbers_full_reg_p(number);
    }
  }
  return {all, saved};
}

static void note_spills(function *fn) {
  auto [all, saved] = count_general_registers();
  bitmap_obstack memory;
  bitmap_obstack_initialize(&memory);
  SPROF_AUTO bitmap_head *live_out = SPROF_NEW(bitmap_head, last_basic_block_for_fn(fn));
  for (int i = 0; i < last_basic_block_for_fn(fn); i++)
    bitmap_initialize(&live_out[i], &memory);
  find_live_out(fn, live_out);
  bool spills = false;
  basic_block block;
  FOR_EACH_BB_FN (block, fn)
    spills = spills || runs_out_of_registers(block, &live_out[block->index], saved, all);
  bitmap_obstack_release(&memory);
  if (spills)
    DECL_ATTRIBUTES(fn->decl) =
        tree_cons(get_identifier(spills_attribute), NULL_TREE, DECL_ATTRIBUTES(fn->decl));
}

unsigned note_spilling_functions(function *) {
  cgraph_node *node;
  FOR_EACH_FUNCTION_WITH_GIMPLE_BODY (node) {
    function *fn = DECL_STRUCT_FUNCTION(node->decl);
    // Finding what is live can take quadratic time, and a larger function is never inlined anyway.
    const int max_blocks = 500;
    if (fn && fn->cfg && is_hot_function(fn) && n_basic_blocks_for_fn(fn) <= max_blocks)
      note_spills(fn);
  }
  return 0;
}

bool spills(cgraph_node *node) {
  for (cgraph_edge *call = node->callees; call; call = call->next_callee)
    if (!call->inline_failed && spills(call->callee))
      return true;
  return lookup_attribute(spills_attribute, DECL_ATTRIBUTES(node->decl));
}

// Whether code that this compile cannot see may run, and call back.
static bool calls_unknown_code(cgraph_node *node) {
  for (cgraph_edge *call = node->callees; call; call = call->next_callee) {
    tree decl = call->callee->decl;
    if (call->callee->get_availability() <= AVAIL_INTERPOSABLE && !fndecl_built_in_p(decl) &&
        !(flags_from_decl_or_type(decl) & (ECF_LEAF | ECF_NORETURN)) &&
        !DECL_IS_OPERATOR_NEW_P(decl) && !DECL_IS_OPERATOR_DELETE_P(decl))
      return true;
  }
  return node->indirect_calls;
}

static bool is_called_by_unknown_code(cgraph_node *node) {
  return !node->inlined_to && !node->alias && !node->only_called_directly_p() &&
         !(DECL_NAME(node->decl) && MAIN_NAME_P(DECL_NAME(node->decl)));
}

// One more node stands for all unknown code.
void find_call_cycles(bool through_unknown_code, hash_set<cgraph_node *> *found) {
  const int unknown = symtab->cgraph_max_uid;
  graph *calls = new_graph(unknown + 1);
  cgraph_node *node;
  FOR_EACH_DEFINED_FUNCTION (node) {
    for (cgraph_edge *call = node->callees; call; call = call->next_callee)
      add_edge(calls, node->get_uid(), call->callee->ultimate_alias_target()->get_uid());
    if (through_unknown_code && calls_unknown_code(node))
      add_edge(calls, node->get_uid(), unknown);
    if (is_called_by_unknown_code(node))
      add_edge(calls, unknown, node->get_uid());
  }
  graphds_scc(calls, nullptr);
  FOR_EACH_DEFINED_FUNCTION (node) {
    const vertex &self = calls->vertices[node->get_uid()];
    for (graph_edge *call = self.succ; call; call = call->succ_next)
      if (calls->vertices[call->dest].component == self.component)
        found->add(node);
  }
  free_graph(calls);
}
