// Compilers and linkers fold identical functions into one, whose samples then stand for all. A
// function that was called but has no samples takes its share of those of an identical one, its
// survivor.
#include <stdlib.h>

#include "count.h"
#include "profile/statements.h"

// What the callers tell of one function, by name.
struct demand {
  uint64_t calls;
  bool has_samples;
  unsigned bodies; // of that name in the map
  uint64_t body;   // the id of the last
};

struct survey {
  struct sprof_table *demands;
  struct sprof_table *survivors; // by structure: the top-level instance that is entered most often
  struct sprof_catalog *catalog;
};

// As the graph hash, but blind to callees, which may be folded too.
static uint64_t structure_of(const struct sprof_shape *shape) {
  uint64_t hash = shape->calls.count;
  sprof_foreach (block, &shape->blocks)
    hash = sprof_hash(&block->exact_hash, sizeof block->exact_hash, hash);
  return sprof_hash(shape->edges.items, shape->edges.count * sizeof *shape->edges.items, hash);
}

static bool are_identical(const struct sprof_shape *a, const struct sprof_shape *b) {
  return a->blocks.count == b->blocks.count && a->calls.count == b->calls.count &&
         structure_of(a) == structure_of(b);
}

static struct demand *demand_for(const struct survey *survey, const char *name) {
  return sprof_table_get(survey->demands, name, strlen(name), NULL);
}

static void add_demand(const struct survey *survey, const char *name, uint64_t calls) {
  struct demand *demand = demand_for(survey, name);
  demand->calls = sprof_add(demand->calls, calls);
}

static void survey_instance(const struct survey *survey, const struct sprof_instance *instance) {
  demand_for(survey, instance->symbol->name)->has_samples = true;
  sprof_foreach (call, &instance->symbol->shape->calls) {
    const struct sprof_record *record = sprof_instance_find(instance, call->key);
    if (record)
      sprof_foreach (target, &record->targets)
        add_demand(survey, *call->callee ? call->callee : target->callee->name, target->count);
  }
  sprof_foreach (child, &instance->children)
    survey_instance(survey, *child);
}

static void copy_record(struct sprof_instance *into, struct sprof_key key,
                        const struct sprof_record *from) {
  if (!from)
    return;
  struct sprof_record *record = sprof_instance_record(into, key);
  record->count = from->count;
  record->doubt = from->doubt;
  sprof_map_add_share(record, from, SPROF_ONE);
}

// The blocks, lines and calls of identical functions correspond by index.
static void add_share(struct sprof_instance *into, const struct sprof_instance *survivor,
                      struct sprof_ratio share) {
  const struct sprof_shape *own = into->symbol->shape, *other = survivor->symbol->shape;
  struct sprof_instance *copy = sprof_instance_create(into->symbol);
  copy->head = survivor->head;
  for (uint32_t i = 0; i < own->blocks.count; i++)
    copy_record(copy, own->blocks.items[i].key, sprof_block_record(survivor, i));
  for (size_t i = 0; i < own->calls.count; i++) {
    struct sprof_key site = other->calls.items[i].key;
    copy_record(copy, own->calls.items[i].key, sprof_instance_find(survivor, site));
    sprof_foreach (child, &survivor->children)
      if (!sprof_key_compare((*child)->site, site))
        sprof_instance_add(sprof_instance_child(copy, own->calls.items[i].key, (*child)->symbol),
                           *child, SPROF_ONE, NULL);
  }
  sprof_statements_place(NULL, survivor, copy);
  sprof_instance_add(into, copy, share, NULL);
  sprof_instance_destroy(copy);
  sprof_instance_sum(into);
}

