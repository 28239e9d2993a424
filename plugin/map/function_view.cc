// Copies a function, with the markers that it now holds, into the library's plain graph.
#include "map.h"

#include <tree-eh.h>

// The scope of the innermost inlined call around `block`, or error_mark_node if there is none.
static tree inline_scope(tree block) {
  for (; block && TREE_CODE(block) == BLOCK; block = BLOCK_SUPERCONTEXT(block))
    if (inlined_function_outer_scope_p(block))
      return block;
  return error_mark_node;
}

bool is_inlined(const gimple *statement) {
  return inline_scope(gimple_block(statement)) != error_mark_node;
}

bool is_exceptional(edge link) {
  if (!(link->flags & EDGE_ABNORMAL))
    return link->flags & EDGE_EH;
  const gimple *last = last_statement(link->src);
  return !last || gimple_code(last) != GIMPLE_GOTO;
}

double frequency_of(function *fn, basic_block block) {
  profile_count entry = ENTRY_BLOCK_PTR_FOR_FN(fn)->count;
  if (!entry.initialized_p() || !block->count.initialized_p())
    return 1;
  return block->count.to_sreal_scale(entry).to_double();
}

double probability_of(edge link) {
  if (!link->probability.initialized_p())
    return 1.0 / EDGE_COUNT(link->src->succs);
  return link->probability.to_sreal().to_double();
}

// A scope without markers, such as a thunk's, is looked through.
uint32_t function_view::context_of(tree block) {
  tree own = inline_scope(block);
  scope *found = scopes.get(own);
  if (!found || found->context != SPROF_NONE)
    return found ? found->context : SPROF_NONE;

  sprof_context context{};
  context.body = found->seen.body;
  context.early = found->seen.early;
  context.parent = SPROF_NONE;
  for (tree call = own; call != error_mark_node && context.parent == SPROF_NONE;
       call = inline_scope(BLOCK_SUPERCONTEXT(call))) {
    expanded_location where = expand_location(BLOCK_SOURCE_LOCATION(call));
    context.line = (uint32_t)where.line;
    context.column = (uint32_t)where.column;
    context.parent = context_of(BLOCK_SUPERCONTEXT(call));
  }
  push(&view.contexts, context);
  return found->context = (uint32_t)view.contexts.count - 1;
}

void copy_graph(function *fn, sprof_flow *flow) {
  for (int i = 0; i < last_basic_block_for_fn(fn); i++)
    push(&flow->blocks, sprof_flow_block{});
  basic_block block;
  FOR_ALL_BB_FN (block, fn) {
    for (edge link : block->succs) {
      sprof_flow_edge copy{};
      copy.from = (uint32_t)block->index;
      copy.to = (uint32_t)link->dest->index;
      copy.prior = probability_of(link);
      copy.unlikely = is_exceptional(link) && EDGE_COUNT(block->succs) > 1;
      push(&flow->edges, copy);
    }
  }
}

// Whether a throw, a longjmp or the end of the thread may pass through the statement. GCC takes
// the same calls for ways out when it instruments.
static bool may_leave(function *fn, gimple *statement) {
  if (is_gimple_debug(statement))
    return false;
  if (stmt_can_throw_external(fn, statement))
    return true;
  if (!is_gimple_call(statement) || gimple_call_internal_p(statement))
    return false;
  int flags = gimple_call_flags(statement);
  if (flags & (ECF_CONST | ECF_PURE) && !(flags & ECF_LOOPING_CONST_OR_PURE))
    return false;
  return !gimple_call_builtin_p(statement, BUILT_IN_NORMAL) || !(flags & ECF_NOTHROW) ||
         flags & ECF_NORETURN;
}

function_view::function_view(function *fn) {
  copy_graph(fn, &view.flow);
  auto_vec<tree> blocks;      // of each probe
  auto_vec<gimple *> foreign; // markers of another body than their scope's
  for (int index = NUM_FIXED_BLOCKS; index < last_basic_block_for_fn(fn); index++) {
    basic_block block = BASIC_BLOCK_FOR_FN(fn, index);
    if (!block)
      continue;
    uint32_t exits = 0;
    size_t first_probe = view.probes.count;
    for (auto at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at)) {
      exits += may_leave(fn, gsi_stmt(at));
      marker seen;
      if (!read_marker(gsi_stmt(at), &seen))
        continue;
      tree own = inline_scope(gimple_block(gsi_stmt(at)));
      bool existed;
      scope &found = scopes.get_or_insert(own, &existed);
      if (!existed)
        found = {seen, SPROF_NONE};
      if (found.seen.body != seen.body) {
        foreign.safe_push(gsi_stmt(at));
        continue;
      }
      push(&view.probes, sprof_probe{(uint32_t)index, 0, seen.block, exits, 0});
      markers.safe_push(gsi_stmt(at));
      blocks.safe_push(own);
    }
    view.flow.blocks.items[index].may_leave = exits;
    for (size_t i = first_probe; i < view.probes.count; i++)
      view.probes.items[i].exits_after = exits - view.probes.items[i].exits_before;
  }
  // So a probe's marker has its index.
  markers.safe_splice(foreign);
  // The function's own context comes first.
  context_of(NULL_TREE);
  for (unsigned i = 0; i < blocks.length(); i++)
    view.probes.items[i].context = context_of(blocks[i]);
}

function_view::~function_view() {
  sprof_view_deinit(&view);
}

bool function_view::locate(location_t location, source_position *ret) {
  expanded_location where = expand_location(location);
  *ret = {context_of(LOCATION_BLOCK(location)), (uint32_t)where.line, (uint32_t)where.column};
  return ret->context != SPROF_NONE && where.line;
}

bool function_view::add_call(location_t location, const char *callee, uint32_t place) {
  source_position where;
  if (!locate(location, &where))
    return false;
  push(&view.calls, sprof_view_call{place, where.context, where.line, where.column, callee, {}});
  return true;
}

void function_view::add_calls(function *fn) {
  basic_block block;
  FOR_EACH_BB_FN (block, fn) {
    for (auto at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at)) {
      auto *call = dyn_cast<gcall *>(gsi_stmt(at));
      if (!call || gimple_call_internal_p(call))
        continue;
      tree callee = gimple_call_fndecl(call);
      if (add_call(gimple_location(call), callee ? linkage_name(callee) : "", calls.length()))
        calls.safe_push(call);
    }
  }
}
