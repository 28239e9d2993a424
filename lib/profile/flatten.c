// Moves inline instances back to their own functions.
#include "hotness.h"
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

// Passes on what is known of `host` to a function that gets `samples` from it.
static void inherit(struct sprof_function *function, const struct sprof_function *host,
                    uint64_t samples) {
  function->sources |= host->sources;
  if (host->grain > function->grain)
    function->grain = host->grain;
  sprof_function_ran_at(function, host->first_run);
  if (host->root->total)
    sprof_foreach (share, &host->shares)
      sprof_function_add_share(
          function, share->program,
          sprof_scale(samples, (struct sprof_ratio){share->samples, host->root->total}));
}

static struct copy *add_instance(struct flattening *work, const struct sprof_function *host,
                                 const struct sprof_instance *instance) {
  struct copy *copy = copy_of(work, instance->symbol);
  struct sprof_instance *root = copy->function->root;
  struct sprof_instance own = {
      .head = instance == host->root ? instance->head : sprof_instance_entries(instance),
      .total = sprof_instance_samples(instance),
      .records = instance->records,
  };
  sprof_series_add(&copy->series, root, &own, work->flat->pool);
  inherit(copy->function, host, own.total);
  if (!instance->children.count)
    return copy;

  struct sprof_instance *calls = sprof_instance_create(root->symbol);
  sprof_foreach (child, &instance->children) {
    struct copy *callee = add_instance(work, host, *child);
    if (!callee->target)
      callee->target = sprof_pool_target(work->flat->pool, (*child)->symbol);
    sprof_record_add_target(sprof_instance_record(calls, (*child)->site), callee->target,
                            sprof_instance_entries(*child));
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
