// Where a loop mostly runs the same few rounds, as over the channels of a sound or the dimensions
// of a space, tests for that count and gives it a copy of the loop in which it is a constant. If
// the count cannot be known ahead, peels so many rounds.
#include "loop_costs.h"

// Those of the current function's loops. A loop is known by the location of a test that leaves it,
// which outlasts optimization.
static hash_map<int_hash<location_t, UNKNOWN_LOCATION>, sprof_usual_trips> noted;

// A test at the top runs once more than the body.
static profile_count rounds_at(edge exit) {
  edge stay = EDGE_SUCC(exit->src, EDGE_SUCC(exit->src, 0) == exit);
  class loop *loop = exit->src->loop_father;
  bool is_last =
      stay->dest == loop->header || (stay->dest == loop->latch && empty_block_p(stay->dest));
  return is_last ? exit->src->count : stay->count();
}

static profile_count entries_of(class loop *loop) {
  profile_count sum = profile_count::zero();
  for (edge way : loop->header->preds)
    if (!flow_bb_inside_loop_p(loop, way->src))
      sum += way->count();
  return sum;
}

static void note_trips(edge exit, gimple *test, note_shares seen) {
  profile_count rounds = rounds_at(exit), entries = entries_of(exit->src->loop_father);
  if (!rounds.nonzero_p() || !entries.nonzero_p())
    return;
  double tests_per_round = exit->src->count.to_sreal_scale(rounds).to_double();
  sprof_usual_trips usual{};
  for (size_t i = 0; i < MIN(seen.count, ARRAY_SIZE(usual.values)); i++)
    usual.values[i] = {(unsigned)MIN(seen.items[i].note.value, SPROF_MAX_TRIPS + 1),
                       fmin(seen.items[i].share * tests_per_round, 1)};
  // A timer's counts are too rough to tell anything by their mean.
  if (!(sprof_store_summary(unit.store)->sources & SPROF_SOURCE_TIME))
    sprof_reconcile_trips(&usual, rounds.to_sreal_scale(entries).to_double());
  if (usual.values[0].count)
    noted.put(gimple_location(test), usual);
}

// The means must be taken now. When GCC copies a loop's test to its front, it gives the copy the
// same probabilities, so that the loop seems to be entered less often.
unsigned find_usual_trips(function *fn) {
  noted.empty();
  statement_notes notes(fn, SPROF_NOTE_TRIPS);
  basic_block block;
  FOR_EACH_BB_FN (block, fn) {
    auto *test = safe_dyn_cast<gcond *>(last_statement(block));
    if (!test || !gimple_has_location(test) || !block->loop_father->header)
      continue;
    for (edge exit : block->succs)
      if (loop_exit_edge_p(block->loop_father, exit))
        note_trips(exit, test, notes.of(test));
  }
  return 0;
}

// The loop's exit then depends on a new counter alone.
static void fix_trips(basic_block last, unsigned trips) {
  class loop *loop = last->loop_father;
  auto *test = as_a<gcond *>(last_statement(last));
  edge stays, leaves;
  extract_true_false_edges_from_block(last, &stays, &leaves);
  tree left = add_counter(loop, build_int_cst(unsigned_type_node, trips),
                          build_int_cst(unsigned_type_node, -1), test);
  gimple_cond_set_condition(test, loop_exit_edge_p(loop, leaves) ? NE_EXPR : EQ_EXPR, left,
                            build_zero_cst(unsigned_type_node));
  update_stmt(test);
  free_numbers_of_iterations_estimates(loop);
  loop->any_estimate = false;
  record_niter_bound(loop, trips - 1, true, true);
}

static bool can_compute_ahead(tree value) {
  auto is_undefined = [](tree *part, int *, void *) {
    return TREE_CODE(*part) == SSA_NAME && ssa_undefined_value_p(*part) ? *part : NULL_TREE;
  };
  return !contains_abnormal_ssa_name_p(value) && !generic_expr_could_trap_p(value) &&
         !walk_tree(&value, is_undefined, nullptr, nullptr);
}

static int size_of(class loop *loop) {
  return (int)tree_num_loop_insns(loop, &eni_size_weights);
}

// Outside these loops the test runs seldom, and inside them the count is a constant, as may be the
// strides that come from it.
static class loop *nest_to_copy(class loop *loop, const tree_niter_desc &rounds) {
  class loop *nest = loop;
  for (class loop *outer; is_invariant_in(outer = loop_outer(nest), rounds); nest = outer)
    if (outer->inner->next || outer->force_vectorize || outer->simduid ||
        size_of(outer) - size_of(loop) > max_surroundings || !can_duplicate_loop_p(outer))
      break;
  return nest;
}

// One training run says little of the counts in others, so the general loop must stay hot.
static profile_probability chance(double share) {
  const int whole = 1000;
  return profile_probability::always().apply_scale(
      (int)fmax(1, whole * fmin(share, most_trips_share)), whole);
}

