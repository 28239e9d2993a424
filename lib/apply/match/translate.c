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

// `pairing` is NULL in a function of another unit, whose keys stay.
static struct site site_of(struct sprof_matcher *matcher, const struct sprof_pairing *pairing,
                           struct sprof_key key, const struct sprof_symbol *callee) {
  if (!pairing)
    return (struct site){key, "", true, 0};
  uint32_t call = pairing->old->shape ? sprof_blockwise_call(pairing, key)
                                      : sprof_linewise_call(pairing, &matcher->names, key, callee);
  if (call == SPROF_NOWHERE)
    return (struct site){0};
  // An unchanged body at its old place has its sites right already.
  if (pairing->old != pairing->local)
    call = pairing->first_alike[call];
  const struct sprof_shape_call *local = &pairing->local->shape->calls.items[call];
  return (struct site){local->key, local->callee, true, local->block};
}

// The local function that `old` is, at this site, or NULL.
static struct sprof_local *resolve(struct sprof_matcher *matcher, struct site site,
                                   const struct sprof_symbol *old) {
  if (*site.callee && sprof_names_agree(&matcher->names, old, site.callee))
    return sprof_matcher_named(matcher, site.callee);
  struct sprof_local *local = sprof_matcher_local_of(matcher, old);
  if (local || old->name_is_md5)
    return local;
  local = sprof_matcher_named(matcher, old->name);
  bool is_private = local && (*old->owner || *local->match.local->owner);
  return is_private &&
                 sprof_provenance_of(matcher, old, local->match.local) == SPROF_PROVENANCE_OTHER
             ? NULL
             : local;
}

// Whether a direct call that has changed now goes to some other function than it did.
static bool is_redirected(struct sprof_matcher *matcher, const struct sprof_pairing *pairing,
                          struct site site, const struct sprof_symbol *old,
                          const struct sprof_local *local) {
  if (!pairing || !*site.callee || (pairing->is_unchanged && pairing->old->shape))
    return false;
  return local ? local != sprof_matcher_named(matcher, site.callee)
               : !sprof_names_agree(&matcher->names, old, site.callee);
}

static void add_target(struct sprof_matcher *matcher, const struct sprof_pairing *pairing,
                       struct site site, const struct sprof_symbol *callee, uint64_t count,
                       struct sprof_instance *into) {
  struct sprof_pool *pool = sprof_store_pool(matcher->store);
  const struct sprof_local *local = resolve(matcher, site, callee);
  if (!count || is_redirected(matcher, pairing, site, callee, local))
    return;
  struct sprof_symbol target = local ? *local->match.local : *callee;
  if (!local && *site.callee && sprof_names_agree(&matcher->names, callee, site.callee)) {
    target.name = site.callee;
    target.name_is_md5 = false;
  }
  sprof_record_add_target(sprof_instance_record(into, site.key), sprof_pool_target(pool, &target),
                          count);
}

static void translate(struct sprof_matcher *matcher, const struct sprof_pairing *pairing,
                      struct sprof_instance *from, struct sprof_instance *into);

// An instance may be of a body that its function did not take: the copy of a static function in
// the unit whose copy of the caller was linked, or another version.
static const struct sprof_pairing *usable_pairing(struct sprof_matcher *matcher,
                                                  const struct sprof_symbol *old,
                                                  const struct sprof_local *local) {
  const struct sprof_pairing *pairing = sprof_matcher_pairing(matcher, old, local->match.local);
  bool is_usable =
      sprof_matcher_local_of(matcher, old) == local || pairing->similarity >= sprof_similar_by_name;
  return is_usable ? pairing : NULL;
}

static void translate_child(struct sprof_matcher *matcher, const struct sprof_pairing *pairing,
                            struct sprof_instance *child, struct sprof_instance *into,
                            struct sprof_instance *calls) {
  const struct sprof_symbol *old = child->symbol;
  struct site site = site_of(matcher, pairing, child->site, old);
  if (!site.exists)
    return;
  const struct sprof_local *local = resolve(matcher, site, old);
  if (is_redirected(matcher, pairing, site, old, local))
    return;
  SPROF_CLEANUP(sprof_pairing_deinit) struct sprof_pairing own = {.old = old};
  const struct sprof_pairing *inner = NULL;
  if (local && sprof_is_anonymous(old)) {
    own.local = local->match.local;
    sprof_linewise_pair(&own, &matcher->names, child, SPROF_SOURCE_IMPORTED);
    inner = own.similarity >= sprof_similar_in_source ? &own : NULL;
  } else if (local) {
    inner = usable_pairing(matcher, old, local);
  }
  if (inner)
    translate(matcher, inner, child, sprof_instance_child(into, site.key, inner->local));
  else if (!local && old->shape)
    translate(matcher, NULL, child, sprof_instance_child(into, site.key, old));
  else
    add_target(matcher, pairing, site, old, sprof_instance_entries(child), calls);
}

