// Follows each basic block from inlining to machine code.
//
// Optimization copies blocks, which is harmless, since the copies' counts add up. It also makes one
// copy serve two blocks, or hoists one out of its branch. The ledger finds those: GCC's own
// estimate for a block, summed over its copies, must be the same at the end as at the start.
#include "map.h"

static const double tolerance = 0.03;

// GCC's own bookkeeping is often off by less than this factor, and seldom by more.
static const double real_change = 1.9;

// Vectorizing explains a correction up to about this. A larger one rests on a wrong estimate.
static const double max_correction = 20;

static function *ledger_function;
static function_view *ledger_view;
static vec<double> opening; // frequencies, by node
static vec<bool> is_header; // of a loop, by node

void close_ledger() {
  delete ledger_view;
  ledger_view = nullptr;
  ledger_function = nullptr;
}

// What follows a call that may not return becomes a node of its own, since it may run less often.
static void split_after_calls(function_view *copy) {
  sprof_view *view = &copy->view;
  size_t first_new = view->flow.blocks.count;
  SPROF_AUTO uint32_t *origins = SPROF_NEW(uint32_t, view->probes.count);
  sprof_view_split(view, origins);
  for (size_t node = first_new; node < view->flow.blocks.count; node++) {
    gimple *first = copy->markers[origins[node - first_new]];
    opening.safe_push(double{opening[gimple_bb(first)->index]});
    is_header.safe_push(false);
    gimple_stmt_iterator at = gsi_for_stmt(first);
    if (location_t location = node_location((unsigned)node))
      gsi_insert_before(&at, gimple_build_debug_begin_stmt(NULL_TREE, location), GSI_SAME_STMT);
  }
}