static void unfold(struct sprof_profile *profile, const struct sprof_symbol *symbol,
                   struct sprof_function *survivor, uint64_t calls) {
  uint64_t head = survivor->root->head;
  if (!are_identical(symbol->shape, survivor->root->symbol->shape) || !head)
    return;
  struct sprof_function *function = sprof_profile_function(profile, symbol);
  function->first_run = survivor->first_run;
  add_share(function->root, survivor->root, (struct sprof_ratio){calls, head});

  // The survivor keeps some, since it may have callers that were not seen.
  struct sprof_instance *rest = sprof_instance_create(survivor->root->symbol);
  sprof_instance_add(rest, survivor->root,
                     (struct sprof_ratio){head > calls ? head - calls : 1, head}, NULL);
  sprof_instance_destroy(survivor->root);
  survivor->root = rest;
  sprof_instance_sum(rest);
}

// The function that the source calls at an instance's site, if the instance is of an identical one.
static const struct sprof_symbol *folded_callee(const struct survey *survey,
                                                const struct sprof_shape *caller,
                                                const struct sprof_instance *instance) {
  sprof_foreach (call, &caller->calls) {
    if (sprof_key_compare(call->key, instance->site))
      continue;
    const struct demand *demand = demand_for(survey, call->callee);
    if (demand->bodies != 1 || !strcmp(call->callee, instance->symbol->name))
      return NULL;
    const struct sprof_symbol *callee = sprof_catalog_find(survey->catalog, demand->body);
    return callee && are_identical(callee->shape, instance->symbol->shape) ? callee : NULL;
  }
  return NULL;
}

// A call that was inlined after folding holds the survivor's code, and all of it is the callee's.
static void unfold_inlined(const struct survey *survey, struct sprof_instance *parent) {
  SPROF_AUTO SPROF_VECTOR(struct sprof_instance *) misnamed = {0};
  size_t kept = 0;
  sprof_foreach (child, &parent->children) {
    if (folded_callee(survey, parent->symbol->shape, *child))
      sprof_push(&misnamed, *child);
    else
      parent->children.items[kept++] = *child;
  }
  parent->children.count = kept;
  sprof_foreach (child, &misnamed) {
    const struct sprof_symbol *callee = folded_callee(survey, parent->symbol->shape, *child);
    add_share(sprof_instance_child(parent, (*child)->site, callee), *child, SPROF_ONE);
    sprof_instance_destroy(*child);
  }
  sprof_foreach (child, &parent->children)
    unfold_inlined(survey, *child);
}

void sprof_map_unfold(const struct sprof_blockmap *map, struct sprof_profile *profile) {
  struct survey survey = {sprof_table_create(sizeof(struct demand)),
                          sprof_table_create(sizeof(void *)), sprof_blockmap_catalog(map)};
  sprof_foreach (function, &profile->functions) {
    const struct sprof_instance *root = (*function)->root;
    if (!root->symbol->shape)
      continue;
    survey_instance(&survey, root);
    uint64_t structure = structure_of(root->symbol->shape);
    struct sprof_function **survivor =
        sprof_table_get(survey.survivors, &structure, sizeof structure, NULL);
    if (!*survivor || (*survivor)->root->head < root->head)
      *survivor = *function;
  }
  const struct sprof_table *bodies = sprof_blockmap_bodies(map);
  for (size_t i = 0; i < sprof_table_count(bodies); i++) {
    const struct sprof_stored_body *body = sprof_table_value(bodies, i);
    struct demand *demand = demand_for(&survey, body->name);
    demand->bodies++;
    demand->body = body->id;
    if (!demand->calls || demand->has_samples)
      continue;
    const struct sprof_symbol *symbol = sprof_catalog_find(survey.catalog, demand->body);
    uint64_t structure = symbol ? structure_of(symbol->shape) : 0;
    struct sprof_function **survivor =
        sprof_table_find(survey.survivors, &structure, sizeof structure);
    if (symbol && survivor) {
      unfold(profile, symbol, *survivor, demand->calls);
      demand->has_samples = true;
    }
  }
  sprof_foreach (function, &profile->functions)
    if ((*function)->root->symbol->shape)
      unfold_inlined(&survey, (*function)->root);
  sprof_table_destroy(survey.demands);
  sprof_table_destroy(survey.survivors);
}
