// What the learned prior sees of a branch. After any change here, run tools/train/train.py.
#include "guess.h"

void code_summary::add(const code_summary &more) {
  blocks += more.blocks;
  statements += more.statements;
  calls += more.calls;
  stores += more.stores;
  loops += more.loops;
  returns += more.returns;
  dead_ends += more.dead_ends;
  messages += more.messages;
  complaints += more.complaints;
  allocations += more.allocations;
  releases += more.releases;
}

static bool is_named_like(const gimple *call, std::initializer_list<const char *> parts) {
  tree callee = gimple_call_fndecl(call);
  if (callee && DECL_NAME(callee))
    for (const char *part : parts)
      if (strcasestr(IDENTIFIER_POINTER(DECL_NAME(callee)), part))
        return true;
  return false;
}

static bool allocates(const gimple *call) {
  return gimple_call_flags(call) & ECF_MALLOC || is_named_like(call, {"alloc", "grow", "resize"});
}

static bool has_message(const gimple *call) {
  const int shortest = 10;
  for (unsigned i = 0; i < gimple_call_num_args(call); i++) {
    tree argument = gimple_call_arg(call, i);
    tree base =
        TREE_CODE(argument) == ADDR_EXPR ? get_base_address(TREE_OPERAND(argument, 0)) : NULL_TREE;
    if (base && TREE_CODE(base) == STRING_CST && TREE_STRING_LENGTH(base) > shortest)
      return true;
  }
  return false;
}

static code_summary summarize(basic_block block) {
  code_summary summary{};
  summary.blocks = 1;
  summary.loops = bb_loop_header_p(block);
  summary.dead_ends = !EDGE_COUNT(block->succs);
  for (auto at = gsi_start_nondebug_bb(block); !gsi_end_p(at); gsi_next_nondebug(&at)) {
    const gimple *statement = gsi_stmt(at);
    summary.returns += gimple_code(statement) == GIMPLE_RETURN;
    if (!(is_gimple_assign(statement) || is_gimple_call(statement)) || gimple_clobber_p(statement))
      continue;
    summary.statements++;
    summary.stores += gimple_store_p(statement);
    if (!is_gimple_call(statement) || gimple_call_internal_p(statement))
      continue;
    summary.calls++;
    summary.messages += has_message(statement);
    summary.complaints +=
        is_named_like(statement, {"err", "warn", "fail", "fatal", "debug", "log", "printf"});
    summary.allocations += allocates(statement);
    summary.releases += is_named_like(statement, {"free", "delete", "destroy", "close"});
  }
  return summary;
}

branch_features::branch_features() {
  calculate_dominance_info(CDI_DOMINATORS);
  if (loops_state_satisfies_p(LOOPS_NEED_FIXUP))
    fix_loop_structure(nullptr);
  calculate_dominance_info(CDI_POST_DOMINATORS);
  facts.safe_grow_cleared(last_basic_block_for_fn(cfun));
  loop_exits.safe_grow_cleared(number_of_loops(cfun));
  auto_vec<basic_block> downwards =
      get_all_dominated_blocks(CDI_DOMINATORS, single_succ(ENTRY_BLOCK_PTR_FOR_FN(cfun)));
  for (basic_block block : downwards) {
    facts[block->index].depth =
        facts[get_immediate_dominator(CDI_DOMINATORS, block)->index].depth + 1;
    facts[block->index].own = summarize(block);
    for (edge link : block->succs)
      loop_exits[block->loop_father->num] +=
          !is_exceptional(link) && loop_exit_edge_p(block->loop_father, link);
  }
  while (!downwards.is_empty()) {
    basic_block block = downwards.pop();
    block_facts &known = facts[block->index];
    known.dominated.add(known.own);
    facts[get_immediate_dominator(CDI_DOMINATORS, block)->index].dominated.add(known.dominated);
  }
}

