// Hands the recorded targets of indirect calls to GCC's speculation, which checks each of them and,
// at link time, finds them in other units.
#include "plugin.h"

static const size_t max_targets = 4;

static int profile_id(const sprof_symbol *symbol) {
  uint64_t hash = sprof_hash(symbol->name, sprof_name_stem(symbol->name), 0);
  return MAX((int)(sprof_hash(symbol->owner, strlen(symbol->owner), hash) & INT_MAX), 1);
}

void set_profile_id(cgraph_node *node, const sprof_symbol *symbol) {
  node->profile_id = profile_id(symbol);
}

static void name_targets(gcall *call, const sprof_targets &targets, double calls) {
  double seen = 0;
  sprof_foreach (target, &targets)
    seen += (double)target->count;
  size_t count = MIN(targets.count, max_targets);
  histogram_value histogram =
      gimple_alloc_histogram_value(cfun, HIST_TYPE_INDIR_CALL, call, gimple_call_fn(call));
  histogram->n_counters = (unsigned)(2 + 2 * count);
  gcov_type *counters = histogram->hvalue.counters = XCNEWVEC(gcov_type, histogram->n_counters);
  // Shares are all that GCC takes from here. Calls to code without a map have no target.
  const double whole = 1 << 20;
  counters[0] = (gcov_type)whole;
  counters[1] = (gcov_type)count;
  for (size_t i = 0; i < count; i++) {
    counters[2 + 2 * i] = profile_id(targets.items[i].callee);
    counters[3 + 2 * i] = (gcov_type)(whole * (double)targets.items[i].count / fmax(seen, calls));
  }
  gimple_add_histogram_value(cfun, call, histogram);
  if (dump_enabled_p())
    dump_printf_loc(MSG_NOTE, call, "sprof: %d%% of these calls go to %s\n",
                    (int)(100 * (double)counters[3] / whole + 0.5), targets.items[0].callee->name);
}

void name_call_targets(const function_view &copy, const sprof_binding *bindings) {
  if (OPTION_SET_P(flag_value_profile_transformations) && !flag_value_profile_transformations)
    return;
  sprof_foreach (call, &copy.view.calls) {
    if (*call->callee)
      continue;
    SPROF_AUTO sprof_targets targets{};
    sprof_call_targets(call, bindings, &targets);
    if (targets.count && targets.items[0].count)
      name_targets(copy.calls[call->place], targets,
                   (double)sprof_site_count(call->site, bindings[call->context].instance));
  }
}
