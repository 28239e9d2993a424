#include "steps.h"

#include "passes.h"

#define STEP(...)
#define PARAMETER SPROF_PARAMETER
#include "steps.def"
#undef STEP
#undef PARAMETER

// Calls `holds` on each name that `disable=` lists, until one makes it true.
template <class Predicate> static bool any_disabled(Predicate holds) {
  SPROF_AUTO char *names = settings.disabled ? xstrdup(settings.disabled) : nullptr;
  for (char *rest = names, *name; (name = strsep(&rest, ","));)
    if (*name && holds(name))
      return true;
  return false;
}

static bool is_enabled(const char *step) {
  return !any_disabled([&](const char *name) { return !strcmp(name, step); });
}

static const char prefix[] = "sprof-";
#define STEP(name, place, gate, run)                                                               \
  {"sprof-" name, place, run, [](function *fn) { return is_enabled(name) && gate(fn); }},
#define PARAMETER(...)
static const pass_plan steps[] = {
#include "steps.def"
};

bool is_hot_and_may_grow(function *fn) {
  return is_hot_function(fn) && may_grow(fn->decl);
}

double program_time() {
  return (double)sprof_store_summary(unit.store)->total * count_scale() * time_per_block;
}

double runs_of(profile_count count) {
  return count.ipa().nonzero_p() ? (double)count.ipa().to_gcov_type() : 0;
}

tree evaluate(gimple_seq *code, tree expression) {
  gimple_seq more = nullptr;
  tree value = force_gimple_operand(unshare_expr(expression), &more, true, NULL_TREE);
  gimple_seq_add_seq_without_update(code, more);
  return value;
}

double sum_of(note_shares notes) {
  double sum = 0;
  sprof_foreach (item, &notes)
    sum += item->share;
  return sum;
}

bool add_steps() {
  for (const pass_plan &step : steps)
    if (step.place.reference && (settings.profile || step.run == bypass_plt))
      add_pass(step);
  return !any_disabled([](const char *name) {
    for (const pass_plan &step : steps)
      if (!strcmp(name, step.name + strlen(prefix)))
        return false;
    error("sprof: there is no step %qs to disable", name);
    return true;
  });
}

void run_loader_steps(function *fn) {
  for (const pass_plan &step : steps)
    if (!step.place.reference && step.gate(fn))
      step.run(fn);
}
