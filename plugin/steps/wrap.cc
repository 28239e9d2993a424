// Lets a hot function's usual paths return without a frame. GCC's shrink-wrapping can put the
// prologue in only one place, which must come before every block that needs it, and its register
// allocator keeps a value in a saved register from the start if any path holds it across a call.
//
// So every way out of the frameless paths is led through one block, the gate, with a number that
// tells where to go on. The paths get registers of their own, and never join the others again.
#include "frameless.h"

#include <dojump.h>
#include <expr.h>
#include <rtl-iter.h>

namespace {

// A block to which the frameless paths are left.
struct departure {
  basic_block target;
  double flow;
};

struct wrapper {
  frameless_paths paths;
  auto_vec<departure> departures; // the commonest first
  auto_bitmap carried;            // the registers that any of them needs
  hash_map<rtx, rtx> renamed;

  void find_departures();
  bool is_worth_while();
  rtx twin_of(rtx original);
  void rename(rtx_insn *insn);
  void part_from_others();
  basic_block lead_to_gate(const departure &way, rtx selector, int number);
  basic_block make_landing(const departure &way);
  void make_gate();
};

} // namespace

static int by_flow(const void *left, const void *right) {
  auto *a = static_cast<const departure *>(left), *b = static_cast<const departure *>(right);
  int order = SPROF_ORDER(b->flow, a->flow);
  return order ? order : SPROF_ORDER(a->target->index, b->target->index);
}

void wrapper::find_departures() {
  for (basic_block block : paths.blocks) {
    for (edge way : block->succs) {
      if (!paths.is_left_by(way))
        continue;
      departure *known = departures.begin();
      while (known != departures.end() && known->target != way->dest)
        known++;
      if (known == departures.end())
        known = departures.safe_push({way->dest, 0});
      known->flow += paths.flow_of(way);
      bitmap_ior_into(carried, df_get_live_in(way->dest));
    }
  }
  bitmap_clear_range(carried, 0, FIRST_PSEUDO_REGISTER);
  departures.qsort(by_flow);
}

static int size_of(basic_block block) {
  int size = 0;
  rtx_insn *insn;
  FOR_BB_INSNS (block, insn)
    size += NONDEBUG_INSN_P(insn);
  return size;
}

// In instructions: a push and a pop for each register, against the detour and the copies.
bool wrapper::is_worth_while() {
  const int detour = 4; // set the number, jump, compare, branch
  bool selects = departures.length() > 1;
  if (departures.is_empty() || general_registers_for(carried) + selects > scratch_registers())
    return false;
  double saved = paths.share * 2 * paths.saved_registers, growth = 0;
  int position = 0;
  for (const departure &way : departures) {
    saved -= way.flow * selects * (detour + 2 * position++);
    growth += selects * detour + general_registers_for(df_get_live_in(way.target));
  }
  for (basic_block block : paths.blocks)
    growth += paths.is_shared(block) ? size_of(block) : 0;
  auto calls = (double)ENTRY_BLOCK_PTR_FOR_FN(cfun)->count.ipa().to_gcov_type();
  return saved >= least_wrap_gain && calls * saved >= wrap_price_of_size * program_time() * growth;
}

rtx wrapper::twin_of(rtx original) {
  bool existed;
  rtx &twin = renamed.get_or_insert(regno_reg_rtx[REGNO(original)], &existed);
  if (!existed)
    twin = gen_reg_rtx_and_attrs(original);
  return twin;
}

void wrapper::rename(rtx_insn *insn) {
  auto rename_in = [&](rtx *whole) {
    subrtx_ptr_iterator::array_type parts;
    FOR_EACH_SUBRTX_PTR(part, parts, whole, NONCONST)
    if (rtx value = **part; value && REG_P(value) && !HARD_REGISTER_P(value))
      **part = twin_of(value);
  };
  rename_in(&PATTERN(insn));
  for (rtx note = REG_NOTES(insn); note; note = XEXP(note, 1))
    if (GET_CODE(note) == EXPR_LIST)
      rename_in(&XEXP(note, 0));
  if (CALL_P(insn))
    rename_in(&CALL_INSN_FUNCTION_USAGE(insn));
  df_insn_rescan(insn);
  df_notes_rescan(insn);
}

static profile_count count_for(double runs) {
  const int64_t steps = 1 << 16;
  return ENTRY_BLOCK_PTR_FOR_FN(cfun)->count.apply_scale(llround(runs * steps), steps).guessed();
}

// The other paths get copies of the blocks that they share.
void wrapper::part_from_others() {
  hash_map<basic_block, basic_block> copies;
  for (basic_block block : paths.blocks) {
    if (!paths.is_shared(block))
      continue;
    basic_block copy = duplicate_block(block, nullptr, EXIT_BLOCK_PTR_FOR_FN(cfun)->prev_bb);
    block->count = count_for(paths.runs[block->index]);
    copy->count -= block->count;
    copies.put(block, copy);
  }
  for (basic_block block : paths.blocks) {
    auto_vec<edge> joining;
    for (edge way : block->preds)
      if (!paths.has(way->src) && way->src->index != ENTRY_BLOCK)
        joining.safe_push(way);
    for (edge way : joining)
      redirect_edge_and_branch_force(way, *copies.get(block));
    rtx_insn *insn;
    FOR_BB_INSNS (block, insn)
      if (INSN_P(insn))
        rename(insn);
  }
}

