#include "roster.h"

#include <stdlib.h>

static void add_symbol(struct roster *roster, const struct sprof_symbol *symbol) {
  if (!roster->indexes[symbol->number]++)
    sprof_push(&roster->symbols, symbol);
}

static void add_instance(struct roster *roster, const struct sprof_instance *instance) {
  add_symbol(roster, instance->symbol);
  sprof_foreach (record, &instance->records)
    sprof_foreach (target, &record->targets)
      add_symbol(roster, target->callee);
  sprof_foreach (child, &instance->children)
    add_instance(roster, *child);
}

static int by_symbol(const void *a, const void *b) {
  return sprof_symbol_compare(*(const struct sprof_symbol *const *)a,
                              *(const struct sprof_symbol *const *)b);
}

void sprof_roster_init(struct roster *roster, const struct sprof_profile *profile) {
  *roster = (struct roster){.indexes = SPROF_NEW(size_t, sprof_pool_symbol_count(profile->pool))};
  sprof_foreach (function, &profile->functions)
    add_instance(roster, (*function)->root);
  sprof_sort(&roster->symbols, by_symbol);
  for (size_t i = 0; i < roster->symbols.count; i++)
    roster->indexes[roster->symbols.items[i]->number] = i;
}

void sprof_roster_deinit(struct roster *roster) {
  free(roster->symbols.items);
  free(roster->indexes);
}

size_t sprof_roster_index(const struct roster *roster, const struct sprof_symbol *symbol) {
  return roster->indexes[symbol->number];
}
