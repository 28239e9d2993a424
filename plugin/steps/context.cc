// GCC gives an inlined copy its function's average probabilities. Where the profiled binary had the
// same copy, the profile knows better.
#include "steps.h"

static bool has_own_late_counts(const sprof_view &view, const sprof_binding *bindings) {
  for (size_t i = 1; i < view.contexts.count; i++)
    if (!view.contexts.items[i].early && bindings[i].instance && !bindings[i].borrowed)
      return true;
  return false;
}

bool has_entries(function *fn) {
  return profile_status_for_fn(fn) == PROFILE_READ &&
         ENTRY_BLOCK_PTR_FOR_FN(fn)->count.ipa().nonzero_p();
}

unsigned refine_counts(function *fn) {
  profile_count entry = ENTRY_BLOCK_PTR_FOR_FN(fn)->count;
  bound_view copy(fn);
  sprof_view *view = &copy.view;
  const sprof_binding *bindings = copy.bindings;
  if (!succeeded(sprof_store_error(unit.store)) || !has_own_late_counts(*view, bindings) ||
      cgraph_node::get(fn->decl)->split_part)
    return 0;
  // Some of the function's calls may have been inlined, and have taken their share with them.
  double entries = (double)bindings[0].instance->head * bindings[0].scale * count_scale();
  double share = entries > 1 ? fmin((double)entry.to_gcov_type() / entries, 1) : 1;
  sprof_annotate(view, bindings, count_scale() * share);
  if (!view->flow.blocks.items[ENTRY_BLOCK].count)
    return 0;
  const sprof_match *match =
      unit.matcher ? sprof_matcher_match(unit.matcher, view->contexts.items[0].symbol) : nullptr;
  set_counts(fn, view->flow, match ? match->confidence : 1, false);
  cgraph_node::get(fn->decl)->count = ENTRY_BLOCK_PTR_FOR_FN(fn)->count;
  record_trip_counts(fn);
  cgraph_edge::rebuild_edges();
  if (dump_enabled_p())
    dump_printf_loc(MSG_OPTIMIZED_LOCATIONS, dump_user_location_t::from_function_decl(fn->decl),
                    "sprof: calls inlined into %s take their own probabilities\n",
                    function_name(fn));
  return 0;
}
