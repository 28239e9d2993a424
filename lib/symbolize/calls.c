// Calls are the branches that land on a function's entry, at once or through a stub.
#include <libiberty/libiberty.h>

#include "binary/addresses.h"
#include "dso.h"

// No processor's stub in the procedure linkage table has its jump further from its start.
enum { STUB_SIZE = 20 };

static bool reaches_stub(const struct sprof_dsos *dsos, const struct sprof_branch *branch) {
  return branch->object && sprof_binary_is_stub(dsos->items[branch->object].binary, branch->to);
}

// The stub's own jump, to where it most often led, not counting the way to the lazy binder.
static struct sprof_branch past_stub(const struct sprof_dsos *dsos,
                                     const struct sprof_branch *call) {
  const struct sprof_branches *branches = &dsos->items[call->object].branches;
  struct sprof_branch best = {0};
  for (size_t first = count_below(branches, call->to), i = first; i < branches->count; i++) {
    const struct sprof_branch *branch = &branches->items[i];
    if (branch->from != branches->items[first].from || branch->from - call->to >= STUB_SIZE)
      break;
    if (!reaches_stub(dsos, branch) && branch->count > best.count)
      best = *branch;
  }
  return best;
}

static const struct sprof_symbol *callee_by_name(struct sprof_dso *dso, uint64_t address) {
  const struct sprof_elf_function *function =
      sprof_elf_function_entered(sprof_dso_functions(dso), address);
  if (!function || strstr(function->name, ".cold") || strstr(function->name, ".part."))
    return NULL;
  SPROF_AUTO char *name = xstrndup(function->name, strcspn(function->name, "@"));
  name[sprof_name_stem(name)] = '\0';
  return sprof_pool_symbol(dso->profile->pool, &(struct sprof_symbol){.name = name});
}

// The function that a call to `address` enters, or NULL.
static const struct sprof_symbol *callee_at(struct sprof_dso *dso, uint64_t address) {
  bool is_entry = false;
  const struct sprof_symbol *symbol =
      dso->map ? sprof_blockmap_function_at(dso->map, address, &is_entry) : NULL;
  if (symbol)
    return is_entry ? symbol : NULL;
  symbol = dso->dwarf ? sprof_dwarf_callee(dso->dwarf, address) : NULL;
  return symbol ? symbol : callee_by_name(dso, address);
}

void sprof_dso_find_calls(struct sprof_dso *dso, struct sprof_dsos *dsos) {
  SPROF_AUTO SPROF_VECTOR(struct sprof_address_call) calls = {0};
  sprof_foreach (branch, &dso->branches) {
    struct sprof_branch last = reaches_stub(dsos, branch) ? past_stub(dsos, branch) : *branch;
    const struct sprof_symbol *callee =
        last.object ? callee_at(&dsos->items[last.object], last.to) : NULL;
    if (callee)
      sprof_push(&calls, (struct sprof_address_call){branch->from,
                                                     sprof_pool_target(dso->profile->pool, callee),
                                                     branch->count});
  }
  sprof_address_counts_set_calls(dso->counted, calls.items, calls.count);
}
