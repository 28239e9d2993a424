#include "name_table.h"

#include <stdlib.h>

#include "order.h"

static void add_symbol(struct name_table *names, const struct sprof_symbol *symbol) {
  if (!names->indexes[symbol->number]++)
    sprof_push(&names->symbols, symbol);
}

static void add_instance(struct name_table *names, const struct sprof_instance *instance) {
  add_symbol(names, instance->symbol);
  sprof_foreach (record, &instance->records)
    sprof_foreach (target, &record->targets)
      add_symbol(names, target->callee);
  sprof_foreach (child, &instance->children)
    add_instance(names, *child);
}

void sprof_name_table_init(struct name_table *names, const struct sprof_profile *profile) {
  *names =
      (struct name_table){.indexes = SPROF_NEW(size_t, sprof_pool_symbol_count(profile->pool))};
  sprof_foreach (function, &profile->functions)
    add_instance(names, (*function)->root);
  sprof_sort(&names->symbols, symbol_order);
  for (size_t i = 0; i < names->symbols.count; i++)
    names->indexes[names->symbols.items[i]->number] = i;
}

void sprof_name_table_deinit(struct name_table *names) {
  free(names->symbols.items);
  free(names->indexes);
}

size_t sprof_name_table_index(const struct name_table *names, const struct sprof_symbol *symbol) {
  return names->indexes[symbol->number];
}

bool sprof_has_md5_names(const struct sprof_profile *profile) {
  sprof_foreach (function, &profile->functions)
    if ((*function)->root->symbol->name_is_md5)
      return true;
  return false;
}