branch_features::~branch_features() {
  free_dominance_info(CDI_POST_DOMINATORS);
  free_dominance_info(CDI_DOMINATORS);
}

static tree without_conversion(tree value) {
  gimple *origin = TREE_CODE(value) == SSA_NAME ? SSA_NAME_DEF_STMT(value) : nullptr;
  return origin && gimple_assign_cast_p(origin) ? gimple_assign_rhs1(origin) : value;
}

static gimple *origin_of(tree value) {
  value = without_conversion(value);
  return TREE_CODE(value) == SSA_NAME ? SSA_NAME_DEF_STMT(value) : nullptr;
}

// In all classes, like stands next to like, since a tree tests for a threshold.
static unsigned constant_class(tree value) {
  if (!value || !is_gimple_min_invariant(value))
    return 0;
  if (TREE_CODE(value) != INTEGER_CST)
    return 1;
  if (wi::neg_p(wi::to_wide(value)))
    return integer_all_onesp(value) ? 6 : 5;
  return integer_zerop(value) ? 2 : integer_onep(value) ? 3 : 4;
}

static unsigned type_class(tree type) {
  if (POINTER_TYPE_P(type))
    return FUNC_OR_METHOD_TYPE_P(TREE_TYPE(type)) ? 12
           : TYPE_STRING_FLAG(TREE_TYPE(type))    ? 10
                                                  : 11;
  if (!INTEGRAL_TYPE_P(type))
    return VOID_TYPE_P(type) ? 0 : 13;
  if (TREE_CODE(type) != INTEGER_TYPE)
    return TREE_CODE(type) == BOOLEAN_TYPE ? 1 : 2;
  unsigned bits = TYPE_PRECISION(type);
  return bits <= 8 ? 3 : bits <= 16 ? 4 : (bits <= 32 ? 5 : 7) + TYPE_UNSIGNED(type);
}

static unsigned load_class(tree reference) {
  tree base = get_base_address(reference);
  if (TREE_CODE(reference) == ARRAY_REF)
    return base && DECL_P(base) ? 4 : 5;
  if (base && DECL_P(base))
    return is_global_var(base) ? 0 : 1;
  return TREE_CODE(reference) == MEM_REF ? 3 : 2;
}

static unsigned operation_class(tree_code code) {
  const tree_code known[] = {BIT_AND_EXPR,      BIT_IOR_EXPR, RSHIFT_EXPR,
                             TRUNC_MOD_EXPR,    MULT_EXPR,    MINUS_EXPR,
                             POINTER_DIFF_EXPR, PLUS_EXPR,    POINTER_PLUS_EXPR};
  unsigned index = 0;
  while (index < ARRAY_SIZE(known) && known[index] != code)
    index++;
  return TREE_CODE_CLASS(code) == tcc_comparison ? index + 1 : index;
}

static unsigned origin_class(tree value) {
  const gimple *origin = value ? origin_of(value) : nullptr;
  if (!origin || gimple_nop_p(origin))
    return origin != nullptr;
  if (gimple_code(origin) == GIMPLE_PHI)
    return bb_loop_header_p(gimple_bb(origin)) ? 3 : 2;
  if (is_gimple_call(origin))
    return allocates(origin)                ? 4
           : is_named_like(origin, {"cmp"}) ? 8
           : gimple_call_builtin_p(origin)  ? 7
           : gimple_call_fndecl(origin)     ? 6
                                            : 5;
  if (!is_gimple_assign(origin))
    return 2;
  return gimple_assign_load_p(origin) ? 10 + load_class(gimple_assign_rhs1(origin))
                                      : 20 + operation_class(gimple_assign_rhs_code(origin));
}

// The first operand of the operation that makes it, or the pointer that it is loaded by.
static tree source_of(tree value) {
  const gimple *origin = origin_of(value);
  if (!origin || !is_gimple_assign(origin))
    return NULL_TREE;
  tree base = get_base_address(gimple_assign_rhs1(origin));
  return base && TREE_CODE(base) == MEM_REF ? TREE_OPERAND(base, 0) : base;
}

