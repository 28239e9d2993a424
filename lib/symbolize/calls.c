// Calls are the branches that land on a function's entry, at once or through a stub.
#include "addresses.h"
#include "module.h"

// No processor's stub in the procedure linkage table has its jump further from its start.
enum { STUB_SIZE = 20 };

struct landing {
  struct sprof_module *module; // NULL if unknown
  uint64_t address;
};

static struct landing landing_of(struct sprof_modules *modules, sprof_address to) {
  struct landing landing = {0};
  uint32_t object = sprof_address_object(to);
  struct sprof_module *module = object < modules->count ? &modules->items[object] : NULL;
  if (module && module->binary && !module->problem &&
      sprof_module_address(module, sprof_address_offset(to), &landing.address))
    landing.module = module;
  return landing;
}

static bool is_stub(struct landing landing) {
  return landing.module && sprof_binary_is_stub(landing.module->binary, landing.address);
}

// Where the stub's first jump most often led, not counting the way to the lazy binder.
static struct landing past_stub(struct sprof_modules *modules, struct landing stub) {
  const struct sprof_tallies *branches = &stub.module->tallies[SPROF_BRANCH];
  struct landing best = {0};
  uint64_t most = 0;
  for (size_t first = count_below(branches, stub.address), i = first; i < branches->count; i++) {
    const struct sprof_tally *branch = &branches->items[i];
    if (branch->from != branches->items[first].from || branch->from - stub.address >= STUB_SIZE)
      break;
    struct landing landing = landing_of(modules, branch->to);
    if (!is_stub(landing) && branch->count > most) {
      best = landing;
      most = branch->count;
    }
  }
  return best;
}

void sprof_module_calls(struct sprof_module *module, struct sprof_modules *modules,
                        struct sprof_coverage *coverage) {
  SPROF_AUTO SPROF_VECTOR(struct sprof_coverage_call) calls = {0};
  sprof_foreach (branch, &module->tallies[SPROF_BRANCH]) {
    struct landing landing = landing_of(modules, branch->to);
    if (is_stub(landing))
      landing = past_stub(modules, landing);
    const struct sprof_symbol *callee =
        landing.module ? sprof_module_callee(landing.module, landing.address) : NULL;
    if (callee)
      sprof_push(&calls, (struct sprof_coverage_call){
                             branch->from, sprof_pool_target(module->profile->pool, callee),
                             branch->count});
  }
  sprof_coverage_set_calls(coverage, calls.items, calls.count);
}
