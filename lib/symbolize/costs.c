// Sums the time of a recording's samples by file, and sets the allocator's apart.
#include <libiberty/libiberty.h>

#include "binary/addresses.h"
#include "dso.h"

struct spans {
  struct span {
    uint64_t begin, end;
  } * items;
  size_t count, capacity;
};

static bool covers(const struct spans *spans, uint64_t address) {
  sprof_foreach (span, spans)
    if (address >= span->begin && address < span->end)
      return true;
  return false;
}

static bool is_allocator_entry(const char *name) {
  static const char *const names[] = {"malloc",        "free",           "calloc",   "realloc",
                                      "aligned_alloc", "posix_memalign", "memalign", NULL};
  size_t length = strcspn(name, "@");
  for (const char *const *known = names; *known; known++)
    if (strlen(*known) == length && !strncmp(name, *known, length))
      return true;
  // The global operators new, new[], delete and delete[].
  return !strncmp(name, "_Znw", 4) || !strncmp(name, "_Zna", 4) || !strncmp(name, "_Zdl", 4) ||
         !strncmp(name, "_Zda", 4);
}

// The private function at `address`. In a stripped file, that is all up to the next public one.
static bool find_helper(const struct sprof_elf_functions *functions, uint64_t address,
                        struct span *ret) {
  const struct sprof_elf_function *function = sprof_elf_function_at(functions, address);
  if (function) {
    *ret = (struct span){function->address, function->address + function->size};
    return function->binding == STB_LOCAL;
  }
  size_t next = count_below(functions, address);
  *ret = (struct span){address, next < functions->count ? functions->items[next].address : address};
  return ret->end > address;
}

// The allocator's entries, and the private functions that they were seen to reach.
static struct spans find_allocator(struct sprof_dso *dso) {
  struct spans spans = {0};
  if (!dso->loaded)
    return spans;
  const struct sprof_elf_functions *functions = sprof_dso_functions(dso);
  sprof_foreach (function, functions)
    if (is_allocator_entry(function->name))
      sprof_push(&spans, {function->address, function->address + function->size});
  const struct sprof_branches *branches = &dso->branches;
  for (size_t i = 0; i < spans.count; i++) {
    for (size_t at = count_below(branches, spans.items[i].begin);
         at < branches->count && branches->items[at].from < spans.items[i].end; at++) {
      const struct sprof_branch *branch = &branches->items[at];
      struct span helper;
      if (branch->stays && !covers(&spans, branch->to) &&
          !sprof_binary_is_stub(dso->binary, branch->to) &&
          find_helper(functions, branch->to, &helper))
        sprof_push(&spans, helper);
    }
  }
  return spans;
}

static enum sprof_cost_kind kind_of(const struct sprof_dso *dso) {
  if (sprof_dso_is_runtime(dso) && !dso->map)
    return SPROF_COST_RUNTIME;
  return dso->placed > 0 ? SPROF_COST_PROFILED : SPROF_COST_UNPROFILED;
}

static void add_cost(struct sprof_costs *costs, enum sprof_cost_kind kind, const char *file,
                     uint64_t nanoseconds) {
  if (nanoseconds)
    sprof_push(costs, {kind, file, nanoseconds});
}

static void add_costs_of(struct sprof_dso *dso, struct sprof_costs *costs) {
  SPROF_AUTO struct spans allocator = find_allocator(dso);
  uint64_t own = 0, allocating = 0, faults = 0, address;
  sprof_foreach (seen, &dso->notes) {
    uint64_t *sum = seen->note.kind == SPROF_NOTE_FAULT_TIME ? &faults
                    : seen->note.kind == SPROF_NOTE_TIME     ? &own
                                                             : NULL;
    if (sum == &own && allocator.count &&
        sprof_dso_address(dso, sprof_address_offset(seen->address), &address) &&
        covers(&allocator, address))
      sum = &allocating;
    if (sum)
      *sum = sprof_add(*sum, seen->note.count);
  }
  const char *file = lbasename(sprof_dso_path(dso));
  add_cost(costs, kind_of(dso), file, own);
  add_cost(costs, SPROF_COST_ALLOCATOR, file, allocating);
  add_cost(costs, SPROF_COST_PAGE_FAULTS, "", faults);
}

void sprof_dsos_add_costs(struct sprof_dsos *dsos, struct sprof_profile *profile) {
  SPROF_AUTO struct sprof_costs costs = {0};
  sprof_foreach (dso, dsos)
    if (dso->notes.count)
      add_costs_of(dso, &costs);
  sprof_profile_add_costs(profile, &costs, SPROF_ONE);
}
