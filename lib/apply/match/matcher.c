#include "matcher.h"

#include <stdlib.h>

SPROF_PARAMETER(
    sprof_similar_in_source, "match.similar-in-source", 0.25, 0, 1,
    "The least similarity of a body that has the name, in a file where other names fit too");
SPROF_PARAMETER(
    sprof_similar_by_name, "match.similar-by-name", 0.55, 0, 1,
    "The least similarity of a body that has the name, or was called from the same place");
SPROF_PARAMETER(sprof_similar_by_shape, "match.similar-by-shape", 0.7, 0, 1,
                "The least similarity of a body for which nothing else speaks");

static struct sprof_local *local_at(const struct sprof_table *table, const void *key, size_t size) {
  struct sprof_local **slot = sprof_table_find(table, key, size);
  return slot ? *slot : NULL;
}

// The first one stays.
static void index_local(struct sprof_table *table, const void *key, size_t size,
                        struct sprof_local *local) {
  struct sprof_local **slot = sprof_table_get(table, key, size, NULL);
  *slot = *slot ? *slot : local;
}

struct sprof_local *sprof_matcher_named(struct sprof_matcher *matcher, const char *name) {
  struct sprof_local *local = local_at(matcher->by_name, name, strlen(name));
  if (local)
    return local;
  uint64_t key = sprof_names_key(&matcher->names, name).key;
  return local_at(matcher->by_key, &key, sizeof key);
}

struct sprof_local *sprof_matcher_local_of(const struct sprof_matcher *matcher,
                                           const struct sprof_symbol *old) {
  return local_at(matcher->by_body, &old, sizeof(void *));
}

uint32_t sprof_matcher_body(struct sprof_matcher *matcher, const struct sprof_symbol *old) {
  SPROF_AUTO struct sprof_bodies bodies = {0};
  sprof_store_find_id(matcher->store, old->id, &bodies);
  sprof_foreach (body, &bodies)
    if (sprof_store_symbol(matcher->store, *body) == old)
      return *body;
  return SPROF_NOWHERE;
}

// Lines are aligned by the sum of the body's instances, since each shows only some of them.
static void pair_lines(struct sprof_matcher *matcher, struct sprof_pairing *pairing) {
  uint32_t body = sprof_matcher_body(matcher, pairing->old);
  bool exists = body != SPROF_NOWHERE;
  struct sprof_instance *sum =
      exists ? sprof_store_sum(matcher->store, body, SPROF_ALL_INSTANCES) : NULL;
  uint32_t sources = exists ? sprof_store_facts(matcher->store, body).sources : 0;
  sum = sum ? sum : sprof_instance_create(pairing->old);
  sprof_linewise_pair(pairing, &matcher->names, sum, sources);
  sprof_instance_destroy(sum);
}

static const struct sprof_table *names_in_use(struct sprof_matcher *matcher) {
  if (matcher->names_in_use)
    return matcher->names_in_use;
  struct sprof_table *names = matcher->names_in_use = sprof_table_create(0);
  sprof_foreach (local, &matcher->locals) {
    const struct sprof_symbol *symbol = local->match.local;
    sprof_table_get(names, symbol->name, strlen(symbol->name), NULL);
    sprof_foreach (call, &symbol->shape->calls)
      sprof_table_get(names, call->callee, strlen(call->callee), NULL);
  }
  return names;
}

const struct sprof_pairing *sprof_matcher_pairing(struct sprof_matcher *matcher,
                                                  const struct sprof_symbol *old,
                                                  const struct sprof_symbol *local) {
  const struct sprof_symbol *pair[] = {old, local};
  bool added;
  struct sprof_pairing *pairing = sprof_table_get(matcher->pairings, pair, sizeof pair, &added);
  if (!added)
    return pairing;
  *pairing = (struct sprof_pairing){.old = old, .local = local};
  if (old->shape)
    sprof_blockwise_pair(pairing, &matcher->names, names_in_use(matcher));
  else
    pair_lines(matcher, pairing);
  return pairing;
}

static uint32_t millionths(uint64_t part, uint64_t whole) {
  return whole ? (uint32_t)sprof_scale(SPROF_MILLION, (struct sprof_ratio){part, whole})
               : SPROF_MILLION;
}

