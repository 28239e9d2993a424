#include "passes.h"

#include "arguments.h"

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
    adopt_arguments(plan.place.type == GIMPLE_PASS || plan.place.type == RTL_PASS ? fn : nullptr);
    if (settings.dump && plan.name[0] != '*')
      request_dump(this);
    return !seen_error() && (!plan.gate || plan.gate(fn));
  }
  unsigned execute(function *fn) override {
    return plan.run(fn);
  }

private:
  const pass_plan &plan;
};

} // namespace

static opt_pass *create_pass(const pass_plan &plan) {
  bool on_call_graph = plan.place.type == SIMPLE_IPA_PASS || plan.place.type == IPA_PASS;
  const pass_data data = {plan.place.type,
                          plan.name + (plan.name[0] == '*'),
                          on_call_graph ? OPTGROUP_IPA : OPTGROUP_OTHER,
                          TV_PLUGIN_RUN,
                          0,
                          0,
                          0,
                          0,
                          0};
  switch (plan.place.type) {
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

void add_pass(const pass_plan &plan) {
  register_pass_info placement = {create_pass(plan), plan.place.reference, 1, plan.place.position};
  register_callback(settings.name, PLUGIN_PASS_MANAGER_SETUP, nullptr, &placement);
}
