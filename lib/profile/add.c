// Adds instances, functions and profiles, in time that follows their sizes whatever their order.
#include <stdlib.h>

#include "profile.h"
#include "sorted.h"
#include "support/table.h"

struct adding {
  struct sprof_ratio weight;
  struct sprof_pool *pool;    // NULL if both sides have one
  struct sprof_table *copies; // symbol -> its copy; if not NULL, saves encoding a shape again
};

static uint64_t add_count(const struct adding *how, uint64_t sum, uint64_t count) {
  return sprof_add(sum, sprof_scale(count, how->weight));
}

static const struct sprof_symbol *copy_of(const struct adding *how,
                                          const struct sprof_symbol *symbol) {
  if (!how->pool)
    return symbol;
  if (!how->copies)
    return sprof_pool_symbol(how->pool, symbol);
  const struct sprof_symbol **copy = sprof_table_get(how->copies, &symbol, sizeof(void *), NULL);
  return *copy ? *copy : (*copy = sprof_pool_symbol(how->pool, symbol));
}

static void add_targets(const struct adding *how, struct sprof_record *into,
                        const struct sprof_record *from) {
  struct pass pass = sorted_begin(&into->targets, from->targets.count);
  sprof_foreach (target, &from->targets) {
    const struct sprof_symbol *callee = copy_of(how, target->callee);
    struct sprof_target *sum =
        sorted_next(&into->targets, &pass, sprof_symbol_compare(item->callee, callee),
                    (struct sprof_target){callee, 0});
    sum->count = add_count(how, sum->count, target->count);
  }
  sorted_end(&into->targets, &pass, sprof_symbol_compare(a->callee, b->callee));
}

static void add_notes(const struct adding *how, struct sprof_record *into,
                      const struct sprof_record *from) {
  struct pass pass = sorted_begin(&into->notes, from->notes.count);
  sprof_foreach (note, &from->notes) {
    struct sprof_note *sum = sorted_next(&into->notes, &pass, sprof_note_compare(item, note),
                                         (struct sprof_note){note->kind, note->value, 0});
    sum->count = add_count(how, sum->count, note->count);
  }
  sorted_end(&into->notes, &pass, sprof_note_compare(a, b));
}

static void add_records(const struct adding *how, struct sprof_instance *into,
                        const struct sprof_instance *from) {
  struct pass pass = sorted_begin(&into->records, from->records.count);
  sprof_foreach (record, &from->records) {
    struct sprof_record *sum =
        sorted_next(&into->records, &pass, sprof_key_compare(item->key, record->key),
                    (struct sprof_record){.key = record->key});
    sum->count = add_count(how, sum->count, record->count);
    sum->doubt = add_count(how, sum->doubt, record->doubt);
    if (record->targets.count)
      add_targets(how, sum, record);
    if (record->notes.count)
      add_notes(how, sum, record);
  }
  sorted_end(&into->records, &pass, sprof_key_compare(a->key, b->key));
}

static void add_instance(const struct adding *how, struct sprof_instance *into,
                         const struct sprof_instance *from) {
  into->flags |= from->flags;
  into->llvm_attributes |= from->llvm_attributes;
  into->head = add_count(how, into->head, from->head);
  into->total = add_count(how, into->total, from->total);
  add_records(how, into, from);
  struct pass pass = sorted_begin(&into->children, from->children.count);
  sprof_foreach (child, &from->children) {
    struct sprof_instance *sum =
        *sorted_next(&into->children, &pass, sprof_child_compare(*item, *child),
                     sprof_instance_create(copy_of(how, (*child)->symbol)));
    sum->site = (*child)->site;
    add_instance(how, sum, *child);
  }
  sorted_end(&into->children, &pass, sprof_child_compare(*a, *b));
}

void sprof_instance_add(struct sprof_instance *into, const struct sprof_instance *from,
                        struct sprof_ratio weight, struct sprof_pool *pool) {
  add_instance(&(struct adding){weight, pool, NULL}, into, from);
}