template <class Emitter> static basic_block make_block(double runs, Emitter emit) {
  basic_block block = create_empty_bb(EXIT_BLOCK_PTR_FOR_FN(cfun)->prev_bb);
  block->count = count_for(runs);
  start_sequence();
  emit();
  rtx_insn *code = get_insns();
  end_sequence();
  emit_insn_after_noloc(code, BB_END(block), block);
  return block;
}

basic_block wrapper::lead_to_gate(const departure &way, rtx selector, int number) {
  basic_block stub = make_block(way.flow, [&] {
    unsigned index;
    bitmap_iterator at;
    // Or what only other departures need would seem to be live all the way from the entry.
    EXECUTE_IF_AND_COMPL_IN_BITMAP(carried, df_get_live_in(way.target), 0, index, at)
    emit_clobber(twin_of(regno_reg_rtx[index]));
    if (selector)
      emit_move_insn(selector, GEN_INT(number));
  });
  auto_vec<edge> leaving;
  for (edge link : way.target->preds)
    if (paths.has(link->src))
      leaving.safe_push(link);
  for (edge link : leaving)
    redirect_edge_and_branch_force(link, stub);
  return stub;
}

basic_block wrapper::make_landing(const departure &way) {
  basic_block landing = make_block(way.flow, [&] {
    unsigned index;
    bitmap_iterator at;
    EXECUTE_IF_AND_IN_BITMAP(carried, df_get_live_in(way.target), 0, index, at) {
      rtx twin = twin_of(regno_reg_rtx[index]);
      emit_move_insn(regno_reg_rtx[index], twin);
      // Both are now live at once, so the allocator cannot give them one saved register.
      emit_use(twin);
    }
  });
  make_single_succ_edge(landing, way.target, EDGE_FALLTHRU);
  return landing;
}

// The tests are made from the last to the first.
void wrapper::make_gate() {
  rtx selector = departures.length() > 1 ? gen_reg_rtx(SImode) : NULL_RTX;
  auto_vec<basic_block> stubs;
  basic_block gate = nullptr;
  double flow = 0;
  for (int i = (int)departures.length(); i--;) {
    stubs.safe_push(lead_to_gate(departures[i], selector, i));
    basic_block landing = make_landing(departures[i]), otherwise = gate;
    flow += departures[i].flow;
    gate = landing;
    if (!otherwise)
      continue;
    auto taken = profile_probability::from_reg_br_prob_base(
        (int)(REG_BR_PROB_BASE * (flow > 0 ? departures[i].flow / flow : 0.5)));
    rtx_code_label *label = block_label(landing);
    gate = make_block(flow, [&] {
      do_compare_rtx_and_jump(selector, GEN_INT(i), EQ, false, SImode, NULL_RTX, nullptr, label,
                              taken);
    });
    JUMP_LABEL(BB_END(gate)) = label;
    LABEL_NUSES(label)++;
    make_edge(gate, landing, 0)->probability = taken;
    make_edge(gate, otherwise, EDGE_FALLTHRU)->probability = taken.invert();
  }
  for (basic_block stub : stubs)
    make_single_succ_edge(stub, gate, EDGE_FALLTHRU);
}

// GCC would do this later, and overlook that one of them may by then be in the cold section.
static void join_returns(function *fn) {
  auto_vec<edge> returns;
  for (edge link : EXIT_BLOCK_PTR_FOR_FN(fn)->preds)
    if (link->flags & EDGE_FALLTHRU)
      returns.safe_push(link);
  if (returns.length() < 2)
    return;
  basic_block last = split_edge(returns.pop());
  for (edge link : returns) {
    last->count += link->count();
    redirect_edge_and_branch_force(link, last);
  }
}

bool may_wrap(function *fn) {
  profile_count calls = ENTRY_BLOCK_PTR_FOR_FN(fn)->count.ipa();
  return TARGET_IS_X86_64 && is_hot_and_may_grow(fn) && flag_shrink_wrap && calls.nonzero_p() &&
         maybe_hot_count_p(fn, calls) && !fn->calls_setjmp && !fn->has_nonlocal_label &&
         !fn->calls_alloca && !fn->can_throw_non_call_exceptions && !crtl->calls_eh_return &&
         !crtl->profile && (!pic_offset_table_rtx || HARD_REGISTER_P(pic_offset_table_rtx));
}

unsigned wrap_rare_paths(function *fn) {
  df_analyze();
  wrapper work;
  work.find_departures();
  if (!work.is_worth_while())
    return 0;
  remark_on(fn->decl, MSG_OPTIMIZED_LOCATIONS, "%d%% of the calls of %s need no frame",
            (int)lround(100 * work.paths.share), function_name(fn));
  free_dominance_info(CDI_DOMINATORS);
  work.part_from_others();
  work.make_gate();
  cleanup_cfg(0);
  join_returns(fn);
  return 0;
}
