// Moves inline instances back to their own functions.
#include "profile.h"
#include "support/table.h"

struct flattening {
  struct sprof_profile *flat;
  struct sprof_table *copies; // interning encodes a whole shape, so each symbol is copied once
};

struct copy {
  struct sprof_function *function;
  const struct sprof_symbol *target; // NULL until needed
  struct sprof_series series;
};

static struct copy *copy_of(struct flattening *work, const struct sprof_symbol *symbol) {
  bool added;
  struct copy *copy = sprof_table_get(work->copies, &symbol, sizeof(void *), &added);
  if (added)
    copy->function =
        sprof_profile_function(work->flat, sprof_pool_symbol(work->flat->pool, symbol));
  return copy;
}

// Passes on what is known of `outer` to a function that gets `samples` from it.
static void add_origin(struct sprof_function *function, const struct sprof_function *outer,
                       uint64_t samples) {
  sprof_function_add_facts(function, outer);
  if (outer->root->total)
    sprof_foreach (share, &outer->shares)
      sprof_function_add_share(
          function, share->program,
          sprof_scale(samples, (struct sprof_ratio){share->samples, outer->root->total}));
}

static struct copy *add_instance(struct flattening *work, const struct sprof_function *outer,
                                 const struct sprof_instance *instance) {
  struct copy *copy = copy_of(work, instance->symbol);
  struct sprof_instance *root = copy->function->root;
  struct sprof_instance own = {
      .head = instance == outer->root ? instance->head : sprof_instance_entries(instance),
      .total = sprof_instance_samples(instance),
      .records = instance->records,
  };
  sprof_series_add(&copy->series, root, &own, work->flat->pool);
  add_origin(copy->function, outer, own.total);
  if (!instance->children.count)
    return copy;

  struct sprof_instance *calls = sprof_instance_create(root->symbol);
  sprof_foreach (child, &instance->children) {
    struct copy *callee = add_instance(work, outer, *child);
    if (!callee->target)
      callee->target = sprof_pool_target(work->flat->pool, (*child)->symbol);
    sprof_record_add_target(sprof_instance_record(calls, (*child)->site), callee->target,
                            sprof_inlined_calls(*child));
  }
  sprof_series_add(&copy->series, root, calls, NULL);
  sprof_instance_destroy(calls);
  return copy;
}

struct sprof_profile *sprof_flatten(const struct sprof_profile *profile) {
  struct flattening work = {sprof_profile_create(), sprof_table_create(sizeof(struct copy))};
  struct sprof_profile all_but_functions = *profile;
  all_but_functions.functions.count = 0;
  sprof_profile_add(work.flat, &all_but_functions, SPROF_ONE);
  sprof_foreach (function, &profile->functions)
    add_instance(&work, *function, (*function)->root);
  for (size_t i = 0; i < sprof_table_count(work.copies); i++) {
    struct copy *copy = sprof_table_value(work.copies, i);
    sprof_series_end(&copy->series, copy->function->root);
  }
  sprof_table_destroy(work.copies);
  return work.flat;
}
