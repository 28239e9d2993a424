// Finds the bodies of functions that were renamed, have another signature, or moved to this file.
// Only what has no counts by name takes part, and only in a unit that shows signs of change.
#include <libiberty/libiberty.h>
#include <stdlib.h>

#include "matcher.h"
#include "support/file.h"

enum {
  // Smaller functions are alike by chance.
  LEAST_ORPHAN_BLOCKS = 4,
  LEAST_STRANGER_BLOCKS = 8,
  // A block that more functions have says nothing about any of them.
  MOST_HOLDERS = 16,
  // How many of the likeliest functions are compared with an orphan in full.
  SHORTLIST = 4,
};

// By how much the best match must beat the next.
#define CLEAR_LEAD 0.1

static bool is_unmatched(const struct sprof_local *local) {
  return local && !local->bodies.count;
}

// The body's symbol, if it has a shape and samples, and no function has taken or refused it.
static const struct sprof_symbol *free_body(struct sprof_matcher *matcher, uint32_t body) {
  if (sprof_matcher_has_considered(matcher, body) ||
      !sprof_store_facts(matcher->store, body).samples)
    return NULL;
  const struct sprof_symbol *old = sprof_store_symbol(matcher->store, body);
  return old && old->shape ? old : NULL;
}

static void take(struct sprof_matcher *matcher, struct sprof_local *local, uint32_t body,
                 const struct sprof_pairing *pairing) {
  sprof_matcher_assign(matcher, local, body, pairing, SPROF_RENAMED);
}

// `caller` used to call `name` where it now calls `callee`. A static function is its caller's own
// only if they stood in one unit.
static void follow_call(struct sprof_matcher *matcher, const struct sprof_symbol *caller,
                        const char *name, struct sprof_local *callee) {
  const struct sprof_local *namesake = sprof_matcher_named(matcher, name);
  if (namesake && namesake != callee)
    return;
  SPROF_AUTO struct sprof_bodies bodies = {0};
  sprof_find_bodies(matcher, name, &bodies);
  sprof_foreach (body, &bodies) {
    struct sprof_symbol identity = sprof_store_identity(matcher->store, *body);
    const struct sprof_symbol *local = callee->match.local;
    bool came_along = *caller->owner ? !strcmp(identity.owner, caller->owner)
                                     : !strcmp(identity.path, caller->path);
    if (*identity.owner && !came_along &&
        sprof_provenance_of(matcher, &identity, local) == SPROF_PROVENANCE_OTHER)
      continue;
    const struct sprof_symbol *old = free_body(matcher, *body);
    const struct sprof_pairing *pairing = old ? sprof_matcher_pairing(matcher, old, local) : NULL;
    if (pairing && pairing->similarity >= SPROF_SIMILAR_NAMESAKE)
      take(matcher, callee, *body, pairing);
  }
}

static bool has_moved(struct sprof_matcher *matcher, const struct sprof_pairing *pairing) {
  return sprof_is_in_main_file(matcher, pairing->local) &&
         !sprof_path_common_tail(pairing->old->path, pairing->local->path);
}

typedef SPROF_VECTOR(struct sprof_local *) local_list;

// Without a shape, only what was inlined shows which body a call had. DWARF gives the inlined
// static functions of C++ no linkage name, so this is how they are found.
static void follow_instances(struct sprof_matcher *matcher,
                             const struct sprof_matched_body *matched, local_list *found) {
  struct sprof_instance *sum = sprof_store_sum(matcher->store, matched->body, SPROF_ALL_INSTANCES);
  for (size_t i = 0; sum && i < sum->children.count; i++) {
    const struct sprof_symbol *old = sum->children.items[i]->symbol;
    uint32_t call =
        sprof_linewise_call(matched->pairing, &matcher->names, sum->children.items[i]->site, old);
    const char *name =
        call == SPROF_NOWHERE ? "" : matched->pairing->local->shape->calls.items[call].callee;
    struct sprof_local *callee = sprof_matcher_named(matcher, name);
    uint32_t body =
        callee && !sprof_is_anonymous(old) ? sprof_matcher_body(matcher, old) : SPROF_NOWHERE;
    if (body == SPROF_NOWHERE || sprof_matcher_has_considered(matcher, body))
      continue;
    const struct sprof_pairing *pairing = sprof_matcher_pairing(matcher, old, callee->match.local);
    bool agrees = sprof_names_agree(&matcher->names, old, name);
    if (agrees ? pairing->similarity < SPROF_SIMILAR_AT_HOME
               : pairing->similarity < SPROF_SIMILAR_STRANGER || !is_unmatched(callee))
      continue;
    sprof_matcher_assign(matcher, callee, body, pairing,
                         !agrees                 ? SPROF_RENAMED
                         : pairing->is_unchanged ? SPROF_MATCHED
                                                 : SPROF_RECOVERED);
    sprof_push(found, callee);
  }
  sprof_instance_destroy(sum);
}

