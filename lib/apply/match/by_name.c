// Finds each function's bodies by its name.
#include <libiberty/libiberty.h>
#include <stdlib.h>

#include "matcher.h"
#include "support/file.h"

static void find_spelling(struct sprof_matcher *matcher, const char *stem,
                          struct sprof_bodies *ret) {
  sprof_store_find_name(matcher->store, stem, ret);
  if (sprof_store_has_md5_names(matcher->store))
    sprof_store_find_name(matcher->store, sprof_names_md5(&matcher->names, stem), ret);
}

// A constructor or destructor has up to three names, and which one has the code varies.
static void find_variants(struct sprof_matcher *matcher, const char *stem,
                          struct sprof_bodies *ret) {
  for (const char *digit = stem; (digit = sprof_name_find_variant(digit));) {
    SPROF_AUTO char *variant = xstrdup(stem);
    for (const char *other = "124"; *other; other++) {
      variant[digit - stem] = *other;
      size_t before = ret->count;
      if (*other != *digit)
        find_spelling(matcher, variant, ret);
      if (ret->count > before && !sprof_names_equal(&matcher->names, stem, variant))
        ret->count = before;
    }
  }
}

// The one step that reads every name in the profile.
static void index_remapped(struct sprof_matcher *matcher) {
  matcher->remapped = sprof_table_create(sizeof(struct sprof_bodies));
  for (uint32_t body = 0; body < sprof_store_body_count(matcher->store); body++) {
    struct sprof_remap_key key =
        sprof_remap_key(matcher->names.remap, sprof_store_name(matcher->store, body));
    if (!key.is_remapped)
      continue;
    struct sprof_bodies *bodies =
        sprof_table_get(matcher->remapped, &key.key, sizeof key.key, NULL);
    sprof_push(bodies, body);
  }
}

static void find_remapped(struct sprof_matcher *matcher, const char *name,
                          struct sprof_bodies *ret) {
  struct sprof_remap_key key = sprof_names_key(&matcher->names, name);
  if (!key.is_remapped)
    return;
  if (!matcher->remapped)
    index_remapped(matcher);
  const struct sprof_bodies *bodies = sprof_table_find(matcher->remapped, &key.key, sizeof key.key);
  for (size_t i = 0; bodies && i < bodies->count; i++)
    sprof_push(ret, bodies->items[i]);
}

static int by_number(const void *left, const void *right) {
  return SPROF_ORDER(*(const uint32_t *)left, *(const uint32_t *)right);
}

void sprof_find_bodies(struct sprof_matcher *matcher, const char *name, struct sprof_bodies *ret) {
  size_t length = sprof_name_stem(name);
  SPROF_AUTO char *copy = name[length] ? xstrndup(name, length) : NULL;
  const char *stem = copy ? copy : name;
  find_spelling(matcher, stem, ret);
  if (sprof_name_is_mangled(stem))
    find_variants(matcher, stem, ret);
  if (matcher->names.remap)
    find_remapped(matcher, stem, ret);
  sprof_sort_unique(ret, by_number);
}

struct candidate {
  struct sprof_local *local;
  uint32_t body;
  const struct sprof_symbol *old;
  enum sprof_provenance provenance;
};

typedef SPROF_VECTOR(struct candidate) candidate_list;

// A body that is named exactly like another function here is that one's.
static bool is_anothers(struct sprof_matcher *matcher, const struct sprof_local *local,
                        const char *name) {
  struct sprof_local **namesake = sprof_table_find(matcher->by_name, name, strlen(name));
  return namesake && *namesake != local && strcmp(name, local->match.local->name) != 0;
}

// A unit that is new to the profile may take after others that include the same header.
static bool may_use_other_unit(struct sprof_matcher *matcher, const struct sprof_symbol *local,
                               uint32_t body, const struct sprof_symbol *identity) {
  if (matcher->former.path || sprof_is_in_main_file(matcher, local) ||
      !sprof_path_common_tail(identity->path, local->path))
    return false;
  const struct sprof_symbol *old = sprof_store_symbol(matcher->store, body);
  return old && sprof_symbol_same_code(old, local);
}

static void add_candidate(struct sprof_matcher *matcher, struct sprof_local *local, uint32_t body,
                          candidate_list *candidates) {
  const struct sprof_symbol *symbol = local->match.local;
  struct sprof_symbol identity = sprof_store_identity(matcher->store, body);
  if (is_anothers(matcher, local, identity.name))
    return;
  enum sprof_provenance provenance = sprof_provenance_of(matcher, &identity, symbol);
  bool is_private = *symbol->owner || *identity.owner;
  if (provenance == SPROF_PROVENANCE_OTHER && is_private &&
      !may_use_other_unit(matcher, symbol, body, &identity))
    return;
  const struct sprof_symbol *old = sprof_store_symbol(matcher->store, body);
  if (old)
    sprof_push(candidates, {local, body, old, provenance});
}

