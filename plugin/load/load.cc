// Takes the place of the pass that reads .gcda files, and sets what that pass sets.
#include "load.h"

#include "guess/guess.h"

static SPROF_PARAMETER(notable_loss, "load.notable-loss", 0.2, 0, 1,
                       "The share of its samples that a unit must lose for a message");

static SPROF_PARAMETER(
    has_prior, "load.prior", 1, 0, 1,
    "0 leaves what samples do not tell to GCC's guesses, instead of learned ones");

// The C++ front end's: 0 unless the unit is part of a module.
extern unsigned module_kind __attribute__((weak));

static void report_loss() {
  sprof_loss loss = sprof_matcher_loss(unit.matcher);
  if (loss.samples && (double)loss.lost >= notable_loss * (double)loss.samples && !inhibit_warnings)
    inform(UNKNOWN_LOCATION,
           "sprof: %s has changed since %s was recorded, and %d%% of its samples no longer fit; "
           "record again to regain them",
           main_input_filename, settings.profile,
           (int)(100.0 * (double)loss.lost / (double)loss.samples));
}

bool has_body(cgraph_node *node) {
  return node->definition && !node->alias && !node->thunk && !node->inlined_to &&
         gimple_has_body_p(node->decl) && DECL_STRUCT_FUNCTION(node->decl)->cfg;
}

void use_prior(sprof_flow *flow) {
  if (has_prior == 1 && !settings.guess)
    guess_branches(flow);
}

static void explain(cgraph_node *node, const sprof_match &match, const sprof_flow &flow) {
  if (!dump_enabled_p())
    return;
  unsigned measured = 0, blocks = n_basic_blocks_for_fn(cfun) - NUM_FIXED_BLOCKS;
  basic_block block;
  FOR_EACH_BB_FN (block, cfun)
    measured += flow.blocks.items[block->index].measured;
  dump_printf_loc(MSG_OPTIMIZED_LOCATIONS, dump_user_location_t::from_function_decl(node->decl),
                  "sprof: %s is %s: entered %wd times, %u of %u blocks measured, %d%% match\n",
                  node->name(), node->frequency == NODE_FREQUENCY_HOT ? "hot" : "not hot",
                  (HOST_WIDE_INT)ENTRY_BLOCK_PTR_FOR_FN(cfun)->count.to_gcov_type(), measured,
                  blocks, match.is_equivalent ? 100 : MIN((int)(100 * match.confidence), 99));
}

static void explain_absence(cgraph_node *node, const char *outcome) {
  if (dump_enabled_p())
    dump_printf_loc(MSG_NOTE, dump_user_location_t::from_function_decl(node->decl),
                    "sprof: %s %s\n", node->name(), outcome);
}

static void dump_counts(const sprof_flow &flow) {
  if (!dump_file)
    return;
  dump_function_header(dump_file, cfun->decl, dump_flags);
  basic_block block;
  FOR_EACH_BB_FN (block, cfun) {
    const sprof_flow_block &node = flow.blocks.items[block->index];
    fprintf(dump_file, "block %d: %" PRIu64 " (%s)\n", block->index, node.count,
            sprof_flow_block_votes(&node) == SPROF_MOST_VOTES ? "sampled"
            : node.has_count                                  ? "doubtful"
            : node.measured                                   ? "implied"
                                                              : "guessed");
  }
  dump_notes(cfun);
}

// Whether a count of 0 proves that code did not run.
static bool is_exact(const sprof_match &match) {
  return match.facts.sources == SPROF_SOURCE_EXACT && match.is_equivalent &&
         !flag_profile_partial_training && !sprof_matcher_has_new_conditions(unit.matcher);
}

static void leave_unsampled(cgraph_node *node, sprof_flow *flow, bool never_ran,
                            carried_calls *carried) {
  if (!never_ran && !settings.small_code) {
    if (!carried->carry_into(node, flow))
      explain_absence(node, "has no samples, and is compiled as without a profile");
    return;
  }
  explain_absence(node, never_ran ? "never ran, and is cold"
                                  : "has no samples, and is compiled for size");
  basic_block block;
  FOR_ALL_BB_FN (block, cfun)
    if (block->count.initialized_p() && !(block->count == profile_count::zero()))
      block->count = never_ran ? block->count.global0() : block->count.global0adjusted();
  profile_status_for_fn(cfun) = PROFILE_READ;
  update_max_bb_count();
  compute_function_frequency();
}