static struct sprof_placed placed_by(struct sprof_matcher *matcher, uint32_t body,
                                     const struct sprof_pairing *pairing) {
  struct sprof_instance *sum =
      pairing->is_unchanged ? NULL : sprof_store_sum(matcher->store, body, SPROF_ALL_INSTANCES);
  if (!sum)
    return (struct sprof_placed){0};
  struct sprof_placed placed = pairing->old->shape ? sprof_blockwise_placed(pairing, sum)
                                                   : sprof_linewise_placed(pairing, sum);
  sprof_instance_destroy(sum);
  return placed;
}

static void add_facts(struct sprof_match *match, struct sprof_body_facts facts,
                      const struct sprof_pairing *pairing, bool is_first) {
  struct sprof_body_facts *sum = &match->facts;
  sum->samples = sprof_add(sum->samples, facts.samples);
  sum->sources |= facts.sources;
  sum->grain = facts.grain > sum->grain ? facts.grain : sum->grain;
  sum->first_run = sprof_earlier_run(sum->first_run, facts.first_run);
  if (is_first || (facts.samples && facts.samples == sum->samples)) {
    match->confidence = pairing->confidence;
    match->is_equivalent = pairing->is_equivalent;
  } else if (facts.samples) {
    match->confidence +=
        (pairing->confidence - match->confidence) * (double)facts.samples / (double)sum->samples;
    match->is_equivalent &= pairing->is_equivalent;
  }
}

static void count_loss(struct sprof_matcher *matcher, uint64_t samples, uint32_t placed) {
  uint64_t lost = samples - sprof_scale(samples, (struct sprof_ratio){placed, SPROF_MILLION});
  matcher->loss.samples = sprof_add(matcher->loss.samples, samples);
  matcher->loss.lost = sprof_add(matcher->loss.lost, lost);
}

void sprof_matcher_assign(struct sprof_matcher *matcher, struct sprof_local *local, uint32_t body,
                          const struct sprof_pairing *pairing, enum sprof_match_status status) {
  struct sprof_body_facts facts = sprof_store_facts(matcher->store, body);
  struct sprof_outcome outcome = {.body = pairing->old->id, .status = status};
  if (status != SPROF_TOO_DIFFERENT) {
    struct sprof_placed placed = placed_by(matcher, body, pairing);
    outcome.samples_placed = millionths(placed.samples, placed.of_samples);
    outcome.records_placed = millionths(placed.records, placed.of_records);
    add_facts(&local->match, facts, pairing, !local->bodies.count);
    sprof_push(&local->bodies, {body, pairing});
    const struct sprof_symbol *target =
        sprof_pool_target(sprof_store_pool(matcher->store), pairing->old);
    index_local(matcher->by_body, &pairing->old, sizeof(void *), local);
    index_local(matcher->by_body, &target, sizeof(void *), local);
    matcher->is_mentioned |= sprof_is_in_own_source(matcher, local->match.local);
  }
  sprof_push(&local->match.outcomes, outcome);
  bool is_first;
  sprof_table_get(matcher->considered, &body, sizeof body, &is_first);
  if (is_first)
    count_loss(matcher, facts.samples, outcome.samples_placed);
}

bool sprof_matcher_has_considered(const struct sprof_matcher *matcher, uint32_t body) {
  return sprof_table_find(matcher->considered, &body, sizeof body);
}

static void match_orphans(struct sprof_matcher *matcher) {
  SPROF_AUTO struct sprof_bodies orphans = {0};
  sprof_foreach (body, &matcher->file) {
    if (sprof_matcher_has_considered(matcher, *body))
      continue;
    struct sprof_symbol old = sprof_store_identity(matcher->store, *body);
    if (sprof_was_in_main_file(matcher, &old))
      sprof_push(&orphans, *body);
  }
  sprof_find_by_shape(matcher, &orphans);
  sprof_foreach (body, &orphans)
    if (!sprof_matcher_has_considered(matcher, *body))
      count_loss(matcher, sprof_store_facts(matcher->store, *body).samples, 0);
}

