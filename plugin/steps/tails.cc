// Replaces a hot jump by a copy of the code that it leads to. Above all, each hot handler of an
// interpreter gets the dispatch code, which GCC never copies because it has a table.
#include "steps.h"

extern "C" {
#include "flow/tail.h"
}

bool may_copy_tails(function *fn) {
  return TARGET_IS_X86_64 && is_hot_and_may_grow(fn) && flag_reorder_blocks;
}

// NULL if the block falls through, or ends in a call.
static rtx_jump_insn *jump_of(basic_block block) {
  return dyn_cast<rtx_jump_insn *>(BB_END(block));
}

static edge likeliest_way(basic_block block) {
  edge first = EDGE_SUCC(block, 0), last = block->succs->last();
  return last->probability > first->probability ? last : first;
}

// A way to the cold section keeps its jump in a copy.
static bool is_plain(edge way) {
  return !(way->flags & EDGE_COMPLEX) && way->dest->index >= NUM_FIXED_BLOCKS &&
         !(way->flags & EDGE_CROSSING && way == likeliest_way(way->src));
}

// Whether it has one successor, or two by a condition that can be reversed.
static bool is_direct(basic_block block) {
  rtx_jump_insn *jump = jump_of(block);
  if (!jump || simplejump_p(jump))
    return single_succ_p(block) && is_plain(single_succ_edge(block));
  return EDGE_COUNT(block->succs) == 2 && any_condjump_p(jump) && onlyjump_p(jump) &&
         is_plain(EDGE_SUCC(block, 0)) && is_plain(EDGE_SUCC(block, 1)) &&
         reversed_comparison_code(XEXP(SET_SRC(pc_set(jump)), 0), jump) != UNKNOWN;
}

static edge other_way(edge way) {
  basic_block block = way->src;
  return single_succ_p(block) ? nullptr : EDGE_SUCC(block, EDGE_SUCC(block, 0) == way);
}

// False if the block must not be copied. Beside a call, a jump costs too little.
static bool describe(basic_block block, sprof_tail_block *ret) {
  *ret = {};
  rtx_insn *insn;
  FOR_BB_INSNS (block, insn) {
    if (CALL_P(insn) || (NOTE_P(insn) && NOTE_KIND(insn) == NOTE_INSN_PROLOGUE_END))
      return false;
    if (!NONDEBUG_INSN_P(insn))
      continue;
    if (INSN_CODE(insn) < 0 && recog_memoized(insn) < 0 && GET_CODE(PATTERN(insn)) != USE &&
        GET_CODE(PATTERN(insn)) != CLOBBER)
      return false;
    if (volatile_insn_p(PATTERN(insn)) && !RTX_FRAME_RELATED_P(insn) && get_attr_min_length(insn))
      return false;
    ret->bytes += get_attr_min_length(insn);
  }
  rtx_jump_insn *jump = jump_of(block);
  if (is_direct(block)) {
    ret->onward = probability_of(likeliest_way(block));
    for (edge way : block->succs)
      ret->taken += way->flags & EDGE_FALLTHRU ? 0 : probability_of(way);
    return true;
  }
  if (!jump || any_condjump_p(jump))
    return false;
  ret->end = returnjump_p(jump) ? SPROF_TAIL_RETURN : SPROF_TAIL_DISPATCH;
  return returnjump_p(jump) || tablejump_p(jump, nullptr, nullptr) || computed_jump_p(jump);
}

// Makes `way` fall through into a block that is about to be put after its source.
static void make_fall_through(edge way) {
  basic_block block = way->src;
  rtx_jump_insn *jump = jump_of(block);
  if (edge other = other_way(way); other && other->flags & EDGE_FALLTHRU) {
    invert_jump(jump, block_label(other->dest), 0);
    other->flags &= ~EDGE_FALLTHRU;
  } else if (!other && jump) {
    rtx_insn *barrier = next_nonnote_nondebug_insn(jump);
    if (barrier && BARRIER_P(barrier))
      delete_insn(barrier);
    delete_insn(jump);
  }
  way->flags |= EDGE_FALLTHRU;
  update_br_prob_note(block);
}

// Returns the copy of the block that `way` leads to. One of its edges may still claim to fall
// through.
static basic_block copy_after(edge way) {
  basic_block original = way->dest, previous = way->src;
  make_fall_through(way);
  rtx_insn *first = duplicate_insn_chain(BB_HEAD(original), BB_END(original), nullptr, nullptr);
  rtx_insn *head = first ? first : emit_note(NOTE_INSN_DELETED), *last = get_last_insn();
  reorder_insns_nobb(head, last, BB_END(previous));
  basic_block copy = create_basic_block(head, last, previous);
  BB_COPY_PARTITION(copy, original);
  copy->count = way->count();
  original->count -= copy->count;
  for (edge onward : original->succs)
    unchecked_make_edge(copy, onward->dest, onward->flags)->probability = onward->probability;
  if (rtx_jump_insn *jump = jump_of(copy)) {
    JUMP_LABEL(jump) = JUMP_LABEL(BB_END(original));
    if (!find_fallthru_edge(copy->succs))
      emit_barrier_after(jump);
  }
  redirect_edge_succ(way, copy);
  return copy;
}

static void copy_tail(edge way, size_t length) {
  basic_block copy = copy_after(way);
  while (--length)
    copy = copy_after(likeliest_way(copy));
  if (!find_fallthru_edge(copy->succs))
    return;
  // The likelier way gets the branch, and the other a jump after it.
  if (edge other = other_way(likeliest_way(copy)); other && !(other->flags & EDGE_CROSSING))
    make_fall_through(other);
  force_nonfallthru(find_fallthru_edge(copy->succs));
}

static bool copy_if_worthwhile(basic_block block) {
  edge way = likeliest_way(block);
  if (way->flags & EDGE_FALLTHRU || single_pred_p(way->dest))
    return false;
  auto_vec<basic_block> path;
  auto_vec<sprof_tail_block> blocks;
  sprof_tail_block described;
  double bytes = 0;
  for (basic_block next = way->dest;
       next != block && !path.contains(next) && describe(next, &described) &&
       (bytes += described.bytes) <= max_tail_bytes;
       next = likeliest_way(next)->dest) {
    path.safe_push(next);
    blocks.safe_push(described);
    if (described.end != SPROF_TAIL_DIRECT)
      break;
  }
  double runs = (double)block->count.ipa().to_gcov_type() / (program_time() / time_per_block);
  double share = probability_of(way), saved;
  sprof_tail tail{blocks.address(), blocks.length(), runs * share, runs * (1 - share)};
  size_t length = sprof_tail_length(&tail, &saved);
  if (!length)
    return false;
  if (dump_enabled_p())
    dump_printf_loc(
        MSG_OPTIMIZED_LOCATIONS, BB_END(block),
        "sprof: a copy of %s replaces a jump, and saves %d taken branches in 100 runs\n",
        blocks[length - 1].end == SPROF_TAIL_DISPATCH ? "the dispatch code" : "its target",
        (int)lround(100 * saved));
  copy_tail(way, length);
  return true;
}

unsigned copy_tails(function *fn) {
  auto_vec<basic_block> sources;
  basic_block block;
  FOR_EACH_BB_FN (block, fn)
    if (block->count.ipa().nonzero_p() && maybe_hot_bb_p(fn, block))
      sources.safe_push(block);
  bool changed = false;
  for (basic_block source : sources)
    changed |= is_direct(source) && copy_if_worthwhile(source);
  if (changed) {
    free_dominance_info(CDI_DOMINATORS);
    rebuild_jump_labels(get_insns());
  }
  return 0;
}