static void follow_calls(struct sprof_matcher *matcher, const struct sprof_pairing *pairing,
                         local_list *found) {
  bool moved = has_moved(matcher, pairing);
  if (pairing->is_unchanged && !moved)
    return;
  for (uint32_t i = 0; i < pairing->old->shape->calls.count; i++) {
    uint32_t call = pairing->new_calls ? pairing->new_calls[i] : i;
    if (call >= pairing->local->shape->calls.count)
      continue;
    const char *was = pairing->old->shape->calls.items[i].callee;
    const char *is = pairing->local->shape->calls.items[call].callee;
    if (!*was || !*is || (!moved && !strcmp(was, is)))
      continue;
    struct sprof_local *callee = sprof_matcher_named(matcher, is);
    if (!is_unmatched(callee))
      continue;
    follow_call(matcher, pairing->old, was, callee);
    if (!is_unmatched(callee))
      sprof_push(found, callee);
  }
}

// Callers first: each function that is found shows the way to its callees.
static void find_by_callers(struct sprof_matcher *matcher) {
  SPROF_AUTO local_list callers = {0};
  for (size_t i = 0; i < matcher->count; i++)
    if (matcher->locals[i].bodies.count)
      sprof_push(&callers, &matcher->locals[i]);
  for (size_t i = 0; i < callers.count; i++) {
    const struct sprof_local *caller = callers.items[i];
    // A recursive function may gain bodies meanwhile.
    for (size_t n = 0; n < caller->bodies.count; n++) {
      struct sprof_matched_body matched = caller->bodies.items[n];
      if (matched.pairing->old->shape)
        follow_calls(matcher, matched.pairing, &callers);
      else
        follow_instances(matcher, &matched, &callers);
    }
  }
}

// Something that a function has, by which it can be looked up.
struct trait {
  uint64_t hash;
  uint32_t weight;
};

typedef SPROF_VECTOR(struct trait) trait_list;

static int by_hash(const void *left, const void *right) {
  return SPROF_ORDER(((const struct trait *)left)->hash, ((const struct trait *)right)->hash);
}

static uint64_t text_hash(const char *text, uint64_t seed) {
  return sprof_hash(text, strlen(text), seed);
}

static void list_traits(struct sprof_matcher *matcher, const struct sprof_symbol *symbol,
                        trait_list *ret) {
  ret->count = 0;
  uint64_t whole = 0;
  sprof_foreach (block, &symbol->shape->blocks) {
    sprof_push(ret, {block->exact_hash, 1});
    whole = sprof_hash(&block->exact_hash, sizeof block->exact_hash, whole);
  }
  sprof_foreach (call, &symbol->shape->calls)
    sprof_push(ret, {text_hash(call->callee, 0), 1});
  uint32_t heavy = (uint32_t)ret->count;
  sprof_push(ret, {whole, heavy});
  sprof_push(ret, {text_hash(sprof_names_plain(&matcher->names, symbol->name), 1), heavy});
  sprof_sort_unique(ret, by_hash);
}

struct holders {
  uint32_t count, locals[MOST_HOLDERS];
};