// A function that does little but compare, and now compares otherwise, turns its callers' branches.
static void follow_new_conditions(struct sprof_matcher *matcher) {
  struct sprof_table *predicates = sprof_table_create(0);
  sprof_foreach (local, &matcher->locals) {
    const struct sprof_symbol *symbol = local->match.local;
    sprof_foreach (matched, &local->bodies) {
      matcher->has_new_conditions |= matched->pairing->has_new_conditions;
      if (matched->pairing->has_new_conditions &&
          symbol->shape->blocks.count <= SPROF_MOST_PREDICATE_BLOCKS)
        sprof_table_get(predicates, symbol->name, strlen(symbol->name), NULL);
    }
  }
  for (size_t i = 0; sprof_table_count(predicates) && i < sprof_table_count(matcher->pairings); i++)
    sprof_conditions_open_calls(sprof_table_value(matcher->pairings, i), &matcher->names,
                                predicates);
  sprof_table_destroy(predicates);
}

struct sprof_matcher *sprof_matcher_create(struct sprof_store *store, struct sprof_remap *remap,
                                           struct sprof_unit unit, bool is_module,
                                           const struct sprof_symbol *const *locals, size_t count) {
  struct sprof_pool *pool = sprof_store_pool(store);
  const char *owner = unit.owner ? unit.owner : "";
  struct sprof_matcher *matcher = SPROF_NEW(struct sprof_matcher, 1);
  *matcher = (struct sprof_matcher){
      .store = store,
      .unit = {sprof_pool_string(pool, unit.path, strlen(unit.path)),
               sprof_pool_string(pool, owner, strlen(owner))},
      .is_module = is_module,
      .locals = {SPROF_NEW(struct sprof_local, count), count, count},
      .by_name = sprof_table_create(sizeof(void *)),
      .by_key = sprof_table_create(sizeof(void *)),
      .by_symbol = sprof_table_create(sizeof(void *)),
      .by_body = sprof_table_create(sizeof(void *)),
      .considered = sprof_table_create(0),
      .present_paths = sprof_table_create(sizeof(void *)),
      .pairings = sprof_table_create(sizeof(struct sprof_pairing)),
  };
  sprof_names_init(&matcher->names, remap);
  for (size_t i = 0; i < count; i++) {
    struct sprof_local *local = &matcher->locals.items[i];
    local->match.local = locals[i];
    uint64_t key = sprof_names_key(&matcher->names, locals[i]->name).key;
    index_local(matcher->by_name, locals[i]->name, strlen(locals[i]->name), local);
    index_local(matcher->by_key, &key, sizeof key, local);
    index_local(matcher->by_symbol, &locals[i], sizeof(void *), local);
  }
  sprof_provenance_find_unit(matcher);
  sprof_find_by_name(matcher);
  match_orphans(matcher);
  follow_new_conditions(matcher);
  return matcher;
}

void sprof_matcher_destroy(struct sprof_matcher *matcher) {
  if (!matcher)
    return;
  sprof_foreach (local, &matcher->locals) {
    free(local->match.outcomes.items);
    free(local->bodies.items);
  }
  for (size_t i = 0; i < sprof_table_count(matcher->pairings); i++)
    sprof_pairing_deinit(sprof_table_value(matcher->pairings, i));
  for (size_t i = 0; matcher->remapped && i < sprof_table_count(matcher->remapped); i++)
    free(((struct sprof_bodies *)sprof_table_value(matcher->remapped, i))->items);
  sprof_table_destroy(matcher->by_name);
  sprof_table_destroy(matcher->by_key);
  sprof_table_destroy(matcher->by_symbol);
  sprof_table_destroy(matcher->by_body);
  sprof_table_destroy(matcher->considered);
  sprof_table_destroy(matcher->pairings);
  sprof_table_destroy(matcher->present_paths);
  sprof_table_destroy(matcher->names_in_use);
  sprof_table_destroy(matcher->remapped);
  sprof_names_deinit(&matcher->names);
  free(matcher->file.items);
  free(matcher->locals.items);
  free(matcher);
}

const struct sprof_match *sprof_matcher_match(const struct sprof_matcher *matcher,
                                              const struct sprof_symbol *local) {
  const struct sprof_local *found = local_at(matcher->by_symbol, &local, sizeof(void *));
  return found ? &found->match : NULL;
}

bool sprof_matcher_has_new_conditions(const struct sprof_matcher *matcher) {
  return matcher->has_new_conditions;
}

struct sprof_loss sprof_matcher_loss(const struct sprof_matcher *matcher) {
  return matcher->is_mentioned ? matcher->loss : (struct sprof_loss){0};
}
