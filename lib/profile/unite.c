// A body that was recorded before shapes had conditions is the same as one that has them.
#include <stdlib.h>

#include "profile.h"
#include "support/table.h"

// The body with conditions that has the id and the place of one without.
struct successor {
  const struct sprof_symbol *symbol;
  bool is_ambiguous;
};

static struct successor *successor_of(struct sprof_table *successors,
                                      const struct sprof_symbol *symbol) {
  const uint64_t key[] = {symbol->id, sprof_hash(symbol->path, strlen(symbol->path), symbol->line)};
  return sprof_table_get(successors, key, sizeof key, NULL);
}

static void find_successors(struct sprof_table *successors, const struct sprof_instance *instance) {
  if (instance->symbol->conditions_hash) {
    struct successor *successor = successor_of(successors, instance->symbol);
    successor->is_ambiguous |= successor->symbol && successor->symbol != instance->symbol;
    successor->symbol = instance->symbol;
  }
  sprof_foreach (child, &instance->children)
    find_successors(successors, *child);
}

static const struct sprof_symbol *united(struct sprof_table *successors,
                                         const struct sprof_symbol *symbol) {
  if (!symbol->shape || symbol->conditions_hash)
    return symbol;
  const struct successor *successor = successor_of(successors, symbol);
  return successor->symbol && !successor->is_ambiguous ? successor->symbol : symbol;
}

// Bodies that differ only in conditions sort together, and the one without comes first.
static void unite_children(struct sprof_table *successors, struct sprof_instance *parent) {
  size_t kept = 0;
  sprof_foreach (slot, &parent->children) {
    struct sprof_instance *child = *slot;
    unite_children(successors, child);
    child->symbol = united(successors, child->symbol);
    if (!kept || sprof_child_compare(parent->children.items[kept - 1], child)) {
      parent->children.items[kept++] = child;
      continue;
    }
    sprof_instance_add(parent->children.items[kept - 1], child, SPROF_ONE, NULL);
    sprof_instance_destroy(child);
  }
  parent->children.count = kept;
}

void sprof_profile_unite_bodies(struct sprof_profile *profile) {
  struct sprof_table *successors = sprof_table_create(sizeof(struct successor)); // by id and place
  sprof_foreach (function, &profile->functions)
    find_successors(successors, (*function)->root);
  if (sprof_table_count(successors)) {
    sprof_foreach (function, &profile->functions)
      unite_children(successors, (*function)->root);
    SPROF_AUTO SPROF_VECTOR(struct sprof_function *) kept = {0};
    for (size_t i = 0; i < profile->functions.count; i++) {
      struct sprof_function *function = profile->functions.items[i];
      const struct sprof_symbol *symbol = united(successors, function->root->symbol);
      if (symbol == function->root->symbol)
        sprof_push(&kept, function);
      else
        sprof_function_add(sprof_profile_function(profile, symbol), function);
    }
    if (kept.count < profile->functions.count)
      sprof_profile_keep(profile, kept.items, kept.count);
  }
  sprof_table_destroy(successors);
}
