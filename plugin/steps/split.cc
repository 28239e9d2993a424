// GCC moves a block to the cold section only if its count is certainly 0, which samples never show.
// This step says so of the blocks that many samples passed by, once no pass would draw other
// conclusions from it.
#include "steps.h"

#include <except.h>

bool may_split(function *fn) {
  bool is_partial = OPTION_SET_P(flag_profile_partial_training) && flag_profile_partial_training;
  return is_hot_function(fn) && !is_partial && flag_reorder_blocks_and_partition &&
         !DECL_COMDAT_GROUP(fn->decl) && !lookup_attribute("section", DECL_ATTRIBUTES(fn->decl));
}

// Only under bursts does a way's probability tell how likely it was to be missed.
static double enough_runs() {
  return burst_grain() > 0
             ? burst_grain() * least_passes
             : (double)sprof_store_summary(unit.store)->grain * count_scale() / cold_probability;
}

// `step(block, visit)` is called for `start` if that is new, and for each new block that it visits.
template <class Step> static void flood(basic_block start, sbitmap found, Step step) {
  auto_vec<basic_block> pending;
  auto visit = [&](basic_block next) {
    if (!bitmap_bit_p(found, next->index)) {
      bitmap_set_bit(found, next->index);
      pending.safe_push(next);
    }
  };
  for (visit(start); !pending.is_empty();)
    step(pending.pop(), visit);
}

static bool is_never(edge link) {
  return link->probability == profile_probability::never();
}

static bool calls(basic_block block) {
  rtx_insn *insn;
  FOR_BB_INSNS (block, insn)
    if (CALL_P(insn) && !SIBLING_CALL_P(insn))
      return true;
  return false;
}

static bool may_return_without_frame(function *fn) {
  const double usual = 0.1;
  auto_sbitmap found(last_basic_block_for_fn(fn));
  bitmap_clear(found);
  flood(ENTRY_BLOCK_PTR_FOR_FN(fn), found, [&](basic_block block, auto visit) {
    if (block->index < NUM_FIXED_BLOCKS || !calls(block))
      for (edge link : block->succs)
        if (probability_of(link) >= usual)
          visit(link->dest);
  });
  return flag_shrink_wrap && bitmap_bit_p(found, EXIT_BLOCK) &&
         maybe_hot_bb_p(fn, ENTRY_BLOCK_PTR_FOR_FN(fn));
}

// What likely ways reach, and all that leads to a hot block.
static void find_warm_blocks(function *fn, sbitmap warm) {
  auto_sbitmap leading(last_basic_block_for_fn(fn));
  bitmap_clear(leading);
  bitmap_clear(warm);
  auto go_back = [](basic_block reached, auto visit) {
    for (edge link : reached->preds)
      visit(link->src);
  };
  double enough = enough_runs();
  auto go_on = [&](basic_block reached, auto visit) {
    for (edge link : reached->succs)
      if (!is_never(link) && (probability_of(link) > cold_probability ||
                              runs_of(reached->count) < enough || link->flags & EDGE_COMPLEX))
        visit(link->dest);
  };
  flood(ENTRY_BLOCK_PTR_FOR_FN(fn), warm, go_on);
  // Ways back end at what is warm already.
  bitmap_copy(leading, warm);
  basic_block block;
  FOR_EACH_BB_FN (block, fn)
    if (maybe_hot_bb_p(fn, block))
      flood(block, leading, go_back);
  FOR_EACH_BB_FN (block, fn)
    if (bitmap_bit_p(leading, block->index))
      flood(block, warm, go_on);
}

// Returns how many ways it closed.
static unsigned close_cold_ways(basic_block block, const_sbitmap warm) {
  if (EDGE_COUNT(block->succs) < 2)
    return 0;
  edge likeliest = EDGE_SUCC(block, 0);
  for (edge link : block->succs)
    if (probability_of(link) > probability_of(likeliest))
      likeliest = link;
  unsigned closed = 0;
  for (edge link : block->succs) {
    if (link == likeliest || is_never(link) || link->dest->index == EXIT_BLOCK ||
        bitmap_bit_p(warm, link->dest->index))
      continue;
    likeliest->probability += std::exchange(link->probability, profile_probability::never());
    closed++;
  }
  if (closed && EDGE_COUNT(block->succs) == 2) {
    likeliest->probability = profile_probability::always();
    update_br_prob_note(block);
  }
  return closed;
}

static void close_all_cold_ways(function *fn) {
  auto_sbitmap warm(last_basic_block_for_fn(fn));
  find_warm_blocks(fn, warm);
  unsigned closed = 0;
  basic_block block;
  FOR_EACH_BB_FN (block, fn)
    if (bitmap_bit_p(warm, block->index))
      closed += close_cold_ways(block, warm);
  if (closed && dump_enabled_p())
    dump_printf_loc(MSG_OPTIMIZED_LOCATIONS, dump_user_location_t::from_function_decl(fn->decl),
                    "sprof: splitting %u cold ways off %s\n", closed, function_name(fn));
}

// GCC cannot keep the prologue off a path that the cold section joins. So such a function is
// partitioned once it has its prologue, which on x86-64 takes no register.
static enum { IN_TIME, TO_BE_DEFERRED, DEFERRED } partitioning;

static void defer_partitioning(void *gate_data, void *) {
  bool *runs = static_cast<bool *>(gate_data);
  if (partitioning == TO_BE_DEFERRED && !strcmp(current_pass->name, "bbpart"))
    partitioning = std::exchange(*runs, false) ? DEFERRED : IN_TIME;
}

unsigned split_cold_blocks(function *fn) {
  partitioning = IN_TIME;
  if (!may_return_without_frame(fn)) {
    close_all_cold_ways(fn);
    return 0;
  }
  // New landing pads would need registers.
  if (!TARGET_IS_X86_64 || vec_safe_length(fn->eh->lp_array) > 1 || !flag_reorder_blocks)
    return 0;
  static bool is_registered;
  if (!std::exchange(is_registered, true))
    register_callback(settings.name, PLUGIN_OVERRIDE_GATE, defer_partitioning, nullptr);
  partitioning = TO_BE_DEFERRED;
  return 0;
}

bool is_split_deferred(function *) {
  return std::exchange(partitioning, IN_TIME) == DEFERRED;
}

unsigned split_after_prologue(function *fn) {
  static opt_pass *const partition = make_pass_partition_blocks(g);
  cfg_layout_initialize(0);
  close_all_cold_ways(fn);
  // With this list, even an empty one, the pass would scan and prune all code anew.
  auto *landing_pads = std::exchange(fn->eh->lp_array, nullptr);
  unsigned todo = partition->execute(fn);
  fn->eh->lp_array = landing_pads;
  basic_block block;
  FOR_EACH_BB_FN (block, fn)
    if (block->next_bb != EXIT_BLOCK_PTR_FOR_FN(fn))
      block->aux = block->next_bb;
  cfg_layout_finalize();
  return todo | TODO_df_finish;
}
