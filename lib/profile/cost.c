#include "profile.h"

const char *const sprof_cost_words[SPROF_COST_KINDS] = {"profiled", "unprofiled", "runtime",
                                                        "allocator", "page-faults"};

int sprof_cost_order(const void *left, const void *right) {
  const struct sprof_cost *a = left, *b = right;
  return a->kind != b->kind ? SPROF_ORDER(a->kind, b->kind) : strcmp(a->file, b->file);
}

void sprof_costs_settle(struct sprof_costs *costs) {
  sprof_sort(costs, sprof_cost_order);
  size_t kept = 0;
  sprof_foreach (cost, costs) {
    struct sprof_cost *last = kept ? &costs->items[kept - 1] : NULL;
    if (last && !sprof_cost_order(last, cost))
      last->nanoseconds = sprof_add(last->nanoseconds, cost->nanoseconds);
    else
      costs->items[kept++] = *cost;
  }
  costs->count = kept;
}

void sprof_profile_add_costs(struct sprof_profile *profile, const struct sprof_costs *costs,
                             struct sprof_ratio weight) {
  sprof_foreach (cost, costs)
    sprof_push(&profile->costs,
               {cost->kind, sprof_pool_string(profile->pool, cost->file, strlen(cost->file)),
                sprof_scale(cost->nanoseconds, weight)});
  sprof_costs_settle(&profile->costs);
}