// Among the bodies of one name: those from the same place, and of them the unchanged ones. A
// function from a header is the same wherever the header was found.
static unsigned rank_of(const struct sprof_matcher *matcher, const struct candidate *candidate) {
  const struct sprof_symbol *local = candidate->local->match.local;
  bool is_equal = sprof_symbol_same_code(candidate->old, local);
  bool is_shared = is_equal && !sprof_is_in_own_source(matcher, local);
  return 2 * (is_shared ? SPROF_PROVENANCE_SAME : candidate->provenance) + is_equal;
}

static bool is_straight(const struct sprof_shape *shape) {
  for (size_t i = 1; i < shape->edges.count; i++)
    if (shape->edges.items[i].from == shape->edges.items[i - 1].from)
      return false;
  return true;
}

static enum sprof_match_status status_of(struct sprof_matcher *matcher,
                                         const struct candidate *candidate,
                                         const struct sprof_pairing *pairing,
                                         bool is_known_source) {
  const char *old = pairing->old->name, *name = pairing->local->name;
  // A name with a scope and types in it is not shared by chance.
  bool is_same_source = candidate->provenance != SPROF_PROVENANCE_OTHER &&
                        (is_known_source || !strncmp(name, "_ZN", 3));
  // Where nothing branches, there is one count, which depends on the callers alone.
  bool has_one_count = is_same_source && pairing->old->shape && is_straight(pairing->old->shape) &&
                       is_straight(pairing->local->shape);
  if (!has_one_count &&
      pairing->similarity < (is_same_source ? sprof_similar_in_source : sprof_similar_by_name))
    return SPROF_TOO_DIFFERENT;
  if (matcher->names.remap && !pairing->old->name_is_md5 && strcmp(old, name) != 0 &&
      sprof_names_equal(&matcher->names, old, name) && !sprof_remap_equates(NULL, old, name))
    return SPROF_RENAMED;
  return pairing->is_unchanged ? SPROF_MATCHED : SPROF_RECOVERED;
}

// Bodies with and without shapes come from different runs, and do not compete.
static void choose(struct sprof_matcher *matcher, const struct candidate *first,
                   const struct candidate *end, bool is_known_source) {
  unsigned best[2] = {0};
  for (const struct candidate *candidate = first; candidate < end; candidate++) {
    unsigned rank = rank_of(matcher, candidate), *slot = &best[!candidate->old->shape];
    *slot = rank > *slot ? rank : *slot;
  }
  for (const struct candidate *candidate = first; candidate < end; candidate++) {
    if (rank_of(matcher, candidate) < best[!candidate->old->shape]) {
      sprof_table_get(matcher->considered, &candidate->body, sizeof candidate->body, NULL);
      continue;
    }
    const struct sprof_pairing *pairing =
        sprof_matcher_pairing(matcher, candidate->old, candidate->local->match.local);
    sprof_matcher_assign(matcher, candidate->local, candidate->body, pairing,
                         status_of(matcher, candidate, pairing, is_known_source));
  }
}

// Whether more than one name fits in the unit's sources, so that this is no other program's main.c.
static bool is_known_source(const struct sprof_matcher *matcher, const candidate_list *candidates) {
  const struct sprof_local *first = NULL;
  sprof_foreach (candidate, candidates) {
    if (candidate->provenance == SPROF_PROVENANCE_OTHER ||
        !sprof_is_in_own_source(matcher, candidate->local->match.local))
      continue;
    if (first && first != candidate->local)
      return true;
    first = candidate->local;
  }
  return false;
}

void sprof_find_by_name(struct sprof_matcher *matcher) {
  SPROF_AUTO candidate_list candidates = {0};
  SPROF_AUTO struct sprof_bodies bodies = {0};
  sprof_foreach (local, &matcher->locals) {
    bodies.count = 0;
    sprof_find_bodies(matcher, local->match.local->name, &bodies);
    sprof_foreach (body, &bodies)
      add_candidate(matcher, local, *body, &candidates);
  }
  bool is_known = is_known_source(matcher, &candidates);
  for (size_t start = 0, end = 0; start < candidates.count; start = end) {
    while (end < candidates.count && candidates.items[end].local == candidates.items[start].local)
      end++;
    choose(matcher, candidates.items + start, candidates.items + end, is_known);
  }
}