static unsigned relation_class(const gcond *test, edge link) {
  tree_code code = gimple_cond_code(test);
  if (link->flags & EDGE_FALSE_VALUE)
    code = invert_tree_comparison(code, false);
  const tree_code known[] = {EQ_EXPR, LT_EXPR, LE_EXPR, GT_EXPR, GE_EXPR};
  unsigned index = 0;
  while (index < ARRAY_SIZE(known) && known[index] != code)
    index++;
  return index;
}

static unsigned magnitude(double number) {
  return (unsigned)lround(3 * log2(1 + fabs(number)));
}

static bool is_invariant(tree value, const class loop *loop) {
  const gimple *origin = origin_of(value);
  return !origin || !gimple_bb(origin) || !flow_bb_inside_loop_p(loop, gimple_bb(origin));
}

// The edge by which a way meets others, if it does so at once.
static edge meeting_edge(edge link) {
  return single_pred_p(link->dest) && single_succ_p(link->dest) ? single_succ_edge(link->dest)
                                                                : link;
}

// What the function returns, or a variable becomes, where the ways meet.
static tree value_brought(edge link) {
  for (gphi_iterator at = gsi_start_phis(link->dest); !gsi_end_p(at); gsi_next(&at))
    if (tree value = PHI_ARG_DEF_FROM_EDGE(at.phi(), link); is_gimple_min_invariant(value))
      return value;
  return NULL_TREE;
}

static unsigned count_uses(tree value, basic_block within) {
  const unsigned most = 16;
  unsigned seen = 0, found = 0;
  if (TREE_CODE(value) != SSA_NAME)
    return 0;
  imm_use_iterator uses;
  use_operand_p use;
  FOR_EACH_IMM_USE_FAST (use, uses, value) {
    // Neither their order nor debug statements may decide anything.
    if (is_gimple_debug(USE_STMT(use)))
      continue;
    if (++seen > most)
      return most + 1;
    found += !within || dominated_by_p(CDI_DOMINATORS, gimple_bb(USE_STMT(use)), within);
  }
  return found;
}

struct branch_features::writer {
  const branch_features &known;
  basic_block block;
  const gcond *test;
  uint8_t *next;

  void add(unsigned feature) {
    *next++ = (uint8_t)MIN(feature, UINT8_MAX);
  }

  void add_test() {
    tree left = gimple_cond_lhs(test), right = gimple_cond_rhs(test);
    add(type_class(TREE_TYPE(without_conversion(left))));
    add(constant_class(right));
    add(TREE_CODE(right) == INTEGER_CST ? magnitude(wi::to_wide(right).to_shwi() * 1.0) : 0);
    for (tree operand : {left, right}) {
      add(origin_class(operand));
      add(origin_class(source_of(operand)));
      add(is_invariant(operand, block->loop_father));
    }
    add(count_uses(left, nullptr));
    basic_block above = get_immediate_dominator(CDI_DOMINATORS, block);
    const auto *earlier =
        above->index == ENTRY_BLOCK ? nullptr : safe_dyn_cast<gcond *>(last_statement(above));
    add(!earlier ? 0 : gimple_cond_lhs(earlier) == left ? 2 : 1);
    add(earlier && single_pred_p(block) ? 1 + relation_class(earlier, single_pred_edge(block)) : 0);
    add(is_inlined(test));
  }

