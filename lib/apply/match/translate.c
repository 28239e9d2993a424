// Restates a tree of instances in the terms of this build.
#include <stdlib.h>

#include "flow/infer.h"
#include "matcher.h"

// A place in the profile, as it is in this build.
struct site {
  struct sprof_key key;
  const char *callee; // of the local call; "" if it is indirect or in another unit's function
  bool exists;
  uint32_t block; // of the local call
};

// `mapping` is NULL in a function of another unit, whose keys stay.
static struct site site_of(struct sprof_matcher *matcher, const struct sprof_mapping *mapping,
                           struct sprof_key key, const struct sprof_symbol *callee) {
  if (!mapping)
    return (struct site){key, "", true, 0};
  uint32_t call = mapping->old->shape ? sprof_blockwise_call(mapping, key)
                                      : sprof_linewise_call(mapping, &matcher->names, key, callee);
  if (call == SPROF_NOWHERE)
    return (struct site){0};
  // An unchanged body at its old place has its sites right already.
  if (mapping->old != mapping->local)
    call = mapping->first_alike[call];
  const struct sprof_shape_call *local = &mapping->local->shape->calls.items[call];
  return (struct site){local->key, local->callee, true, local->block};
}

// The local function that `old` is, at this site, or NULL.
static struct sprof_local *resolve(struct sprof_matcher *matcher, struct site site,
                                   const struct sprof_symbol *old) {
  if (*site.callee && sprof_names_agree(&matcher->names, old, site.callee))
    return sprof_matcher_named(matcher, site.callee);
  struct sprof_local *local = sprof_matcher_claimant(matcher, old);
  if (local || old->name_is_md5)
    return local;
  local = sprof_matcher_named(matcher, old->name);
  bool is_private = local && (*old->owner || *local->match.local->owner);
  return is_private && sprof_homes_compare(matcher, old, local->match.local) == SPROF_HOME_OTHER
             ? NULL
             : local;
}

// Whether a direct call that has changed now goes to some other function than it did.
static bool is_redirected(struct sprof_matcher *matcher, const struct sprof_mapping *mapping,
                          struct site site, const struct sprof_symbol *old,
                          const struct sprof_local *local) {
  if (!mapping || !*site.callee || (mapping->is_unchanged && mapping->old->shape))
    return false;
  return local ? local != sprof_matcher_named(matcher, site.callee)
               : !sprof_names_agree(&matcher->names, old, site.callee);
}

static void add_target(struct sprof_matcher *matcher, const struct sprof_mapping *mapping,
                       struct site site, const struct sprof_symbol *callee, uint64_t count,
                       struct sprof_instance *into) {
  struct sprof_pool *pool = sprof_store_pool(matcher->store);
  const struct sprof_local *local = resolve(matcher, site, callee);
  if (!count || is_redirected(matcher, mapping, site, callee, local))
    return;
  struct sprof_symbol target = local ? *local->match.local : *callee;
  if (!local && *site.callee && sprof_names_agree(&matcher->names, callee, site.callee)) {
    target.name = site.callee;
    target.name_is_md5 = false;
  }
  sprof_record_add_target(sprof_instance_record(into, site.key), sprof_pool_target(pool, &target),
                          count);
}

static void translate(struct sprof_matcher *matcher, const struct sprof_mapping *mapping,
                      struct sprof_instance *from, struct sprof_instance *into);

// An instance may be of a body that its function did not take: the copy of a static function in
// the unit whose copy of the caller was linked, or another version.
static const struct sprof_mapping *usable_mapping(struct sprof_matcher *matcher,
                                                  const struct sprof_symbol *old,
                                                  const struct sprof_local *local) {
  const struct sprof_mapping *mapping = sprof_matcher_mapping(matcher, old, local->match.local);
  bool is_usable = sprof_matcher_claimant(matcher, old) == local ||
                   mapping->similarity >= SPROF_SIMILAR_NAMESAKE;
  return is_usable ? mapping : NULL;
}

static void translate_child(struct sprof_matcher *matcher, const struct sprof_mapping *mapping,
                            struct sprof_instance *child, struct sprof_instance *into,
                            struct sprof_instance *calls) {
  const struct sprof_symbol *old = child->symbol;
  struct site site = site_of(matcher, mapping, child->site, old);
  if (!site.exists)
    return;
  const struct sprof_local *local = resolve(matcher, site, old);
  if (is_redirected(matcher, mapping, site, old, local))
    return;
  SPROF_CLEANUP(sprof_mapping_deinit) struct sprof_mapping own = {.old = old};
  const struct sprof_mapping *inner = NULL;
  if (local && sprof_is_anonymous(old)) {
    own.local = local->match.local;
    sprof_linewise_map(&own, &matcher->names, child, SPROF_SOURCE_IMPORTED);
    inner = own.similarity >= SPROF_SIMILAR_AT_HOME ? &own : NULL;
  } else if (local) {
    inner = usable_mapping(matcher, old, local);
  }
  if (inner)
    translate(matcher, inner, child, sprof_instance_child(into, site.key, inner->local));
  else if (!local && old->shape)
    translate(matcher, NULL, child, sprof_instance_child(into, site.key, old));
  else
    add_target(matcher, mapping, site, old, sprof_instance_entries(child), calls);
}

