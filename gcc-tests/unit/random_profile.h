// Seeded profiles that use every field of the model, and a comparison that needs no format.
#ifndef SPROF_TESTS_RANDOM_PROFILE_H
#define SPROF_TESTS_RANDOM_PROFILE_H

#include <stdlib.h>

#include "check.h"
#include "profile/profile.h"

#define PICK(seed, array) ((array)[random_below((seed), sizeof(array) / sizeof *(array))])

static inline uint64_t random_count(uint64_t *seed) {
  static const uint64_t limits[] = {1, 1, 2, 100, 100000, UINT64_C(1) << 40};
  return random_below(seed, 500) ? random_below(seed, PICK(seed, limits)) : UINT64_MAX;
}

static inline const char *random_name(uint64_t *seed) {
  static const char *const names[] = {
      "main", "step",     "step.part.0", "_ZN2ns3addEii", "a b\t\"c\"\\",  "caf\xc3\xa9",
      "",     "\xff\x01", "line\nbreak", "#1=2",          "1234567890123", "-"};
  return PICK(seed, names);
}

static inline const char *random_path(uint64_t *seed) {
  static const char *const paths[] = {"", "x/util.c", "y/util.c", "my dir/main.cc"};
  return PICK(seed, paths);
}

static inline struct sprof_key random_key(uint64_t *seed) {
  if (!random_below(seed, 100))
    return (struct sprof_key){random_below(seed, 2) ? INT32_MIN : INT32_MAX, UINT32_MAX,
                              UINT32_MAX};
  struct sprof_key key = {.line = (int32_t)random_below(seed, 12) - 2};
  key.discriminator = (uint32_t)random_below(seed, 3);
  key.column = (uint32_t)random_below(seed, 2) * 17;
  return key;
}

static inline struct sprof_shape random_shape(uint64_t *seed) {
  struct sprof_shape shape = {0};
  uint32_t blocks = 1 + (uint32_t)random_below(seed, 12);
  for (uint32_t block = 0; block < blocks; block++) {
    struct sprof_key key = {.line = (int32_t)random_below(seed, 9) - 1, .column = block % 5};
    uint32_t hash = (uint32_t)random_below(seed, UINT32_MAX);
    struct sprof_condition condition = {.cases = hash % 5 ? 0 : hash / 7};
    if (hash % 3 == 0)
      condition.by_name = ~(condition.by_role = hash / 2);
    sprof_push(&shape.blocks, {key, hash, hash / 3, condition});
    for (uint64_t n = blocks > 1 ? random_below(seed, 3) : 0; n; n--) {
      uint32_t to = 1 + (uint32_t)random_below(seed, blocks - 1);
      sprof_push(&shape.edges, {block, to, random_below(seed, SPROF_EDGE_KINDS)});
    }
    if (!random_below(seed, 3))
      sprof_push(&shape.calls, {key, block, random_name(seed)});
    if (random_below(seed, 3))
      sprof_push(&shape.lines, {block, key.line + 1, block});
    if (!random_below(seed, 4))
      sprof_push(&shape.uses, {block, random_name(seed)});
  }
  sprof_shape_number(&shape);
  return shape;
}

// One of few, so that different profiles have symbols in common.
static inline const struct sprof_symbol *random_symbol(uint64_t *seed, struct sprof_pool *pool) {
  uint64_t own = random_below(seed, 24);
  struct sprof_symbol symbol = {.name = random_name(&own)};
  symbol.path = random_path(&own);
  symbol.owner = random_below(&own, 2) ? "" : random_name(&own);
  symbol.line = (uint32_t)random_below(&own, 3) * 1000;
  symbol.keys = random_below(&own, 2) ? SPROF_KEYS_BLOCK_MAP : random_below(&own, SPROF_KEYS_KINDS);
  symbol.name_is_md5 = symbol.name[0] == '1';
  SPROF_CLEANUP(sprof_shape_deinit) struct sprof_shape shape = random_shape(&own);
  symbol.shape = symbol.keys == SPROF_KEYS_BLOCK_MAP ? &shape : NULL;
  return sprof_pool_symbol(pool, &symbol);
}

static inline void random_record(uint64_t *seed, struct sprof_pool *pool,
                                 struct sprof_record *record) {
  record->count = random_count(seed);
  record->doubt = random_below(seed, 5) ? 0 : record->count / 2;
  while (!random_below(seed, 4)) {
    const struct sprof_symbol *callee = sprof_pool_target(pool, random_symbol(seed, pool));
    sprof_record_add_target(record, callee, random_count(seed));
  }
  while (!random_below(seed, 8)) {
    struct sprof_note note = {.kind = (uint32_t)random_below(seed, 3)};
    note.value = random_count(seed);
    note.count = random_count(seed);
    sprof_record_add_note(record, note);
  }
}

static inline void random_instance(uint64_t *seed, struct sprof_pool *pool,
                                   struct sprof_instance *instance, unsigned depth) {
  const struct sprof_shape *shape = instance->symbol->shape;
  for (size_t i = 0; shape && i < shape->blocks.count; i++)
    if (random_below(seed, 5))
      random_record(seed, pool, sprof_instance_record(instance, shape->blocks.items[i].key));
  for (uint64_t n = shape ? !random_below(seed, 4) : random_below(seed, 8); n; n--)
    random_record(seed, pool, sprof_instance_record(instance, random_key(seed)));
  for (uint64_t n = random_below(seed, depth + 1); n; n--) {
    struct sprof_key site = random_key(seed);
    random_instance(seed, pool, sprof_instance_child(instance, site, random_symbol(seed, pool)),
                    depth - 1);
  }
  instance->flags = random_below(seed, 20) ? (uint32_t)random_below(seed, 4) : UINT32_MAX;
  instance->llvm_attributes = random_below(seed, 5) ? 0 : 6;
  instance->head = random_count(seed);
  instance->total = sprof_instance_parts(instance);
  if (!instance->total || !random_below(seed, 4))
    instance->total = 1 + random_below(seed, 1000);
}

