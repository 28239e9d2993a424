#include "rank.h"

#include <stdlib.h>

#include "flow/view.h"
#include "profile/summary.h"
#include "support/table.h"

static int by_samples(const void *left, const void *right) {
  const struct sprof_ranked_function *a = left, *b = right;
  int order = SPROF_ORDER(b->samples, a->samples);
  order = order ? order : SPROF_ORDER(b->total, a->total);
  return order ? order : sprof_symbol_compare(a->symbol, b->symbol);
}

static void rank_functions(struct sprof_ranking *ranking, const struct sprof_profile *profile) {
  struct sprof_table *totals = sprof_table_create(sizeof(uint64_t));
  sprof_foreach (function, &profile->functions) {
    const struct sprof_instance *root = (*function)->root;
    const struct sprof_symbol *symbol = sprof_pool_symbol(ranking->flat->pool, root->symbol);
    *(uint64_t *)sprof_table_get(totals, &symbol, sizeof(void *), NULL) = root->total;
  }
  sprof_foreach (function, &ranking->flat->functions) {
    const struct sprof_instance *root = (*function)->root;
    const uint64_t *total = sprof_table_find(totals, &root->symbol, sizeof(void *));
    struct sprof_ranked_function ranked = {root->symbol, sprof_instance_samples(root),
                                           sprof_instance_entries(root), total ? *total : 0};
    ranking->samples = sprof_add(ranking->samples, ranked.samples);
    if (ranked.samples || ranked.entries || ranked.total)
      sprof_push(&ranking->functions, ranked);
  }
  sprof_table_destroy(totals);
  sprof_sort(&ranking->functions, by_samples);
}

static void list_calls(struct sprof_ranking *ranking, const struct sprof_instance *root) {
  const struct sprof_symbol *caller = root->symbol;
  sprof_foreach (record, &root->records)
    sprof_foreach (target, &record->targets)
      if (target->count)
        sprof_push(&ranking->calls, {caller, record->key, target->callee->name, target->count});
  if (!caller->shape)
    return;
  sprof_foreach (call, &caller->shape->calls) {
    uint64_t count = sprof_unrecorded_calls(root, call);
    if (count)
      sprof_push(&ranking->calls, {caller, call->key, call->callee, count});
  }
}

static int by_calls(const void *left, const void *right) {
  const struct sprof_ranked_call *a = left, *b = right;
  int order = SPROF_ORDER(b->count, a->count);
  order = order ? order : sprof_symbol_compare(a->caller, b->caller);
  order = order ? order : sprof_key_compare(a->site, b->site);
  return order ? order : strcmp(a->callee, b->callee);
}

struct use_count {
  struct sprof_ranked_variable variable;
  const struct sprof_shape_block *last_block; // so that two uses in one block count once
};

static void count_uses(struct sprof_table *counts, const struct sprof_instance *root) {
  const struct sprof_shape *shape = root->symbol->shape;
  sprof_foreach (use, &shape->uses) {
    uint64_t count = sprof_block_count(root, use->block);
    if (!count)
      continue;
    struct use_count *uses = sprof_table_get(counts, use->variable, strlen(use->variable), NULL);
    const struct sprof_shape_block *block = &shape->blocks.items[use->block];
    if (uses->last_block != block)
      *uses = (struct use_count){{use->variable, sprof_add(uses->variable.count, count)}, block};
  }
}

static int by_uses(const void *left, const void *right) {
  const struct sprof_ranked_variable *a = left, *b = right;
  return a->count != b->count ? SPROF_ORDER(b->count, a->count) : strcmp(a->name, b->name);
}

static void rank_variables(struct sprof_ranking *ranking) {
  struct sprof_table *counts = sprof_table_create(sizeof(struct use_count));
  sprof_foreach (function, &ranking->flat->functions)
    if ((*function)->root->symbol->shape)
      count_uses(counts, (*function)->root);
  for (size_t i = 0; i < sprof_table_count(counts); i++)
    sprof_push(&ranking->variables, ((struct use_count *)sprof_table_value(counts, i))->variable);
  sprof_table_destroy(counts);
  sprof_sort(&ranking->variables, by_uses);
}

void sprof_ranking_init(struct sprof_ranking *ranking, const struct sprof_profile *profile) {
  *ranking = (struct sprof_ranking){.flat = sprof_flatten(profile)};
  rank_functions(ranking, profile);
  sprof_foreach (function, &ranking->flat->functions)
    list_calls(ranking, (*function)->root);
  sprof_sort(&ranking->calls, by_calls);
  rank_variables(ranking);
}

static int by_note_count(const void *left, const void *right) {
  const struct sprof_ranked_note *a = left, *b = right;
  int order = SPROF_ORDER(b->note.count, a->note.count);
  order = order ? order : sprof_symbol_compare(a->function, b->function);
  order = order ? order : sprof_key_compare(a->key, b->key);
  return order ? order : sprof_note_compare(&a->note, &b->note);
}

void sprof_ranking_add_notes(struct sprof_ranking *ranking) {
  sprof_foreach (function, &ranking->flat->functions)
    sprof_foreach (record, &(*function)->root->records)
      sprof_foreach (note, &record->notes)
        if (note->count)
          sprof_push(&ranking->notes, {(*function)->root->symbol, record->key, *note});
  sprof_sort(&ranking->notes, by_note_count);
}

void sprof_ranking_deinit(struct sprof_ranking *ranking) {
  free(ranking->functions.items);
  free(ranking->calls.items);
  free(ranking->variables.items);
  free(ranking->notes.items);
  sprof_profile_destroy(ranking->flat);
}