static void add_shares(const struct adding *how, struct sprof_function *into,
                       const struct sprof_function *from) {
  struct pass pass = sorted_begin(&into->shares, from->shares.count);
  sprof_foreach (share, &from->shares) {
    struct sprof_share *sum =
        sorted_next(&into->shares, &pass, SPROF_ORDER(item->program, share->program),
                    (struct sprof_share){share->program, 0});
    sum->samples = add_count(how, sum->samples, share->samples);
  }
  sorted_end(&into->shares, &pass, SPROF_ORDER(a->program, b->program));
}

void sprof_function_add_facts(struct sprof_function *into, const struct sprof_function *from) {
  into->sources |= from->sources;
  into->grain = from->grain > into->grain ? from->grain : into->grain;
  sprof_function_ran_at(into, from->first_run);
}

static void add_function(const struct adding *how, struct sprof_function *into,
                         const struct sprof_function *from) {
  add_instance(how, into->root, from->root);
  add_shares(how, into, from);
  struct sprof_function weighted = *from;
  weighted.grain = sprof_scale(from->grain, how->weight);
  weighted.grain += from->grain && !weighted.grain; // 0 would say that the counts have none
  sprof_function_add_facts(into, &weighted);
}

void sprof_function_add(struct sprof_function *into, const struct sprof_function *from) {
  add_function(&(struct adding){.weight = SPROF_ONE}, into, from);
}

void sprof_profile_add_sampling(struct sprof_profile *profile, struct sprof_sampling sampling) {
  struct sprof_sampling *sum = &profile->sampling;
  *sum = (struct sprof_sampling){sprof_add(sum->samples, sampling.samples),
                                 sprof_add(sum->judged_samples, sampling.judged_samples),
                                 sprof_add(sum->lone_counts, sampling.lone_counts)};
}

void sprof_profile_add_facts(struct sprof_profile *into, const struct sprof_profile *from,
                             struct sprof_ratio weight) {
  into->llvm_flags |= from->llvm_flags;
  into->period = sprof_period_join(into->period, from->period);
  sprof_profile_add_builds(into, &from->builds, weight);
  sprof_profile_add_costs(into, &from->costs, weight);
  sprof_profile_add_sampling(into, from->sampling);
}

void sprof_profile_add(struct sprof_profile *into, const struct sprof_profile *from,
                       struct sprof_ratio weight) {
  struct adding how = {weight, into->pool != from->pool ? into->pool : NULL,
                       sprof_table_create(sizeof(void *))};
  sprof_foreach (function, &from->functions)
    add_function(&how, sprof_profile_function(into, copy_of(&how, (*function)->root->symbol)),
                 *function);
  sprof_table_destroy(how.copies);
  sprof_foreach (program, &from->programs)
    sprof_profile_program(into, (*program)->name, (*program)->units.items, (*program)->units.count);
  sprof_foreach (name, &from->listed_names)
    sprof_push(&into->listed_names, sprof_pool_string(into->pool, *name, strlen(*name)));
  if (from->listed_names.count)
    sprof_profile_sort_names(into);
  sprof_profile_add_facts(into, from, weight);
}

void sprof_profile_pass_on(struct sprof_profile *profile, struct sprof_function *function) {
  struct sprof_feed *feed = profile->feed;
  if (!feed)
    return;
  feed->total = sprof_add(feed->total, function->root->total);
  const struct sprof_symbol *symbol = function->root->symbol;
  size_t known = feed->sum->functions.count;
  struct sprof_function *sum = sprof_profile_function(feed->sum, symbol);
  // A function that is new to the sum need not be copied.
  if (feed->sum->functions.count > known && feed->weight.numerator == feed->weight.denominator) {
    struct sprof_instance *empty = sum->root;
    sum->root = function->root;
    function->root = empty;
  }
  add_function(&(struct adding){.weight = feed->weight}, sum, function);
  sprof_instance_destroy(function->root);
  function->root = sprof_instance_create(symbol);
  function->shares.count = 0;
}
