// Makes GCC passes of plain functions.
#include "plugin.h"

static const char *step_of(const pass_plan &plan) {
  return strchr(plan.name, '-') + 1;
}

// GCC reads its own -fdump options before any plugin's passes exist.
static void request_dump(const opt_pass *pass) {
  dump_file_info *dump = g->get_dumps()->get_dump_file_info(pass->static_pass_number);
  if (dump->pstate)
    return;
  dump->pstate = -1;
  dump->pflags |= TDF_UID | MSG_ALL_KINDS | MSG_ALL_PRIORITIES;
}

namespace {

template <class Base> struct planned_pass final : Base {
  template <class... Hooks>
  planned_pass(const pass_data &data, const pass_plan &plan, Hooks... hooks)
      : Base(data, g, hooks...), plan(plan) {}
  bool gate(function *fn) override {
    adopt_arguments(plan.type == GIMPLE_PASS || plan.type == RTL_PASS ? fn : nullptr);
    if (settings.dump && plan.name[0] != '*')
      request_dump(this);
    return !seen_error() && (!plan.optional || step_is_enabled(step_of(plan)));
  }
  unsigned execute(function *fn) override {
    return plan.run(fn);
  }

private:
  const pass_plan &plan;
};

} // namespace

static opt_pass *create_pass(const pass_plan &plan) {
  bool on_call_graph = plan.type == SIMPLE_IPA_PASS || plan.type == IPA_PASS;
  const pass_data data = {plan.type,
                          plan.name + (plan.name[0] == '*'),
                          on_call_graph ? OPTGROUP_IPA : OPTGROUP_OTHER,
                          TV_PLUGIN_RUN,
                          0,
                          0,
                          0,
                          0,
                          0};
  switch (plan.type) {
  case GIMPLE_PASS:
    return new planned_pass<gimple_opt_pass>(data, plan);
  case RTL_PASS:
    return new planned_pass<rtl_opt_pass>(data, plan);
  case SIMPLE_IPA_PASS:
    return new planned_pass<simple_ipa_opt_pass>(data, plan);
  default:
    return new planned_pass<ipa_opt_pass_d>(data, plan, nullptr, nullptr, nullptr, nullptr, nullptr,
                                            nullptr, 0, nullptr, nullptr);
  }
}

// Calls `visit` on each name that `disable=` lists, until one makes it true.
template <class Visit> static bool any_disabled(Visit visit) {
  for (const char *name = settings.disabled; name && *name;) {
    size_t length = strcspn(name, ",");
    if (visit(name, length))
      return true;
    name += length + (name[length] == ',');
  }
  return false;
}

static bool spells(const char *name, size_t length, const char *step) {
  return strlen(step) == length && !strncmp(name, step, length);
}

bool step_is_enabled(const char *step) {
  return !any_disabled([&](const char *name, size_t length) { return spells(name, length, step); });
}

bool add_passes(const pass_plan *plans, size_t count) {
  bool has_steps = false;
  for (const pass_plan *plan = plans; plan < plans + count; plan++) {
    has_steps |= plan->optional;
    if (!plan->run || (plan->optional && !step_is_enabled(step_of(*plan))))
      continue;
    register_pass_info placement = {create_pass(*plan), plan->reference, 1, plan->position};
    register_callback(settings.name, PLUGIN_PASS_MANAGER_SETUP, nullptr, &placement);
  }
  return !has_steps || !any_disabled([&](const char *name, size_t length) {
    for (const pass_plan *plan = plans; plan < plans + count; plan++)
      if (plan->optional && spells(name, length, step_of(*plan)))
        return false;
    error("sprof: there is no step %<%.*s%> to disable", (int)length, name);
    return true;
  });
}
