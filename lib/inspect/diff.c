#include "diff.h"

#include <math.h>
#include <stdlib.h>

#include "support/file.h"
#include "support/parameter.h"
#include "support/table.h"

enum side { BEFORE, AFTER, SIDES };

static SPROF_PARAMETER(max_sources_to_pair, "diff.max-sources-to-pair", 1000, 0, 1e6,
                       "The most files with a function of one name that are tried all against all");

// Smaller percentages are errors of rounding.
#define PRECISION 1e-9

struct location {
  struct sprof_key key;
  enum side side;
  uint64_t count;
};

// A body in one of the profiles. The first of those that are one function takes all their counts.
struct body {
  const struct sprof_symbol *symbol;
  size_t stem;
  bool has_side[SIDES];
  SPROF_VECTOR(struct location) locations;
};

struct differ {
  struct sprof_table *bodies[SIDES]; // symbol -> struct body
  SPROF_VECTOR(struct body *) sorted;
  long double totals[SIDES], overlap;
  struct sprof_diff result;
};

static void add_count(struct differ *differ, const struct sprof_symbol *symbol,
                      struct location location) {
  bool added;
  struct body *body =
      sprof_table_get(differ->bodies[location.side], &symbol, sizeof(void *), &added);
  if (added) {
    *body = (struct body){.symbol = symbol, .stem = sprof_name_stem(symbol->name)};
    body->has_side[location.side] = true;
    sprof_push(&differ->sorted, body);
  }
  sprof_push(&body->locations, location);
  differ->totals[location.side] += location.count;
}

static void add_tree(struct differ *differ, const struct sprof_instance *instance, enum side side) {
  sprof_foreach (record, &instance->records)
    if (record->count)
      add_count(differ, instance->symbol, (struct location){record->key, side, record->count});
  sprof_foreach (child, &instance->children)
    add_tree(differ, *child, side);
}

static void add_profile(struct differ *differ, const struct sprof_profile *profile,
                        enum side side) {
  differ->bodies[side] = sprof_table_create(sizeof(struct body));
  sprof_foreach (function, &profile->functions)
    add_tree(differ, (*function)->root, side);
  if (differ->totals[side] > 0)
    return;
  // LLVM's formats allow totals without any count. Each function is then one location.
  sprof_foreach (function, &profile->functions)
    add_count(differ, (*function)->root->symbol,
              (struct location){.side = side, .count = (*function)->root->total});
}

static int stem_order(const struct body *a, const struct body *b) {
  int order = memcmp(a->symbol->name, b->symbol->name, a->stem < b->stem ? a->stem : b->stem);
  return order ? order : SPROF_ORDER(a->stem, b->stem);
}

static int source_order(const struct body *a, const struct body *b) {
  int order = strcmp(a->symbol->path, b->symbol->path);
  return order ? order : strcmp(a->symbol->owner, b->symbol->owner);
}

static int by_function(const void *left, const void *right) {
  const struct body *a = *(struct body *const *)left, *b = *(struct body *const *)right;
  int order = stem_order(a, b);
  order = order ? order : source_order(a, b);
  return order ? order : sprof_symbol_compare(a->symbol, b->symbol);
}

static void join(struct body *into, struct body *from) {
  if (from->has_side[AFTER] && !into->has_side[AFTER])
    into->symbol = from->symbol;
  for (enum side side = BEFORE; side < SIDES; side++) {
    into->has_side[side] |= from->has_side[side];
    from->has_side[side] = false;
  }
  sprof_foreach (location, &from->locations)
    sprof_push(&into->locations, *location);
  from->locations.count = 0;
}

static bool only_on(const struct body *body, enum side side) {
  return body->has_side[side] && !body->has_side[!side];
}

