#include "frameless.h"

#include "guards/guards.h"

int general_registers_for(const_bitmap live) {
  int count = 0;
  unsigned number;
  bitmap_iterator at;
  EXECUTE_IF_SET_IN_BITMAP(live, FIRST_PSEUDO_REGISTER, number, at)
  if (machine_mode mode = PSEUDO_REGNO_MODE(number); SCALAR_INT_MODE_P(mode))
    count += known_gt(GET_MODE_SIZE(mode), UNITS_PER_WORD) ? 2 : 1;
  return count;
}

int scratch_registers() {
  register_counts counts = count_general_registers();
  return counts.all - counts.saved;
}

static bool needs_frame(rtx_insn *insn) {
  if (CALL_P(insn))
    return !SIBLING_CALL_P(insn) ||
           refers_to_regno_p(STACK_POINTER_REGNUM, CALL_INSN_FUNCTION_USAGE(insn));
  for (rtx pointer :
       {stack_pointer_rtx, frame_pointer_rtx, hard_frame_pointer_rtx, arg_pointer_rtx})
    if (reg_mentioned_p(pointer, PATTERN(insn)))
      return true;
  return GET_CODE(PATTERN(insn)) == ASM_INPUT || extract_asm_operands(PATTERN(insn));
}

// Raises `*saved` to the number of registers that the block must save.
static bool needs_frame(basic_block block, int scratch, int *saved) {
  auto_bitmap live;
  bitmap_copy(live, df_get_live_out(block));
  df_simulate_initialize_backwards(block, live);
  bool needs = false;
  rtx_insn *insn;
  FOR_BB_INSNS_REVERSE(block, insn) {
    if (!NONDEBUG_INSN_P(insn))
      continue;
    int beyond = general_registers_for(live) - (CALL_P(insn) ? 0 : scratch);
    *saved = MAX(*saved, beyond);
    needs = needs || beyond > 0 || needs_frame(insn);
    df_simulate_one_insn_backwards(block, insn, live);
  }
  return needs;
}

// Such as the flags, which code on the edge would change.
static bool expects_hard_registers(basic_block block) {
  for (int number = 0; number < FIRST_PSEUDO_REGISTER; number++)
    if (bitmap_bit_p(df_get_live_in(block), number) &&
        !bitmap_bit_p(&df->regular_block_artificial_uses, number))
      return true;
  return false;
}

static bool has_plain_edges(basic_block block) {
  for (edge way : block->succs)
    if ((way->flags & EDGE_COMPLEX) && !(way->flags & EDGE_SIBCALL))
      return false;
  for (edge way : block->preds)
    if (way->flags & EDGE_COMPLEX)
      return false;
  return true;
}

// Adds all that can be reached from `start`, or backwards, through blocks that are `within` a set.
static void reach(basic_block start, bool forwards, const_bitmap within, bitmap reached) {
  auto_vec<basic_block> pending;
  pending.safe_push(start);
  while (!pending.is_empty()) {
    basic_block block = pending.pop();
    for (edge way : forwards ? block->succs : block->preds)
      if (basic_block next = forwards ? way->dest : way->src;
          bitmap_bit_p(within, next->index) && bitmap_set_bit(reached, next->index))
        pending.safe_push(next);
  }
}

// Whether it had to drop a block, so that others may have to follow.
bool frameless_paths::prune() {
  auto_bitmap entered, returning;
  reach(ENTRY_BLOCK_PTR_FOR_FN(cfun), true, members, entered);
  reach(EXIT_BLOCK_PTR_FOR_FN(cfun), false, entered, returning);
  bitmap_copy(members, returning);
  bitmap_clear(after_frame);
  basic_block block;
  FOR_EACH_BB_FN (block, cfun)
    if (!has(block))
      reach(block, true, members, after_frame);
  bool dropped = false;
  FOR_EACH_BB_FN (block, cfun) {
    bool fits = !is_shared(block) || can_duplicate_block_p(block);
    for (edge way : block->succs)
      fits = fits && !(is_left_by(way) && expects_hard_registers(way->dest));
    if (!fits)
      dropped |= bitmap_clear_bit(members, block->index);
  }
  return dropped;
}

// Each sweep follows loops for one more round. Long ones stay short of their flow, which only
// makes the paths seem less worth while.
void frameless_paths::find_flow() {
  const int sweeps = 64;
  runs.safe_grow_cleared(last_basic_block_for_fn(cfun));
  runs[ENTRY_BLOCK] = 1;
  auto inflow = [&](basic_block block) {
    double sum = 0;
    for (edge way : block->preds)
      sum += flow_of(way);
    return sum;
  };
  for (int i = 0; i < sweeps; i++)
    for (basic_block block : blocks)
      runs[block->index] = inflow(block);
  share = fmin(inflow(EXIT_BLOCK_PTR_FOR_FN(cfun)), 1);
}

frameless_paths::frameless_paths() {
  profile_count rare = ENTRY_BLOCK_PTR_FOR_FN(cfun)->count.apply_scale(1, (int)rare_path_ratio);
  int scratch = scratch_registers();
  basic_block block;
  FOR_EACH_BB_FN (block, cfun)
    if (!needs_frame(block, scratch, &saved_registers) && block->count > rare &&
        has_plain_edges(block))
      bitmap_set_bit(members, block->index);
  saved_registers = MIN(saved_registers, count_general_registers().saved);
  while (prune())
    continue;
  SPROF_AUTO int *order = SPROF_NEW(int, n_basic_blocks_for_fn(cfun));
  int count = pre_and_rev_post_order_compute(nullptr, order, false);
  for (int i = 0; i < count; i++)
    if (bitmap_bit_p(members, order[i]))
      blocks.safe_push(BASIC_BLOCK_FOR_FN(cfun, order[i]));
  find_flow();
}