// GCC keeps ranks in an int, and takes 0 for unknown.
static int first_run_rank(uint64_t time) {
  const double steps_per_doubling = 1 << 24;
  return time ? 1 + (int)(log2((double)time) * steps_per_doubling) : 0;
}

static void annotate(cgraph_node *node, function_view *copy, carried_calls *carried,
                     void (*run_steps)(function *)) {
  sprof_view *view = &copy->view;
  const sprof_symbol *symbol = view->contexts.items[0].symbol;
  const sprof_match *match = sprof_matcher_match(unit.matcher, symbol);
  set_profile_id(node, symbol);
  SPROF_AUTO sprof_binding *bindings = sprof_annotator_bind(unit.annotator, view);
  bool exact = is_exact(*match);
  bool has_samples = bindings[0].instance && bindings[0].instance->total;
  if (has_samples && !exact)
    use_prior(&view->flow);
  if (bindings[0].instance)
    sprof_annotate(view, bindings, count_scale());
  if (!view->flow.blocks.items[ENTRY_BLOCK].count) {
    leave_unsampled(node, &view->flow, exact && !match->facts.samples, carried);
    return;
  }
  check_hints(cfun, view->flow, *match);
  set_counts(cfun, view->flow, match->confidence, exact);
  record_trip_counts(cfun);
  compute_function_frequency();
  node->tp_first_run = first_run_rank(match->facts.first_run);
  explain(node, *match, view->flow);
  dump_counts(view->flow);
  use_feedback_options(node, exact);
  run_steps(cfun);
  name_call_targets(*copy, bindings);
}

static function_view *view_of(cgraph_node *node) {
  push_cfun(DECL_STRUCT_FUNCTION(node->decl));
  // Callees may since have been found not to return or not to throw.
  if (unsigned todo = execute_fixup_cfg()) {
    cleanup_tree_cfg();
    if (todo & TODO_update_ssa)
      update_ssa(TODO_update_ssa);
    free_dominance_info(CDI_DOMINATORS);
    cgraph_edge::rebuild_edges();
  }
  auto *copy = new function_view(cfun);
  copy->add_calls(cfun);
  sprof_view_resolve(&copy->view, unit.catalog);
  pop_cfun();
  if (copy->view.contexts.count && copy->view.contexts.items[0].symbol)
    return copy;
  delete copy;
  return nullptr;
}

static void record_outcomes() {
  sprof_foreach (local, &unit.locals) {
    bool unoptimized = sprof_table_find(unit.unoptimized, &(*local)->id, sizeof(*local)->id);
    sprof_foreach (outcome, &sprof_matcher_match(unit.matcher, *local)->outcomes)
      push(&unit.map.outcomes,
           unoptimized ? sprof_outcome{outcome->body, SPROF_UNOPTIMIZED, 0, 0} : *outcome);
  }
}

void load_profile(void (*run_steps)(function *)) {
  if (!unit.marking)
    return;
  unit.matcher =
      sprof_matcher_create(unit.store, unit.remap, unit.map.unit, &module_kind && module_kind,
                           unit.locals.items, unit.locals.count);
  unit.annotator = sprof_annotator_create(unit.store, unit.matcher);
  record_outcomes();
  report_loss();
  set_profile_summary(
      (gcov_type)((double)sprof_store_summary(unit.store)->max_count * count_scale()));
  set_hot_bb_threshold(hot_threshold());
  if (dump_file)
    fprintf(dump_file, "Counts of %" PRId64 " and more are hot.\n", hot_threshold());

  SPROF_AUTO cgraph_node **nodes = SPROF_NEW(cgraph_node *, symtab->cgraph_count);
  int count = ipa_reverse_postorder(nodes);
  SPROF_AUTO function_view **views = SPROF_NEW(function_view *, count);
  for (int i = 0; i < count; i++) {
    nodes[i]->aux = nullptr;
    if (has_body(nodes[i]) && (views[i] = view_of(nodes[i])))
      sprof_annotator_move_counts(unit.annotator, &views[i]->view);
  }
  carried_calls carried;
  for (int i = 0; i < count; i++) {
    if (!views[i])
      continue;
    push_cfun(DECL_STRUCT_FUNCTION(nodes[i]->decl));
    annotate(nodes[i], views[i], &carried, run_steps);
    cgraph_edge::rebuild_edges();
    pop_cfun();
    delete views[i];
  }
  succeeded(sprof_store_error(unit.store));
}

unsigned set_link_threshold(function *) {
  if (profile_info)
    set_hot_bb_threshold(hot_threshold());
  return 0;
}