// Returns what sprof_conditions_apply does, or NULL if no count was changed.
static struct sprof_ratio *add_blocks(struct sprof_matcher *matcher,
                                      const struct sprof_pairing *pairing,
                                      struct sprof_instance *from, struct sprof_instance *into) {
  struct sprof_instance *blocks = sprof_instance_create(into->symbol);
  if (!pairing)
    sprof_blockwise_place(&(struct sprof_pairing){.old = from->symbol, .local = from->symbol}, from,
                          blocks);
  else if (from->symbol->shape)
    sprof_blockwise_place(pairing, from, blocks);
  else
    sprof_linewise_place(pairing, &matcher->names, from, blocks);
  if (pairing)
    sprof_instance_complete(blocks);
  struct sprof_ratio *changes =
      pairing && pairing->is_open ? sprof_conditions_apply(pairing, blocks) : NULL;
  blocks->flags = from->flags | (pairing && pairing->needs_guesses ? SPROF_EVEN_ODDS : 0);
  blocks->llvm_attributes = from->llvm_attributes;
  sprof_instance_add(into, blocks, SPROF_ONE, NULL);
  sprof_instance_destroy(blocks);
  return changes;
}

// Calls, and what was inlined for them, run as often as their blocks now do.
static void scale_calls(struct sprof_matcher *matcher, const struct sprof_pairing *pairing,
                        const struct sprof_ratio *changes, struct sprof_instance *from) {
  sprof_foreach (record, &from->records) {
    sprof_foreach (target, &record->targets)
      target->count = sprof_scale(
          target->count, changes[site_of(matcher, pairing, record->key, target->callee).block]);
    if (from->symbol->shape)
      sprof_foreach (note, &record->notes)
        note->count =
            sprof_scale(note->count, changes[site_of(matcher, pairing, record->key, NULL).block]);
  }
  sprof_foreach (child, &from->children) {
    struct sprof_instance *scaled = sprof_instance_create((*child)->symbol);
    scaled->site = (*child)->site;
    sprof_instance_add(scaled, *child,
                       changes[site_of(matcher, pairing, scaled->site, scaled->symbol).block],
                       NULL);
    sprof_instance_destroy(*child);
    *child = scaled;
  }
}

// Adds `from`, which is used up, to `into`.
static void translate(struct sprof_matcher *matcher, const struct sprof_pairing *pairing,
                      struct sprof_instance *from, struct sprof_instance *into) {
  SPROF_AUTO struct sprof_ratio *changes = add_blocks(matcher, pairing, from, into);
  if (changes)
    scale_calls(matcher, pairing, changes, from);
  // Apart at first, since each record would move those of all later blocks.
  struct sprof_instance *calls = sprof_instance_create(into->symbol);
  sprof_foreach (record, &from->records) {
    sprof_foreach (target, &record->targets) {
      struct site site = site_of(matcher, pairing, record->key, target->callee);
      if (site.exists)
        add_target(matcher, pairing, site, target->callee, target->count, calls);
    }
    if (!record->notes.count || (pairing && !pairing->old->shape))
      continue;
    struct site site = site_of(matcher, pairing, record->key, NULL);
    if (site.exists)
      sprof_foreach (note, &record->notes)
        sprof_record_add_note(sprof_instance_record(calls, site.key), *note);
  }
  if (pairing && pairing->old->shape)
    sprof_statements_place(pairing->origins, from, calls);
  sprof_foreach (child, &from->children)
    translate_child(matcher, pairing, *child, into, calls);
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
  sprof_foreach (matched, &(*found)->bodies) {
    struct sprof_instance *part = sprof_store_sum(matcher->store, matched->body, which);
    if (!part)
      continue;
    sum = sum ? sum : sprof_instance_create(local);
    translate(matcher, matched->pairing, part, sum);
    sprof_instance_destroy(part);
  }
  if (sum)
    sprof_instance_sum(sum);
  return sum;
}
