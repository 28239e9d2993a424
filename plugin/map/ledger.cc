// Describes a function to the ledger (flow/ledger.h): after inlining, and again as machine code.
#include "map.h"

static function *ledger_function;
static function_view *ledger_view;
static sprof_ledger ledger;

void close_ledger() {
  delete ledger_view;
  ledger_view = nullptr;
  ledger_function = nullptr;
  sprof_ledger_deinit(&ledger);
  ledger = {};
}

// What follows a call that may not return becomes a node of its own, since it may run less often.
static void split_after_calls(function_view *copy) {
  sprof_view *view = &copy->view;
  size_t first_new = view->flow.blocks.count;
  SPROF_AUTO uint32_t *origins = SPROF_NEW(uint32_t, view->probes.count);
  sprof_view_split(view, origins);
  for (size_t node = first_new; node < view->flow.blocks.count; node++) {
    gimple *first = copy->markers[origins[node - first_new]];
    double frequency = ledger.nodes.items[gimple_bb(first)->index].frequency;
    push(&ledger.nodes, sprof_ledger_node{frequency, false});
    gimple_stmt_iterator at = gsi_for_stmt(first);
    if (location_t location = node_location((unsigned)node))
      gsi_insert_before(&at, gimple_build_debug_begin_stmt(NULL_TREE, location), GSI_SAME_STMT);
  }
}

static void mark_nodes(function *fn) {
  for (int i = 0; i < last_basic_block_for_fn(fn); i++)
    push(&ledger.nodes, sprof_ledger_node{});
  basic_block block;
  FOR_EACH_BB_FN (block, fn) {
    bool is_header = block->loop_father && block->loop_father->header == block;
    ledger.nodes.items[block->index] = {frequency_of(fn, block), is_header};
    if (location_t location = node_location(block->index))
      insert_marker(block, NULL_TREE, location);
  }
  split_after_calls(ledger_view);
}

unsigned open_ledger(function *fn) {
  close_ledger();
  ledger_view = new function_view(fn);
  if (ledger_view->view.probes.count && MAY_HAVE_DEBUG_MARKER_STMTS) {
    ledger_function = fn;
    mark_nodes(fn);
  }
  for (gimple *statement : ledger_view->markers)
    remove_marker(statement);
  return 0;
}

function_view *ledger_view_of(function *fn) {
  return ledger_function == fn ? ledger_view : nullptr;
}

static bool has_code(basic_block block, const rtx_insn *after) {
  for (rtx_insn *insn = BB_END(block); insn != after && insn != BB_HEAD(block);
       insn = PREV_INSN(insn))
    if (NONDEBUG_INSN_P(insn) && GET_CODE(PATTERN(insn)) != USE &&
        GET_CODE(PATTERN(insn)) != CLOBBER)
      return true;
  return false;
}

// `numbers` gives each basic block's place in the ledger.
static sprof_ledger_block describe_block(function *fn, basic_block block, const uint32_t *numbers) {
  sprof_ledger_block described{frequency_of(fn, block), 0, {}};
  bool is_branch =
      EDGE_COUNT(block->succs) == 2 && JUMP_P(BB_END(block)) && any_condjump_p(BB_END(block));
  if (is_branch || single_succ_p(block))
    for (edge link : block->succs)
      described.edges[described.edge_count++] = {numbers[link->dest->index], probability_of(link),
                                                 (link->flags & EDGE_FALLTHRU) != 0};
  return described;
}

static bool always_returns(const rtx_insn *call) {
  return RTL_CONST_OR_PURE_CALL_P(call) && !RTL_LOOPING_CONST_OR_PURE_CALL_P(call) &&
         insn_nothrow_p(call);
}

// Takes our markers out of the code, and gives each to `found`.
template <class Found> static void collect_markers(function *fn, Found found) {
  bool has_other_markers = false;
  basic_block block;
  FOR_EACH_BB_FN (block, fn) {
    rtx_insn *insn, *next, *last_call = nullptr;
    FOR_BB_INSNS_SAFE (block, insn, next) {
      unsigned node;
      last_call = CALL_P(insn) && !always_returns(insn) ? insn : last_call;
      if (!DEBUG_MARKER_INSN_P(insn))
        continue;
      if (read_node_location(INSN_LOCATION(insn), &node)) {
        found(block, last_call, node);
        delete_insn(insn);
      } else {
        has_other_markers = true;
      }
    }
  }
  // Where a function has markers, GCC takes them as its only breakpoint locations.
  if (!has_other_markers)
    fn->debug_nonbind_markers = false;
}

function_view *balance_ledger(function *fn, vec<machine_copy> *copies) {
  if (ledger_function != fn) {
    collect_markers(fn, [](basic_block, rtx_insn *, unsigned) {});
    return nullptr;
  }
  // The ledger's blocks are in the order of the code, and the exit is the last.
  auto_vec<basic_block> blocks;
  SPROF_AUTO uint32_t *numbers = SPROF_NEW(uint32_t, last_basic_block_for_fn(fn));
  for (basic_block block = ENTRY_BLOCK_PTR_FOR_FN(fn)->next_bb; block; block = block->next_bb) {
    numbers[block->index] = blocks.length();
    blocks.safe_push(block);
  }
  auto_vec<rtx_insn *> last_calls; // by marker
  collect_markers(fn, [&](basic_block block, rtx_insn *last_call, unsigned node) {
    if (node >= ledger.nodes.count)
      return;
    push(&ledger.markers,
         sprof_ledger_marker{node, numbers[block->index], has_code(block, last_call)});
    last_calls.safe_push(last_call);
  });
  for (basic_block block : blocks)
    push(&ledger.blocks, describe_block(fn, block, numbers));
  ledger.lacks_estimates = profile_status_for_fn(fn) == PROFILE_ABSENT;

  sprof_ledger_balance(&ledger, &ledger_view->view.flow);
  sprof_foreach (copy, &ledger.copies)
    copies->safe_push({blocks[copy->block],
                       copy->kind == SPROF_COPY_BLOCK ? last_calls[copy->marker] : nullptr,
                       {copy->node, 0, copy->kind, copy->weight}});
  return ledger_view;
}