// Returns what sprof_conditions_apply does, or NULL if no count was changed.
static struct sprof_ratio *add_blocks(struct sprof_matcher *matcher,
                                      const struct sprof_mapping *mapping,
                                      struct sprof_instance *from, struct sprof_instance *into) {
  struct sprof_instance *blocks = sprof_instance_create(into->symbol);
  if (!mapping)
    sprof_blockwise_place(&(struct sprof_mapping){.old = from->symbol, .local = from->symbol}, from,
                          blocks);
  else if (from->symbol->shape)
    sprof_blockwise_place(mapping, from, blocks);
  else
    sprof_linewise_place(mapping, &matcher->names, from, blocks);
  if (mapping)
    sprof_instance_complete(blocks);
  struct sprof_ratio *changes =
      mapping && mapping->is_open ? sprof_conditions_apply(mapping, blocks) : NULL;
  blocks->flags = from->flags | (mapping && mapping->has_gaps ? SPROF_HAS_GAPS : 0);
  blocks->llvm_attributes = from->llvm_attributes;
  sprof_instance_add(into, blocks, SPROF_ONE, NULL);
  sprof_instance_destroy(blocks);
  return changes;
}

// Calls, and what was inlined for them, run as often as their blocks now do.
static void scale_calls(struct sprof_matcher *matcher, const struct sprof_mapping *mapping,
                        const struct sprof_ratio *changes, struct sprof_instance *from) {
  sprof_foreach (record, &from->records) {
    sprof_foreach (target, &record->targets)
      target->count = sprof_scale(
          target->count, changes[site_of(matcher, mapping, record->key, target->callee).block]);
    if (from->symbol->shape)
      sprof_foreach (note, &record->notes)
        note->count =
            sprof_scale(note->count, changes[site_of(matcher, mapping, record->key, NULL).block]);
  }
  sprof_foreach (child, &from->children) {
    struct sprof_instance *scaled = sprof_instance_create((*child)->symbol);
    scaled->site = (*child)->site;
    sprof_instance_add(scaled, *child,
                       changes[site_of(matcher, mapping, scaled->site, scaled->symbol).block],
                       NULL);
    sprof_instance_destroy(*child);
    *child = scaled;
  }
}

// Adds `from`, which is used up, to `into`.
static void translate(struct sprof_matcher *matcher, const struct sprof_mapping *mapping,
                      struct sprof_instance *from, struct sprof_instance *into) {
  SPROF_AUTO struct sprof_ratio *changes = add_blocks(matcher, mapping, from, into);
  if (changes)
    scale_calls(matcher, mapping, changes, from);
  // Apart at first, since each record would move those of all later blocks.
  struct sprof_instance *calls = sprof_instance_create(into->symbol);
  sprof_foreach (record, &from->records) {
    sprof_foreach (target, &record->targets) {
      struct site site = site_of(matcher, mapping, record->key, target->callee);
      if (site.exists)
        add_target(matcher, mapping, site, target->callee, target->count, calls);
    }
    if (!record->notes.count || (mapping && !mapping->old->shape))
      continue;
    struct site site = site_of(matcher, mapping, record->key, NULL);
    if (site.exists)
      sprof_foreach (note, &record->notes)
        sprof_record_add_note(sprof_instance_record(calls, site.key), *note);
  }
  sprof_foreach (child, &from->children)
    translate_child(matcher, mapping, *child, into, calls);
  sprof_instance_add(into, calls, SPROF_ONE, NULL);
  sprof_instance_destroy(calls);
}

struct sprof_instance *sprof_matcher_sum(struct sprof_matcher *matcher,
                                         const struct sprof_symbol *local,
                                         enum sprof_instances which) {
  struct sprof_local **found = sprof_table_find(matcher->by_symbol, &local, sizeof(void *));
  if (!found)
    return NULL;
  struct sprof_instance *sum = NULL;
  sprof_foreach (claim, &(*found)->claims) {
    struct sprof_instance *part = sprof_store_sum(matcher->store, claim->body, which);
    if (!part)
      continue;
    sum = sum ? sum : sprof_instance_create(local);
    translate(matcher, claim->mapping, part, sum);
    sprof_instance_destroy(part);
  }
  if (sum)
    sprof_instance_sum(sum);
  return sum;
}
