#include "roster.h"

#include <stdlib.h>

#include "sprof/table.h"

static size_t *number_of(const struct roster *roster, const struct sprof_symbol *symbol,
                         bool *added) {
  return sprof_table_get(roster->numbers, (const void *)&symbol, sizeof(void *), added);
}

static void add_symbol(struct roster *roster, const struct sprof_symbol *symbol) {
  bool added;
  number_of(roster, symbol, &added);
  if (added)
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
  *roster = (struct roster){.numbers = sprof_table_create(sizeof(size_t))};
  sprof_foreach (function, &profile->functions)
    add_instance(roster, (*function)->root);
  sprof_sort(&roster->symbols, by_symbol);
  for (size_t i = 0; i < roster->symbols.count; i++)
    *number_of(roster, roster->symbols.items[i], NULL) = i;
}

void sprof_roster_deinit(struct roster *roster) {
  free(roster->symbols.items);
  sprof_table_destroy(roster->numbers);
}

size_t sprof_roster_index(const struct roster *roster, const struct sprof_symbol *symbol) {
  return *number_of(roster, symbol, NULL);
}