static struct sprof_table *index_traits(struct sprof_matcher *matcher) {
  struct sprof_table *index = sprof_table_create(sizeof(struct holders));
  SPROF_AUTO trait_list traits = {0};
  for (uint32_t i = 0; i < matcher->count; i++) {
    const struct sprof_local *local = &matcher->locals[i];
    if (!is_unmatched(local) || !sprof_is_in_main_file(matcher, local->match.local))
      continue;
    list_traits(matcher, local->match.local, &traits);
    sprof_foreach (trait, &traits) {
      struct holders *holders = sprof_table_get(index, &trait->hash, sizeof trait->hash, NULL);
      if (holders->count < MOST_HOLDERS)
        holders->locals[holders->count] = i;
      holders->count++;
    }
  }
  return index;
}

struct vote {
  uint32_t local, weight;
};

typedef SPROF_VECTOR(struct vote) vote_list;

static int by_local(const void *left, const void *right) {
  return SPROF_ORDER(((const struct vote *)left)->local, ((const struct vote *)right)->local);
}

static int by_weight(const void *left, const void *right) {
  const struct vote *a = left, *b = right;
  return a->weight != b->weight ? SPROF_ORDER(b->weight, a->weight) : by_local(a, b);
}

// The functions that share the most traits with `old`, the likeliest first.
static void shortlist(struct sprof_matcher *matcher, const struct sprof_table *index,
                      const struct sprof_symbol *old, vote_list *ret) {
  SPROF_AUTO trait_list traits = {0};
  list_traits(matcher, old, &traits);
  sprof_foreach (trait, &traits) {
    const struct holders *holders = sprof_table_find(index, &trait->hash, sizeof trait->hash);
    for (uint32_t i = 0; holders && holders->count <= MOST_HOLDERS && i < holders->count; i++)
      sprof_push(ret, {holders->locals[i], trait->weight});
  }
  sprof_sort(ret, by_local);
  size_t kept = 0;
  sprof_foreach (vote, ret) {
    if (kept && ret->items[kept - 1].local == vote->local)
      ret->items[kept - 1].weight += vote->weight;
    else
      ret->items[kept++] = *vote;
  }
  ret->count = kept;
  sprof_sort(ret, by_weight);
  ret->count = kept < SHORTLIST ? kept : SHORTLIST;
}

struct proposal {
  struct sprof_local *local;
  uint32_t body;
  const struct sprof_pairing *pairing;
  double merit; // 0 if the match is too weak
};

// A function that kept its plain name has only another signature or scope.
static double merit_of(struct sprof_matcher *matcher, const struct sprof_pairing *pairing) {
  if (!strcmp(sprof_names_plain(&matcher->names, pairing->old->name),
              sprof_names_plain(&matcher->names, pairing->local->name)))
    return pairing->similarity >= SPROF_SIMILAR_NAMESAKE ? 1 + pairing->similarity : 0;
  bool is_telling = pairing->old->shape->blocks.count >= LEAST_ORPHAN_BLOCKS;
  return is_telling && pairing->similarity >= SPROF_SIMILAR_STRANGER ? pairing->similarity : 0;
}

static struct proposal propose(struct sprof_matcher *matcher, const struct sprof_table *index,
                               uint32_t body, const struct sprof_symbol *old) {
  SPROF_AUTO vote_list votes = {0};
  shortlist(matcher, index, old, &votes);
  struct proposal best = {0};
  double second = 0;
  sprof_foreach (vote, &votes) {
    struct sprof_local *local = &matcher->locals[vote->local];
    const struct sprof_pairing *pairing = sprof_matcher_pairing(matcher, old, local->match.local);
    double merit = merit_of(matcher, pairing), lesser = merit > best.merit ? best.merit : merit;
    second = lesser > second ? lesser : second;
    if (merit > best.merit)
      best = (struct proposal){local, body, pairing, merit};
  }
  return best.merit >= second + CLEAR_LEAD ? best : (struct proposal){0};
}

static int by_local_then_merit(const void *left, const void *right) {
  const struct proposal *a = left, *b = right;
  if (a->local != b->local)
    return SPROF_ORDER(a->local, b->local);
  return a->merit != b->merit ? SPROF_ORDER(b->merit, a->merit) : SPROF_ORDER(a->body, b->body);
}

