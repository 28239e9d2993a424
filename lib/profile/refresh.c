// Keeps an older profile's counts wherever the new ones would tell a compiler nothing else.
#include <math.h>
#include <stdlib.h>

#include "profile.h"
#include "support/parameter.h"
#include "support/table.h"

static SPROF_PARAMETER(tolerance, "refresh.tolerance", 0.1, 0, 1,
                       "the drift within a function, as a share of its counts, that changes it");
static SPROF_PARAMETER(least_drift, "refresh.least-drift", 1e-4, 0, 1,
                       "the same as a share of all counts; both must be passed");

// Of two trees. An item is a count, a target or a note, and is known by the path to it.
struct comparison {
  struct sprof_table *counts; // by item; values are a count for each side
  struct sprof_buffer path;
};

static void add_item(struct comparison *comparison, int side, const uint64_t *item, size_t size,
                     uint64_t count) {
  size_t length = comparison->path.count;
  sprof_write_bytes(&comparison->path, item, size);
  uint64_t hash = sprof_hash(comparison->path.items, comparison->path.count, 0);
  ((double *)sprof_table_get(comparison->counts, &hash, sizeof hash, NULL))[side] += (double)count;
  comparison->path.count = length;
}

static void add_tree(struct comparison *comparison, int side, const struct sprof_instance *tree) {
  struct sprof_buffer *path = &comparison->path;
  size_t outer = path->count;
  sprof_write_bytes(path, &tree->site, sizeof tree->site);
  sprof_write_fixed(path, tree->symbol->id, sizeof tree->symbol->id);
  size_t own = path->count;
  sprof_foreach (record, &tree->records) {
    sprof_write_bytes(path, &record->key, sizeof record->key);
    add_item(comparison, side, &(uint64_t){0}, 1, record->count);
    sprof_foreach (target, &record->targets)
      add_item(comparison, side, &target->callee->id, sizeof(uint64_t), target->count);
    sprof_foreach (note, &record->notes)
      add_item(comparison, side, (const uint64_t[]){note->kind, note->value}, 2 * sizeof(uint64_t),
               note->count);
    path->count = own;
  }
  sprof_foreach (child, &tree->children)
    add_tree(comparison, side, *child);
  path->count = outer;
}

static bool has_drifted(const struct sprof_instance *old, const struct sprof_instance *new,
                        uint64_t total) {
  struct comparison comparison = {.counts = sprof_table_create(2 * sizeof(double))};
  add_tree(&comparison, 0, old);
  add_tree(&comparison, 1, new);
  double drift = 0, all = 0;
  for (size_t i = 0; i < sprof_table_count(comparison.counts); i++) {
    const double *counts = sprof_table_value(comparison.counts, i);
    drift += sprof_drift(counts[0], counts[1]) + sprof_drift(counts[1], counts[0]);
    all += fmax(counts[0], counts[1]);
  }
  sprof_table_destroy(comparison.counts);
  free(comparison.path.items);
  return drift > tolerance * all && drift > least_drift * (double)total;
}

// The value for a body, wherever in its file it stands.
static void *entry_for(struct sprof_table *table, const struct sprof_symbol *symbol) {
  const uint64_t key[] = {symbol->id, symbol->conditions_hash,
                          sprof_hash(symbol->path, strlen(symbol->path), 0)};
  return sprof_table_get(table, key, sizeof key, NULL);
}

static void list_symbols(struct sprof_table *symbols, const struct sprof_instance *tree) {
  *(const struct sprof_symbol **)entry_for(symbols, tree->symbol) = tree->symbol;
  sprof_foreach (child, &tree->children)
    list_symbols(symbols, *child);
}

// With the new profile's symbols, so that no body appears in two places.
static void copy_tree(struct sprof_table *symbols, struct sprof_pool *pool,
                      struct sprof_instance *into, const struct sprof_instance *from) {
  struct sprof_instance own = *from;
  own.children.count = 0;
  sprof_instance_add(into, &own, SPROF_ONE, pool);
  sprof_foreach (child, &from->children) {
    const struct sprof_symbol *const *known = entry_for(symbols, (*child)->symbol);
    const struct sprof_symbol *symbol = *known ? *known : sprof_pool_symbol(pool, (*child)->symbol);
    copy_tree(symbols, pool, sprof_instance_child(into, (*child)->site, symbol), *child);
  }
}

static void take_counts(struct sprof_table *symbols, struct sprof_pool *pool,
                        struct sprof_function *function, const struct sprof_function *old) {
  struct sprof_instance *root = sprof_instance_create(function->root->symbol);
  copy_tree(symbols, pool, root, old->root);
  // The programs are the new profile's, since a program's id follows its list of units.
  uint64_t all = 0;
  sprof_foreach (share, &function->shares)
    all = sprof_add(all, share->samples);
  sprof_foreach (share, &function->shares)
    share->samples = all ? sprof_scale(root->total, (struct sprof_ratio){share->samples, all}) : 0;
  sprof_instance_destroy(function->root);
  function->root = root;
  function->sources = old->sources;
  function->grain = old->grain;
  function->first_run = old->first_run;
}

struct sprof_profile *sprof_profile_refresh(const struct sprof_profile *before,
                                            const struct sprof_profile *after) {
  uint64_t total = sprof_profile_total(before);
  struct sprof_profile *result = sprof_profile_create();
  sprof_profile_add(result, after, (struct sprof_ratio){total, sprof_profile_total(after)});
  struct sprof_table *symbols = sprof_table_create(sizeof(void *));
  struct sprof_table *earlier = sprof_table_create(sizeof(void *));
  sprof_profile_sort(result);
  sprof_foreach (function, &result->functions)
    list_symbols(symbols, (*function)->root);
  sprof_foreach (function, &before->functions)
    *(const struct sprof_function **)entry_for(earlier, (*function)->root->symbol) = *function;
  sprof_foreach (function, &result->functions) {
    const struct sprof_function **same = entry_for(earlier, (*function)->root->symbol);
    if (*same && !has_drifted((*same)->root, (*function)->root, total)) {
      take_counts(symbols, result->pool, *function, *same);
      *same = NULL;
    }
  }
  sprof_table_destroy(symbols);
  sprof_table_destroy(earlier);
  return result;
}