  void add_place() {
    const class loop *loop = block->loop_father;
    const block_facts &own = known.facts[block->index];
    add(loop_depth(loop));
    add(magnitude(loop->num_nodes));
    add(known.loop_exits[loop->num]);
    add(loop->inner != nullptr);
    add(loop->header == block
            ? 2
            : loop->num && loop->latch && dominated_by_p(CDI_DOMINATORS, loop->latch, block));
    add(loop->any_upper_bound ? wi::floor_log2(loop->nb_iterations_upper_bound + 1) + 1 : 0);
    add(magnitude(known.facts[loop->header->index].dominated.calls));
    add(magnitude(known.facts[ENTRY_BLOCK].dominated.blocks));
    add(type_class(TREE_TYPE(TREE_TYPE(cfun->decl))));
    add(magnitude(own.depth));
    add(magnitude(own.own.statements));
    add(own.own.calls);
    add(EDGE_COUNT(block->preds));
    add(magnitude(256 * frequency_of(cfun, block)));
  }

  void add_way(edge link) {
    basic_block to = link->dest;
    const code_summary &first = known.facts[to->index].own;
    code_summary all = single_pred_p(to) ? known.facts[to->index].dominated : code_summary{};
    edge meeting = meeting_edge(link);
    add(loop_exit_edge_p(block->loop_father, link));
    add(!bb_loop_header_p(meeting->dest)                           ? 0
        : flow_bb_inside_loop_p(meeting->dest->loop_father, block) ? 2
                                                                   : 1);
    add(dominated_by_p(CDI_POST_DOMINATORS, block, to));
    add(EDGE_COUNT(to->preds));
    add(EDGE_COUNT(to->succs));
    add(EDGE_COUNT(meeting->dest->preds));
    add(known.facts[meeting->dest->index].own.returns + all.returns);
    add(constant_class(value_brought(meeting)));
    add(count_uses(gimple_cond_lhs(test), to));
    for (unsigned number : {first.statements, first.calls, first.stores, all.blocks, all.statements,
                            all.calls, all.stores, all.loops})
      add(magnitude(number));
    // As shares, since any large region has some of each.
    for (unsigned number :
         {all.dead_ends, all.messages, all.complaints, all.allocations, all.releases})
      add((16 * number + all.blocks) / (all.blocks + 1));
  }
};

// The source's hints, calls that never return, and loops with a constant number of rounds.
static bool is_known(basic_block block, const gcond *test) {
  const double sure = 1e-3;
  const unsigned most_rounds = 1 << 16;
  const class loop *loop = block->loop_father;
  for (edge link : block->succs) {
    if (!link->probability.initialized_p() || probability_of(link) < sure ||
        link->dest->count == profile_count::zero())
      return true;
    if (loop_exit_edge_p(loop, link) && loop->any_upper_bound &&
        wi::ltu_p(loop->nb_iterations_upper_bound, most_rounds) &&
        TREE_CODE(gimple_cond_rhs(test)) == INTEGER_CST &&
        fabs(probability_of(link) * (double)(loop->nb_iterations_upper_bound.to_uhwi() + 1) - 1) <
            0.05)
      return true;
  }
  return has_hint(block);
}

bool branch_features::describe(basic_block block, sprof_way ways[2]) const {
  const auto *test = safe_dyn_cast<gcond *>(last_statement(block));
  if (!test || EDGE_COUNT(block->succs) != 2 || !facts[block->index].depth || is_known(block, test))
    return false;
  for (unsigned i = 0; i < 2; i++) {
    edge link = EDGE_SUCC(block, i), other = EDGE_SUCC(block, !i);
    writer out{*this, block, test, ways[i].features};
    out.add((unsigned)lround(200 * probability_of(link)));
    out.add(relation_class(test, link));
    out.add(link->flags & EDGE_TRUE_VALUE ? 1 : 0);
    out.add(link->dest == block->next_bb);
    out.add(link->dest->index > other->dest->index);
    out.add_test();
    out.add_place();
    out.add_way(link);
    out.add_way(other);
    gcc_assert(out.next == ways[i].features + SPROF_WAY_FEATURES);
    ways[i].ends_loop =
        loop_exit_edge_p(block->loop_father, link) && !loop_exit_edge_p(block->loop_father, other);
  }
  return true;
}
