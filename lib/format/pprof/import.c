// A pprof file whose locations have lines alone.
#include "message.h"
#include "support/table.h"

// NULL unless a line's offset in the function can be told.
static const struct sprof_symbol *symbol_of(const struct sprof_pprof *file, const Pprof__Line *line,
                                            struct sprof_pool *pool) {
  const Pprof__Function *function = sprof_pprof_find(file->functions, line->function);
  if (!function || function->line < 0 || function->line > INT32_MAX || line->line < 0 ||
      line->line > INT32_MAX)
    return NULL;
  const char *name = sprof_pprof_string(file, function->linkage_name);
  name = *name ? name : sprof_pprof_string(file, function->name);
  return !*name ? NULL
                : sprof_pool_symbol(
                      pool, &(struct sprof_symbol){.name = name,
                                                   .path = sprof_pprof_string(file, function->path),
                                                   .line = (uint32_t)function->line,
                                                   .keys = SPROF_KEYS_GCC});
}

// A tree with one record; NULL if the location has no lines that can be used.
static struct sprof_instance *tree_of(const struct sprof_pprof *file,
                                      const struct sprof_pprof_leaf *leaf,
                                      struct sprof_pool *pool) {
  struct sprof_instance *inner = NULL;
  for (size_t i = 0; i < leaf->location->n_lines; i++) {
    const Pprof__Line *line = leaf->location->lines[i];
    const struct sprof_symbol *symbol = symbol_of(file, line, pool);
    if (!symbol || i == SPROF_MAX_DEPTH) {
      sprof_instance_destroy(inner);
      return NULL;
    }
    struct sprof_key key = {(int32_t)(line->line - symbol->line), 0, (uint32_t)line->column};
    struct sprof_instance *outer = sprof_instance_create(symbol);
    outer->total = leaf->count;
    if (inner) {
      inner->site = key;
      sprof_push(&outer->children, inner);
    } else {
      sprof_instance_record(outer, key)->count = leaf->count;
    }
    inner = outer;
  }
  return inner;
}

struct sprof_error *sprof_pprof_import(const struct sprof_pprof *file,
                                       struct sprof_profile *profile) {
  struct sprof_table *counts = sprof_table_create(sizeof(struct sprof_pprof_leaf));
  sprof_foreach (leaf, &file->leaves) {
    struct sprof_pprof_leaf *sum = sprof_table_get(counts, &leaf->location, sizeof(void *), NULL);
    *sum = (struct sprof_pprof_leaf){leaf->location, sprof_add(sum->count, leaf->count)};
  }
  struct sprof_table *sums = sprof_table_create(sizeof(struct sprof_series));
  for (size_t i = 0; i < sprof_table_count(counts); i++) {
    struct sprof_instance *tree = tree_of(file, sprof_table_value(counts, i), profile->pool);
    if (!tree)
      continue;
    struct sprof_function *function = sprof_profile_function(profile, tree->symbol);
    function->sources = SPROF_SOURCE_IMPORTED;
    sprof_series_add(sprof_table_get(sums, &function, sizeof(void *), NULL), function->root, tree,
                     NULL);
    sprof_instance_destroy(tree);
  }
  sprof_foreach (function, &profile->functions)
    sprof_series_end(sprof_table_find(sums, function, sizeof(void *)), (*function)->root);
  sprof_table_destroy(sums);
  sprof_table_destroy(counts);
  profile->period = file->period;
  if (!profile->functions.count)
    return sprof_error_create("the pprof profile has neither addresses in files nor source lines; "
                              "give one as the profiler wrote it");
  return NULL;
}