// The nest itself is left for all other counts. It is `entered` with this one so often.
static bool test_for(class loop *nest, edge exit, const tree_niter_desc &rounds, sprof_trips trips,
                     double entered) {
  tree type = TREE_TYPE(rounds.niter);
  if (!wi::fits_to_tree_p(trips.count - 1, type))
    return false;
  tree differs = fold_build2(
      TRUTH_OR_EXPR, boolean_type_node, rounds.may_be_zero,
      fold_build2(NE_EXPR, boolean_type_node, rounds.niter, build_int_cst(type, trips.count - 1)));
  gimple_seq work = nullptr;
  differs = evaluate(&work, rewrite_to_non_trapping_overflow(differs));
  gsi_insert_seq_on_edge_immediate(loop_preheader_edge(nest), work);
  initialize_original_copy_tables();
  bool copied = loop_version(nest, build2(NE_EXPR, boolean_type_node, differs, boolean_false_node),
                             nullptr, chance(entered).invert(), chance(entered),
                             chance(trips.share).invert(), chance(trips.share), true);
  basic_block last = copied ? get_bb_copy(exit->src) : nullptr;
  free_original_copy_tables();
  if (!copied)
    return false;
  update_ssa(TODO_update_ssa);
  fix_trips(last, trips.count);
  scev_reset();
  return true;
}

// The backward branch, which has the notes, need not be the one that usually ends the loop.
static sprof_usual_trips usual_trips_of(class loop *loop) {
  const sprof_usual_trips *own = noted.get(place_of(loop).get_location_t());
  if (own && !own->is_guess)
    return *own;
  for (edge exit : get_loop_exit_edges(loop)) {
    gimple *test = last_statement(exit->src);
    const auto *known =
        test && gimple_has_location(test) ? noted.get(gimple_location(test)) : nullptr;
    if (known && !known->is_guess)
      return *known;
  }
  return own ? *own : sprof_usual_trips{};
}

// Whether it has got any copies.
static bool test_trips_of(class loop *loop, const sprof_loop_costs &costs,
                          const sprof_usual_trips &usual) {
  tree_niter_desc rounds;
  edge exit = counted_exit(loop, &rounds);
  if (!exit || TREE_CODE(rounds.niter) == INTEGER_CST || !can_compute_ahead(rounds.niter) ||
      !can_compute_ahead(rounds.may_be_zero))
    return false;
  class loop *nest = nest_to_copy(loop, rounds);
  size_t count = sprof_trips_to_test(&costs, &usual, size_of(nest) - size_of(loop));
  size_t done = 0;
  for (double rounds_left = 1, entries_left = 1; done < count; done++) {
    sprof_trips trips = usual.values[done];
    double entries =
        nest == loop ? costs.rounds * trips.share / trips.count / costs.entries : trips.share;
    if (!test_for(nest, exit, rounds, {trips.count, trips.share / rounds_left},
                  entries / entries_left))
      break;
    rounds_left = fmax(rounds_left - trips.share, 1e-3);
    entries_left = fmax(entries_left - entries, 1e-3);
    remark(MSG_OPTIMIZED_LOCATIONS, place_of(loop),
           "testing for %u trips, which hold %d%% of this loop's rounds", trips.count,
           (int)lround(100 * trips.share));
  }
  return done;
}

// Where the data end a loop, its usual rounds can still do without a taken branch each.
static bool peel(class loop *loop, const sprof_loop_costs &costs, const sprof_usual_trips &usual) {
  unsigned count = sprof_rounds_to_peel(&costs, &usual);
  tree_niter_desc rounds;
  if (!count || counted_exit(loop, &rounds))
    return false;
  auto_sbitmap wont_exit(count + 1);
  bitmap_clear(wont_exit);
  initialize_original_copy_tables();
  bool peeled = gimple_duplicate_loop_body_to_header_edge(
      loop, loop_preheader_edge(loop), count, wont_exit, nullptr, nullptr, DLTHE_FLAG_UPDATE_FREQ);
  free_original_copy_tables();
  if (!peeled)
    return false;
  update_ssa(TODO_update_ssa);
  free_numbers_of_iterations_estimates(loop);
  scev_reset();
  remark(MSG_OPTIMIZED_LOCATIONS, place_of(loop), "peeling the usual %u rounds off this loop",
         count);
  return true;
}

static unsigned copy_for_usual_trips(function *fn, bool may_peel) {
  auto_vec<location_t> done;
  for (auto *loop : loops_list(fn, LI_ONLY_INNERMOST)) {
    location_t test = may_copy_body(loop) ? place_of(loop).get_location_t() : UNKNOWN_LOCATION;
    if (LOCATION_LOCUS(test) == UNKNOWN_LOCATION)
      continue;
    sprof_loop_costs costs = costs_of(loop);
    sprof_usual_trips usual = usual_trips_of(loop);
    if (test_trips_of(loop, costs, usual) || (may_peel && peel(loop, costs, usual)))
      done.safe_push(test);
  }
  // What is left of these loops has other counts.
  for (location_t test : done)
    noted.put(test, {});
  return done.is_empty() ? 0 : TODO_cleanup_cfg;
}

unsigned test_usual_trips_early(function *fn) {
  loop_analysis analysis;
  return copy_for_usual_trips(fn, false) | TODO_cleanup_cfg;
}

unsigned test_usual_trips(function *fn) {
  unsigned todo = copy_for_usual_trips(fn, true);
  if (todo)
    rewrite_into_loop_closed_ssa(nullptr, TODO_update_ssa);
  return todo;
}
