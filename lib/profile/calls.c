// How often calls ran, where no record says so.
#include "profile.h"
#include "support/search.h"

static bool has_counted_target(const struct sprof_record *record) {
  for (size_t i = 0; record && i < record->targets.count; i++)
    if (record->targets.items[i].count)
      return true;
  return false;
}

static bool has_entered_child(const struct sprof_instance *instance, struct sprof_key site) {
  size_t i =
      sprof_lower_bound(child, &instance->children, sprof_key_compare((*child)->site, site) < 0);
  for (;
       i < instance->children.count && !sprof_key_compare(instance->children.items[i]->site, site);
       i++)
    if (sprof_instance_entries(instance->children.items[i]))
      return true;
  return false;
}

uint64_t sprof_unrecorded_calls(const struct sprof_instance *instance,
                                const struct sprof_shape_call *call) {
  bool is_recorded = has_counted_target(sprof_instance_find(instance, call->key)) ||
                     has_entered_child(instance, call->key);
  const struct sprof_record *block =
      sprof_instance_find(instance, instance->symbol->shape->blocks.items[call->block].key);
  return block && !is_recorded ? block->count : 0;
}

uint64_t sprof_inlined_calls(const struct sprof_instance *child) {
  const struct sprof_symbol *symbol = child->symbol;
  uint64_t entries = sprof_instance_entries(child), own = 0;
  if (symbol->shape)
    sprof_foreach (call, &symbol->shape->calls)
      if (!strcmp(call->callee, symbol->name))
        own = sprof_add(own, sprof_unrecorded_calls(child, call));
  return own < entries ? entries - own : entries;
}
