// Finds the bodies of functions that were renamed, have another signature, or moved to this file.
// Only what has no counts by name takes part, and only in a unit that shows signs of change.
#include <libiberty/libiberty.h>
#include <stdlib.h>

#include "matcher.h"
#include "support/file.h"
#include "support/search.h"

static SPROF_PARAMETER(least_orphan_blocks, "match.least-orphan-blocks", 4, 1, 1e9,
                       "The fewest blocks of a renamed function: less is alike by chance");
static SPROF_PARAMETER(least_moved_blocks, "match.least-moved-blocks", 8, 1, 1e9,
                       "The fewest blocks of a function that is sought in all files");
static SPROF_PARAMETER(common_feature, "match.common-feature", 16, 1, 10000,
                       "A block or callee that more functions have says nothing about any of them");
static SPROF_PARAMETER(shortlist_size, "match.shortlist", 4, 1, 10000,
                       "How many of the likeliest functions are compared with an orphan in full");
static SPROF_PARAMETER(clear_lead, "match.clear-lead", 0.1, 0, 2,
                       "By how much similarity the best match must beat the next");

static bool is_unmatched(const struct sprof_local *local) {
  return local && !local->bodies.count;
}

// The body's symbol, if it has a shape and samples, and no function has taken or refused it.
static const struct sprof_symbol *unused_body(struct sprof_matcher *matcher, uint32_t body) {
  if (sprof_matcher_has_considered(matcher, body) ||
      !sprof_store_facts(matcher->store, body).samples)
    return NULL;
  const struct sprof_symbol *old = sprof_store_symbol(matcher->store, body);
  return old && old->shape ? old : NULL;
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
    const struct sprof_symbol *old = unused_body(matcher, *body);
    const struct sprof_pairing *pairing = old ? sprof_matcher_pairing(matcher, old, local) : NULL;
    if (pairing && pairing->similarity >= sprof_similar_by_name)
      sprof_matcher_assign(matcher, callee, *body, pairing, SPROF_RENAMED);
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
    if (agrees ? pairing->similarity < sprof_similar_in_source
               : pairing->similarity < sprof_similar_by_shape || !is_unmatched(callee))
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
  sprof_foreach (local, &matcher->locals)
    if (local->bodies.count)
      sprof_push(&callers, local);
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
struct feature {
  uint64_t hash;
  uint32_t weight;
  uint32_t local; // the index of a function that has it
};

typedef SPROF_VECTOR(struct feature) feature_list;

static int by_hash(const void *left, const void *right) {
  const struct feature *a = left, *b = right;
  return a->hash != b->hash ? SPROF_ORDER(a->hash, b->hash) : SPROF_ORDER(a->local, b->local);
}

static int by_local(const void *left, const void *right) {
  return SPROF_ORDER(((const struct feature *)left)->local, ((const struct feature *)right)->local);
}

static int by_weight(const void *left, const void *right) {
  const struct feature *a = left, *b = right;
  return a->weight != b->weight ? SPROF_ORDER(b->weight, a->weight) : by_local(a, b);
}

static void add_features(struct sprof_matcher *matcher, const struct sprof_symbol *symbol,
                         uint32_t local, feature_list *ret) {
  uint64_t whole = 0;
  sprof_foreach (block, &symbol->shape->blocks) {
    sprof_push(ret, {block->exact_hash, 1, local});
    whole = sprof_hash(&block->exact_hash, sizeof block->exact_hash, whole);
  }
  sprof_foreach (call, &symbol->shape->calls)
    sprof_push(ret, {sprof_hash(call->callee, strlen(call->callee), 0), 1, local});
  uint32_t heavy = (uint32_t)(symbol->shape->blocks.count + symbol->shape->calls.count);
  const char *plain = sprof_names_plain(&matcher->names, symbol->name);
  sprof_push(ret, {whole, heavy, local});
  sprof_push(ret, {sprof_hash(plain, strlen(plain), 1), heavy, local});
}

static void index_features(struct sprof_matcher *matcher, feature_list *ret) {
  sprof_foreach (local, &matcher->locals)
    if (is_unmatched(local) && sprof_is_in_main_file(matcher, local->match.local))
      add_features(matcher, local->match.local, (uint32_t)(local - matcher->locals.items), ret);
  sprof_sort_unique(ret, by_hash);
}

// The functions that share the most with `old`, the likeliest first, each with the sum of weights.
static void shortlist(struct sprof_matcher *matcher, const feature_list *index,
                      const struct sprof_symbol *old, feature_list *ret) {
  SPROF_AUTO feature_list features = {0};
  add_features(matcher, old, 0, &features);
  sprof_sort_unique(&features, by_hash);
  sprof_foreach (feature, &features) {
    size_t first = sprof_lower_bound(item, index, item->hash < feature->hash);
    size_t end = sprof_lower_bound(item, index, item->hash <= feature->hash);
    for (size_t i = first; end - first <= (size_t)common_feature && i < end; i++)
      sprof_push(ret, {0, feature->weight, index->items[i].local});
  }
  sprof_sort(ret, by_local);
  size_t kept = 0;
  sprof_foreach (shared, ret) {
    if (kept && ret->items[kept - 1].local == shared->local)
      ret->items[kept - 1].weight += shared->weight;
    else
      ret->items[kept++] = *shared;
  }
  ret->count = kept;
  sprof_sort(ret, by_weight);
  ret->count = kept < (size_t)shortlist_size ? kept : (size_t)shortlist_size;
}

struct candidate {
  struct sprof_local *local;
  uint32_t body;
  const struct sprof_pairing *pairing;
  double score; // 0 if the match is too weak
};

// A function that kept its plain name has only another signature or scope.
static double score_of(struct sprof_matcher *matcher, const struct sprof_pairing *pairing) {
  if (!strcmp(sprof_names_plain(&matcher->names, pairing->old->name),
              sprof_names_plain(&matcher->names, pairing->local->name)))
    return pairing->similarity >= sprof_similar_by_name ? 1 + pairing->similarity : 0;
  bool is_telling = pairing->old->shape->blocks.count >= (size_t)least_orphan_blocks;
  return is_telling && pairing->similarity >= sprof_similar_by_shape ? pairing->similarity : 0;
}

static struct candidate best_candidate(struct sprof_matcher *matcher, const feature_list *index,
                                       uint32_t body, const struct sprof_symbol *old) {
  SPROF_AUTO feature_list likeliest = {0};
  shortlist(matcher, index, old, &likeliest);
  struct candidate best = {0};
  double second = 0;
  sprof_foreach (likely, &likeliest) {
    struct sprof_local *local = &matcher->locals.items[likely->local];
    const struct sprof_pairing *pairing = sprof_matcher_pairing(matcher, old, local->match.local);
    double score = score_of(matcher, pairing), lesser = score > best.score ? best.score : score;
    second = lesser > second ? lesser : second;
    if (score > best.score)
      best = (struct candidate){local, body, pairing, score};
  }
  return best.score >= second + clear_lead ? best : (struct candidate){0};
}

static int by_local_then_score(const void *left, const void *right) {
  const struct candidate *a = left, *b = right;
  if (a->local != b->local)
    return SPROF_ORDER(a->local, b->local);
  return a->score != b->score ? SPROF_ORDER(b->score, a->score) : SPROF_ORDER(a->body, b->body);
}

// The match must be clear from both sides. Several versions of one function do not compete.
static void match_by_features(struct sprof_matcher *matcher, const struct sprof_bodies *orphans) {
  SPROF_AUTO feature_list index = {0};
  bool is_indexed = false;
  SPROF_AUTO SPROF_VECTOR(struct candidate) candidates = {0};
  sprof_foreach (body, orphans) {
    const struct sprof_symbol *old = unused_body(matcher, *body);
    if (!old)
      continue;
    if (!is_indexed)
      index_features(matcher, &index);
    is_indexed = true;
    struct candidate candidate = best_candidate(matcher, &index, *body, old);
    if (candidate.local)
      sprof_push(&candidates, candidate);
  }
  sprof_sort(&candidates, by_local_then_score);
  for (size_t start = 0, end = 0; start < candidates.count; start = end) {
    const struct candidate *best = &candidates.items[start];
    bool is_clear = true;
    for (; end < candidates.count && candidates.items[end].local == best->local; end++)
      is_clear &= candidates.items[end].score + clear_lead <= best->score ||
                  !strcmp(candidates.items[end].pairing->old->name, best->pairing->old->name);
    if (is_clear)
      sprof_matcher_assign(matcher, best->local, best->body, best->pairing, SPROF_RENAMED);
  }
}

// A function may have come from any file, if it is large and the only one with its graph.
static void match_by_graph(struct sprof_matcher *matcher, struct sprof_local *local) {
  const struct sprof_symbol *symbol = local->match.local;
  if (!is_unmatched(local) || symbol->shape->blocks.count < (size_t)least_moved_blocks ||
      !sprof_is_in_main_file(matcher, symbol))
    return;
  SPROF_AUTO struct sprof_bodies bodies = {0};
  sprof_store_find_graph(matcher->store, symbol->graph_hash, &bodies);
  const struct sprof_symbol *old = bodies.count == 1 ? unused_body(matcher, bodies.items[0]) : NULL;
  if (old && !sprof_path_common_tail(old->path, symbol->path))
    sprof_matcher_assign(matcher, local, bodies.items[0],
                         sprof_matcher_pairing(matcher, old, symbol), SPROF_RENAMED);
}

// Where some functions came from another file, more may have: perhaps the whole file was renamed.
static void match_from_former_files(struct sprof_matcher *matcher) {
  struct sprof_table *paths = sprof_table_create(0);
  SPROF_AUTO struct sprof_bodies left_behind = {0}, bodies = {0};
  sprof_foreach (local, &matcher->locals)
    sprof_foreach (matched, &local->bodies) {
      const char *path = matched->pairing->old->path;
      bool is_new = false;
      if (*path && has_moved(matcher, matched->pairing))
        sprof_table_get(paths, path, strlen(path), &is_new);
      bodies.count = 0;
      if (is_new)
        sprof_store_find_file(matcher->store, lbasename(path), &bodies);
      sprof_foreach (body, &bodies)
        if (!strcmp(sprof_store_identity(matcher->store, *body).path, path))
          sprof_push(&left_behind, *body);
    }
  sprof_table_destroy(paths);
  match_by_features(matcher, &left_behind);
}

static bool has_changed(struct sprof_matcher *matcher) {
  sprof_foreach (local, &matcher->locals)
    sprof_foreach (matched, &local->bodies)
      if (matched->pairing->old->shape &&
          (!matched->pairing->is_unchanged || has_moved(matcher, matched->pairing)))
        return true;
  return false;
}

void sprof_find_by_shape(struct sprof_matcher *matcher, const struct sprof_bodies *orphans) {
  find_by_callers(matcher);
  size_t considered = sprof_table_count(matcher->considered);
  match_by_features(matcher, orphans);
  if (!matcher->former.path || has_changed(matcher))
    sprof_foreach (local, &matcher->locals)
      match_by_graph(matcher, local);
  match_from_former_files(matcher);
  if (sprof_table_count(matcher->considered) > considered)
    find_by_callers(matcher);
}