// The match must be clear from both sides. Several versions of one function are no rivals.
static void adopt_orphans(struct sprof_matcher *matcher, const struct sprof_bodies *orphans) {
  struct sprof_table *index = NULL;
  SPROF_AUTO SPROF_VECTOR(struct proposal) proposals = {0};
  sprof_foreach (body, orphans) {
    const struct sprof_symbol *old = free_body(matcher, *body);
    if (!old)
      continue;
    index = index ? index : index_traits(matcher);
    struct proposal proposal = propose(matcher, index, *body, old);
    if (proposal.local)
      sprof_push(&proposals, proposal);
  }
  sprof_table_destroy(index);
  sprof_sort(&proposals, by_local_then_merit);
  for (size_t start = 0, end = 0; start < proposals.count; start = end) {
    const struct proposal *best = &proposals.items[start];
    bool is_clear = true;
    for (; end < proposals.count && proposals.items[end].local == best->local; end++)
      is_clear &= proposals.items[end].merit + CLEAR_LEAD <= best->merit ||
                  !strcmp(proposals.items[end].pairing->old->name, best->pairing->old->name);
    if (is_clear)
      take(matcher, best->local, best->body, best->pairing);
  }
}

// A function may have come from any file, if it is large and the only one with its graph.
static void adopt_stranger(struct sprof_matcher *matcher, struct sprof_local *local) {
  const struct sprof_symbol *symbol = local->match.local;
  if (!is_unmatched(local) || symbol->shape->blocks.count < LEAST_STRANGER_BLOCKS ||
      !sprof_is_in_main_file(matcher, symbol))
    return;
  SPROF_AUTO struct sprof_bodies bodies = {0};
  sprof_store_find_graph(matcher->store, symbol->graph_hash, &bodies);
  const struct sprof_symbol *old = bodies.count == 1 ? free_body(matcher, bodies.items[0]) : NULL;
  if (old && !sprof_path_common_tail(old->path, symbol->path))
    take(matcher, local, bodies.items[0], sprof_matcher_pairing(matcher, old, symbol));
}

// Where some functions came from another file, more may have: perhaps the whole file was renamed.
static void adopt_from_donors(struct sprof_matcher *matcher) {
  struct sprof_table *donors = sprof_table_create(0);
  SPROF_AUTO struct sprof_bodies left_behind = {0}, bodies = {0};
  for (size_t i = 0; i < matcher->count; i++)
    sprof_foreach (matched, &matcher->locals[i].bodies) {
      const char *path = matched->pairing->old->path;
      bool is_new = false;
      if (*path && has_moved(matcher, matched->pairing))
        sprof_table_get(donors, path, strlen(path), &is_new);
      bodies.count = 0;
      if (is_new)
        sprof_store_find_file(matcher->store, lbasename(path), &bodies);
      sprof_foreach (body, &bodies)
        if (!strcmp(sprof_store_identity(matcher->store, *body).path, path))
          sprof_push(&left_behind, *body);
    }
  sprof_table_destroy(donors);
  adopt_orphans(matcher, &left_behind);
}

static bool has_changed(struct sprof_matcher *matcher) {
  for (size_t i = 0; i < matcher->count; i++)
    sprof_foreach (matched, &matcher->locals[i].bodies)
      if (matched->pairing->old->shape &&
          (!matched->pairing->is_unchanged || has_moved(matcher, matched->pairing)))
        return true;
  return false;
}

void sprof_find_by_shape(struct sprof_matcher *matcher, const struct sprof_bodies *orphans) {
  find_by_callers(matcher);
  size_t settled = sprof_table_count(matcher->considered);
  adopt_orphans(matcher, orphans);
  if (!matcher->former.path || has_changed(matcher))
    for (size_t i = 0; i < matcher->count; i++)
      adopt_stranger(matcher, &matcher->locals[i]);
  adopt_from_donors(matcher);
  if (sprof_table_count(matcher->considered) > settled)
    find_by_callers(matcher);
}