static inline struct sprof_profile *random_profile(uint64_t seed, unsigned functions) {
  struct sprof_profile *profile = sprof_profile_create();
  while (functions--) {
    struct sprof_function *function =
        sprof_profile_function(profile, random_symbol(&seed, profile->pool));
    random_instance(&seed, profile->pool, function->root, 3);
    function->sources = (uint32_t)random_below(&seed, 64);
    function->grain = random_count(&seed);
    function->first_run = random_below(&seed, 9);
    struct sprof_unit units[] = {{random_path(&seed), "main"}, {"lib/z.c", ""}};
    uint64_t program = sprof_profile_program(profile, random_name(&seed), units, 2)->id;
    while (random_below(&seed, 2)) {
      uint64_t samples = random_count(&seed);
      sprof_function_add_share(function, random_below(&seed, 4) ? program : 7, samples);
    }
    sprof_push(&profile->listed_names, random_name(&seed));
  }
  profile->llvm_flags = random_below(&seed, 2) << 33;
  SPROF_AUTO struct sprof_costs costs = {0};
  while (random_below(&seed, 3)) {
    struct sprof_cost cost = {.kind = (enum sprof_cost_kind)random_below(&seed, SPROF_COST_KINDS)};
    cost.file = random_name(&seed);
    cost.nanoseconds = random_count(&seed);
    sprof_push(&costs, cost);
  }
  sprof_profile_add_costs(profile, &costs, SPROF_ONE);
  if ((profile->sampling.samples = random_below(&seed, 3))) {
    profile->sampling.judged_samples = random_count(&seed);
    profile->sampling.lone_counts = random_count(&seed);
  }
  if (random_below(&seed, 2)) {
    profile->period.until = 1 + random_below(&seed, SPROF_LATEST_TIME);
    profile->period.since = 1 + random_below(&seed, profile->period.until);
  }
  SPROF_AUTO struct sprof_builds builds = {0};
  while (random_below(&seed, 2)) {
    struct sprof_build build = {.name = random_name(&seed)};
    build.id = random_name(&seed);
    build.total = random_count(&seed);
    sprof_push(&builds, build);
  }
  sprof_profile_add_builds(profile, &builds, SPROF_ONE);
  return profile;
}

// Whether two vectors have equal lengths, and `same` holds of each pair of items `x` and `y`.
#define SAME_ITEMS(a, b, same)                                                                     \
  ({                                                                                               \
    bool all_ = (a).count == (b).count;                                                            \
    for (size_t i_ = 0; all_ && i_ < (a).count; i_++) {                                            \
      __typeof__(*(a).items) x = (a).items[i_], y = (b).items[i_];                                 \
      all_ = (same);                                                                               \
    }                                                                                              \
    all_;                                                                                          \
  })

static inline bool same_record(const struct sprof_record *a, const struct sprof_record *b) {
  return !sprof_key_compare(a->key, b->key) && a->count == b->count && a->doubt == b->doubt &&
         SAME_ITEMS(a->targets, b->targets,
                    x.count == y.count && !sprof_symbol_compare(x.callee, y.callee)) &&
         SAME_ITEMS(a->notes, b->notes, x.count == y.count && !sprof_note_compare(&x, &y));
}

static inline bool same_instance(const struct sprof_instance *a, const struct sprof_instance *b) {
  return !sprof_child_compare(a, b) && a->flags == b->flags &&
         a->llvm_attributes == b->llvm_attributes && a->head == b->head && a->total == b->total &&
         SAME_ITEMS(a->records, b->records, same_record(&x, &y)) &&
         SAME_ITEMS(a->children, b->children, same_instance(x, y));
}

static inline bool same_function(const struct sprof_function *a, const struct sprof_function *b) {
  return same_instance(a->root, b->root) && a->sources == b->sources && a->grain == b->grain &&
         a->first_run == b->first_run &&
         SAME_ITEMS(a->shares, b->shares, x.program == y.program && x.samples == y.samples);
}

// Sorts both.
static inline bool same_profile(struct sprof_profile *a, struct sprof_profile *b) {
  sprof_profile_sort(a);
  sprof_profile_sort(b);
  return a->llvm_flags == b->llvm_flags &&
         !memcmp(&a->sampling, &b->sampling, sizeof a->sampling) &&
         !memcmp(&a->period, &b->period, sizeof a->period) &&
         SAME_ITEMS(a->builds, b->builds, !sprof_build_order(&x, &y) && x.total == y.total) &&
         SAME_ITEMS(a->functions, b->functions, same_function(x, y)) &&
         SAME_ITEMS(a->programs, b->programs, x->id == y->id && !strcmp(x->name, y->name)) &&
         SAME_ITEMS(a->costs, b->costs,
                    !sprof_cost_order(&x, &y) && x.nanoseconds == y.nanoseconds) &&
         SAME_ITEMS(a->listed_names, b->listed_names, !strcmp(x, y));
}

#endif
