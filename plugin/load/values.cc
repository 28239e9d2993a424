// Hands the recorded targets of indirect calls to GCC's own speculation, which tests each before it
// relies on it, and at link time finds them in other units.
#include "load.h"

#include "guards/guards.h"

static SPROF_PARAMETER(max_targets, "load.max-targets", 4, 1, 32,
                       "The most targets of an indirect call that GCC is told of");

static int profile_id(const sprof_symbol *symbol) {
  uint64_t hash = sprof_hash(symbol->name, sprof_name_stem(symbol->name), 0);
  return MAX((int)(sprof_hash(symbol->owner, strlen(symbol->owner), hash) & INT_MAX), 1);
}

void set_profile_id(cgraph_node *node, const sprof_symbol *symbol) {
  // Only its trampoline can call such a function through a pointer; GCC would crash inlining it.
  // And a caller that names one in a section of its own would refer to that section.
  if (!DECL_STATIC_CHAIN(node->decl) && !has_named_section(node))
    node->profile_id = profile_id(symbol);
}

// Returns the counters: the total, how many values there are, and then each with its count.
gcov_type *add_histogram(gcall *call, hist_type type, tree operand, gcov_type total,
                         size_t values) {
  histogram_value histogram = gimple_alloc_histogram_value(cfun, type, call, operand);
  histogram->n_counters = (unsigned)(2 + 2 * values);
  gcov_type *counters = histogram->hvalue.counters = XCNEWVEC(gcov_type, histogram->n_counters);
  counters[0] = total;
  counters[1] = (gcov_type)values;
  gimple_add_histogram_value(cfun, call, histogram);
  return counters;
}

bool may_use_values() {
  return !OPTION_SET_P(flag_value_profile_transformations) || flag_value_profile_transformations;
}

static void name_targets(gcall *call, const sprof_targets &targets, double calls) {
  size_t count = MIN(targets.count, (size_t)max_targets);
  // Shares are all that GCC takes from here. Calls to code without a map have no target.
  const double whole = 1 << 20;
  gcov_type *counters =
      add_histogram(call, HIST_TYPE_INDIR_CALL, gimple_call_fn(call), (gcov_type)whole, count);
  for (size_t i = 0; i < count; i++) {
    counters[2 + 2 * i] = profile_id(targets.items[i].callee);
    counters[3 + 2 * i] = (gcov_type)(whole * (double)targets.items[i].count / calls);
  }
  if (dump_enabled_p())
    dump_printf_loc(MSG_NOTE, call, "sprof: %d%% of these calls go to %s\n",
                    (int)lround(100 * (double)counters[3] / whole), targets.items[0].callee->name);
}

// The calls of one macro expansion share a site, whose targets are ranked only once.
void name_call_targets(const function_view &copy, const sprof_binding *bindings) {
  if (!may_use_values())
    return;
  SPROF_AUTO uint64_t *made = sprof_site_counts(&copy.view, bindings);
  struct ranking {
    sprof_targets targets;
    double calls;
  };
  sprof_table *rankings = sprof_table_create(sizeof(ranking));
  sprof_foreach (call, &copy.view.calls) {
    if (*call->callee)
      continue;
    const void *key[] = {call->site.calls, bindings[call->context].instance};
    bool added;
    auto *site = static_cast<ranking *>(sprof_table_get(rankings, key, sizeof key, &added));
    if (added) {
      sprof_call_targets(call, bindings, &site->targets);
      sprof_foreach (target, &site->targets)
        site->calls += (double)target->count;
      site->calls = fmax(site->calls, (double)made[call - copy.view.calls.items]);
    }
    if (site->targets.count && site->targets.items[0].count)
      name_targets(copy.calls[call->place], site->targets, site->calls);
  }
  for (size_t i = 0; i < sprof_table_count(rankings); i++)
    free(static_cast<ranking *>(sprof_table_value(rankings, i))->targets.items);
  sprof_table_destroy(rankings);
}