// 0 if the two are different functions.
static unsigned similarity(const struct sprof_symbol *a, const struct sprof_symbol *b) {
  if (!sprof_same_source((struct sprof_unit){a->path, a->owner},
                         (struct sprof_unit){b->path, b->owner}))
    return 0;
  return 2 * sprof_path_common_tail(a->path, b->path) + !strcmp(a->owner, b->owner);
}

// A build may have moved, or a unit may have got another owner.
static void pair_sources(struct body **group, size_t count) {
  for (size_t i = 0; i < count; i++) {
    struct body *best = NULL;
    unsigned most = 0;
    for (size_t j = 0; only_on(group[i], BEFORE) && j < count; j++) {
      unsigned score =
          only_on(group[j], AFTER) ? similarity(group[i]->symbol, group[j]->symbol) : 0;
      if (score > most) {
        most = score;
        best = group[j];
      }
    }
    if (best)
      join(best, group[i]);
  }
}

// `group` holds the bodies of one stem, in order of source. If one has no path, as in most foreign
// formats, namesakes cannot be told apart.
static void join_sources(struct body **group, size_t count) {
  bool nameless = !*group[0]->symbol->path;
  size_t sources = 1;
  for (size_t i = 1; i < count; i++)
    if (nameless || !source_order(group[sources - 1], group[i])) {
      join(group[sources - 1], group[i]);
    } else {
      struct body *emptied = group[sources];
      group[sources++] = group[i];
      group[i] = emptied;
    }
  if ((double)sources <= max_sources_to_pair)
    pair_sources(group, sources);
}

static int by_key(const void *a, const void *b) {
  return sprof_key_compare(((const struct location *)a)->key, ((const struct location *)b)->key);
}

static void measure(struct differ *differ, struct body *function) {
  sprof_sort(&function->locations, by_key);
  const struct location *all = function->locations.items;
  struct sprof_change change = {.symbol = function->symbol};
  for (size_t start = 0, end = 0; start < function->locations.count; start = end) {
    long double counts[SIDES] = {0};
    for (; end < function->locations.count && !by_key(&all[start], &all[end]); end++)
      counts[all[end].side] += all[end].count;
    double before = (double)(100 * counts[BEFORE] / differ->totals[BEFORE]);
    double after = (double)(100 * counts[AFTER] / differ->totals[AFTER]);
    differ->overlap += fmin(before, after);
    differ->result.drift += sprof_drift(before, after);
    change.before += before;
    change.after += after;
    change.moved += fabs(after - before) / 2;
    if (fabs(after - before) > fabs(change.place_after - change.place_before)) {
      change.place = all[start].key;
      change.place_before = before;
      change.place_after = after;
    }
  }
  if (change.moved > PRECISION)
    sprof_push(&differ->result.changes, change);
}

static int by_moved(const void *left, const void *right) {
  const struct sprof_change *a = left, *b = right;
  return a->moved != b->moved ? SPROF_ORDER(b->moved, a->moved)
                              : sprof_symbol_compare(a->symbol, b->symbol);
}

struct sprof_diff sprof_diff_of(const struct sprof_profile *before,
                                const struct sprof_profile *after) {
  struct differ differ = {0};
  add_profile(&differ, before, BEFORE);
  add_profile(&differ, after, AFTER);
  sprof_sort(&differ.sorted, by_function);
  struct body **bodies = differ.sorted.items;
  for (size_t start = 0, end = 0; start < differ.sorted.count; start = end) {
    while (end < differ.sorted.count && !stem_order(bodies[start], bodies[end]))
      end++;
    join_sources(bodies + start, end - start);
  }
  sprof_foreach (body, &differ.sorted) {
    measure(&differ, *body);
    free((*body)->locations.items);
  }
  sprof_sort(&differ.result.changes, by_moved);
  differ.result.overlap = (double)(roundl(differ.overlap * 1e9L) / 1e9L);
  free(bodies);
  sprof_table_destroy(differ.bodies[BEFORE]);
  sprof_table_destroy(differ.bodies[AFTER]);
  return differ.result;
}