static void mark_nodes(function *fn) {
  is_header.truncate(0);
  is_header.safe_grow_cleared(last_basic_block_for_fn(fn));
  opening.truncate(0);
  opening.safe_grow_cleared(last_basic_block_for_fn(fn));
  basic_block block;
  FOR_EACH_BB_FN (block, fn) {
    opening[block->index] = frequency_of(fn, block);
    is_header[block->index] = block->loop_father && block->loop_father->header == block;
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

static bool balances(double before, double after) {
  return fabs(after - before) <= tolerance * before;
}

namespace {

struct audit {
  function *fn;
  sprof_flow *flow;
  vec<machine_copy> *copies;

  struct ends {
    uint32_t first = SPROF_NONE, last = SPROF_NONE;
  };
  struct account {
    double closing, by_branches;
    unsigned predecessors, predecessor, successors, first_edge;
    bool has_copy, walked;
  };
  auto_vec<ends> markers;     // by machine block
  auto_vec<account> accounts; // by node
  auto_vec<machine_copy> branches, shares;

  void add_copy(basic_block block, rtx_insn *after_call, uint32_t node) {
    ends &seen = markers[block->index];
    seen = {seen.first == SPROF_NONE ? node : seen.first, node};
    // An empty block shares its address with the next, which may run more often.
    if (!has_code(block, after_call))
      return;
    copies->safe_push({block, after_call, {node, 0, SPROF_COPY_BLOCK, 1}});
    accounts[node].has_copy = true;
    accounts[node].closing += frequency_of(fn, block);
  }

  static bool has_code(basic_block block, const rtx_insn *after) {
    for (rtx_insn *insn = BB_END(block); insn != after && insn != BB_HEAD(block);
         insn = PREV_INSN(insn))
      if (NONDEBUG_INSN_P(insn) && GET_CODE(PATTERN(insn)) != USE &&
          GET_CODE(PATTERN(insn)) != CLOBBER)
        return true;
    return false;
  }

  // The machine edge that stands for the first of a node's two edges, by where it leads, or failing
  // that by its probability.
  edge first_way(basic_block block, const sprof_flow_edge *ways) {
    for (unsigned i = 0; i < 2; i++) {
      uint32_t here = markers[EDGE_SUCC(block, i)->dest->index].first;
      uint32_t there = markers[EDGE_SUCC(block, 1 - i)->dest->index].first;
      if (here != there && (here == ways[0].to || there == ways[1].to))
        return EDGE_SUCC(block, i);
    }
    bool first = balances(ways[0].prior, probability_of(EDGE_SUCC(block, 0)));
    bool second = balances(ways[0].prior, probability_of(EDGE_SUCC(block, 1)));
    return first == second ? nullptr : EDGE_SUCC(block, second);
  }

  // A block that was emptied or merged away still ran as often as the branch to it was taken.
  void add_branch(basic_block block) {
    uint32_t node = markers[block->index].last;
    if (node == SPROF_NONE || accounts[node].successors != 2 || !ends_in_branch(block))
      return;
    const sprof_flow_edge *ways = ways_of(node);
    edge way = first_way(block, ways);
    for (unsigned i = 0; way && i < 2; i++, way = EDGE_SUCC(block, way == EDGE_SUCC(block, 0))) {
      if (accounts[ways[i].to].predecessors != 1)
        continue;
      auto kind = way->flags & EDGE_FALLTHRU ? SPROF_COPY_NOT_TAKEN : SPROF_COPY_TAKEN;
      branches.safe_push({block, nullptr, {ways[i].to, 0, kind, 1}});
      accounts[ways[i].to].by_branches += frequency_of(fn, block) * probability_of(way);
    }
  }

  static bool ends_in_branch(basic_block block) {
    return EDGE_COUNT(block->succs) == 2 && JUMP_P(BB_END(block)) && any_condjump_p(BB_END(block));
  }

  const sprof_flow_edge *ways_of(uint32_t node) const {
    return &flow->edges.items[accounts[node].first_edge];
  }

  // Goes on from `block` to the next branch, and tells whose marker came last before it.
  basic_block next_branch(basic_block block, uint32_t *owner) const {
    const int reach = 8;
    for (int i = 0; i < reach && block->index >= NUM_FIXED_BLOCKS;
         i++, block = single_succ(block)) {
      *owner = markers[block->index].last == SPROF_NONE ? *owner : markers[block->index].last;
      if (!single_succ_p(block))
        return ends_in_branch(block) ? block : nullptr;
    }
    return nullptr;
  }

  // The branch may lead into a third like stretch, whose markers tell which edge that is there.
  edge first_way_by_kin(basic_block fork, double prior) const {
    for (unsigned i = 0; i < 2; i++) {
      uint32_t node = markers[EDGE_SUCC(fork, i)->dest->index].first;
      if (node == SPROF_NONE || accounts[node].predecessors != 1 ||
          accounts[accounts[node].predecessor].successors != 2)
        continue;
      const sprof_flow_edge *ways = ways_of(accounts[node].predecessor);
      if (balances(prior, ways[0].prior))
        return EDGE_SUCC(fork, ways[0].to == node ? i : 1 - i);
    }
    return nullptr;
  }

  // Where two like stretches of code were merged, only one keeps its markers. The other's graph is
  // walked in step with the machine's, and takes the shares of the branches that now serve both.
  void add_shares(basic_block start) {
    struct step {
      uint32_t node, owner;
      basic_block block;
    };
    auto_vec<step, 8> steps;
    if (markers[start->index].last != SPROF_NONE)
      steps.safe_push({markers[start->index].last, SPROF_NONE, start});
    auto follow = [&](step next) {
      if (!accounts[next.node].has_copy && !accounts[next.node].walked)
        steps.safe_push(next);
      accounts[next.node].walked = true;
    };
    while (!steps.is_empty()) {
      step at = steps.pop();
      const sprof_flow_edge *ways = ways_of(at.node);
      if (accounts[at.node].successors == 1)
        follow({ways[0].to, at.owner, at.block});
      basic_block fork =
          accounts[at.node].successors == 2 ? next_branch(at.block, &at.owner) : nullptr;
      if (!fork)
        continue;
      bool has_twin = at.owner != SPROF_NONE && accounts[at.owner].successors == 2;
      edge way = first_way(fork, has_twin ? ways_of(at.owner) : ways);
      way = way ? way : first_way_by_kin(fork, ways[0].prior);
      if (!way || !balances(ways[0].prior, probability_of(way)))
        continue;
      auto kind =
          way->flags & EDGE_FALLTHRU ? SPROF_COPY_FIRST_IF_NOT_TAKEN : SPROF_COPY_FIRST_IF_TAKEN;
      shares.safe_push({fork, nullptr, {at.node, 0, kind, 1}});
      follow({ways[0].to, SPROF_NONE, way->dest});
      follow({ways[1].to, SPROF_NONE, EDGE_SUCC(fork, way == EDGE_SUCC(fork, 0))->dest});
    }
  }

  bool is_sound(uint32_t node) const {
    double closing = accounts[node].closing;
    return profile_status_for_fn(fn) == PROFILE_ABSENT || balances(opening[node], closing);
  }

  void believe(uint32_t node, double confidence) {
    flow->blocks.items[node].has_count = true;
    flow->blocks.items[node].confidence = confidence;
  }

  void balance() {
    auto_vec<machine_copy> kept;
    sprof_foreach (node, &flow->blocks)
      node->has_count = false, node->confidence = 0;
    for (machine_copy &copy : *copies)
      if (is_sound(copy.copy.node))
        believe(copy.copy.node, 1);
    auto_bitmap by_branches;
    for (const machine_copy &branch : branches) {
      uint32_t node = branch.copy.node;
      if (!flow->blocks.items[node].has_count &&
          balances(opening[node], accounts[node].by_branches)) {
        bitmap_set_bit(by_branches, (int)node);
        kept.safe_push(branch);
      }
    }
    for (const machine_copy &branch : kept)
      believe(branch.copy.node, 1);
    for (machine_copy &copy : *copies) {
      uint32_t node = copy.copy.node;
      if (bitmap_bit_p(by_branches, (int)node))
        continue;
      if (!is_sound(node)) {
        believe(node, 0);
        double change = accounts[node].closing > 0 ? opening[node] / accounts[node].closing : 1;
        // A loop's first test is often folded away. Uncorrected, the loop would seem never entered.
        bool lost_test = change > 1 && is_header[node];
        if (lost_test || change > real_change || change < 1 / real_change)
          copy.copy.weight = fmin(change, max_correction);
      }
      kept.safe_push(copy);
    }
    for (const machine_copy &share : shares) {
      const sprof_flow_edge *ways = ways_of(share.copy.node);
      if (flow->blocks.items[ways[0].to].confidence < 1 ||
          flow->blocks.items[ways[1].to].confidence < 1)
        kept.safe_push(share);
    }
    copies->truncate(0);
    copies->safe_splice(kept);
  }

  void open() {
    for (int i = 0; i < last_basic_block_for_fn(fn); i++)
      markers.safe_push({});
    accounts.safe_grow_cleared(opening.length());
    sprof_foreach (link, &flow->edges) {
      accounts[link->to].predecessors++;
      accounts[link->to].predecessor = link->from;
      if (!accounts[link->from].successors++)
        accounts[link->from].first_edge = (unsigned)(link - flow->edges.items);
    }
  }
};

} // namespace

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
  audit audit{fn, &ledger_view->view.flow, copies, {}, {}, {}, {}};
  audit.open();
  collect_markers(fn, [&](basic_block block, rtx_insn *last_call, unsigned node) {
    if (node < opening.length())
      audit.add_copy(block, last_call, node);
  });
  basic_block block;
  FOR_EACH_BB_FN (block, fn) {
    audit.add_branch(block);
    audit.add_shares(block);
  }
  audit.balance();
  return ledger_view;
}
