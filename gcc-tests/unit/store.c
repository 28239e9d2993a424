// The native format: what is written comes back, whole or by query.
#include "format/store.h"

#include <libiberty/libiberty.h>

#include "export/export.h"
#include "random_profile.h"

static bool has_unit(struct sprof_store *store, struct sprof_unit unit) {
  SPROF_AUTO struct sprof_units units = {0};
  sprof_store_find_units(store, unit.path, &units);
  unit.owner = unit.owner ? unit.owner : "";
  sprof_foreach (held, &units)
    if (sprof_same_source(unit, *held))
      return true;
  return false;
}

static struct sprof_store *store_of(struct sprof_profile *profile) {
  struct sprof_store *store = NULL;
  if (!CHECK_OK(sprof_profile_write(profile, SPROF_FORMAT_NATIVE, "test.sprof")) ||
      !CHECK_OK(sprof_store_open("test.sprof", &store)))
    exit(1);
  return store;
}

static void profiles_come_back(void) {
  for (uint64_t seed = 0; seed < 200; seed++) {
    SPROF_AUTO_PROFILE struct sprof_profile *profile = random_profile(seed, 1 + seed % 9);
    SPROF_AUTO_PROFILE struct sprof_profile *back = NULL;
    SPROF_AUTO struct sprof_buffer bytes = {0}, again = {0};
    sprof_native_write(profile, &bytes);
    if (!CHECK_OK(sprof_profile_parse(bytes.items, bytes.count, &back)))
      return;
    CHECK(same_profile(profile, back));
    sprof_native_write(back, &again);
    CHECK(bytes.count == again.count && !memcmp(bytes.items, again.items, bytes.count));
  }
}

struct expected {
  struct sprof_instance *sums[2]; // by enum sprof_instances
  struct sprof_body_facts facts;
};

static void gather(const struct sprof_function *function, const struct sprof_instance *instance,
                   const struct sprof_symbol *symbol, struct expected *ret) {
  sprof_foreach (child, &instance->children)
    gather(function, *child, symbol, ret);
  if (sprof_symbol_compare(instance->symbol, symbol))
    return;
  bool early = instance != function->root && instance->flags & SPROF_INLINED_EARLY;
  for (int which = early; which <= SPROF_ALL_INSTANCES; which++) {
    if (!ret->sums[which])
      ret->sums[which] = sprof_instance_create(symbol);
    sprof_instance_add(ret->sums[which], instance, SPROF_ONE, NULL);
  }
  ret->facts.samples = sprof_add(ret->facts.samples, sprof_instance_samples(instance));
  ret->facts.sources |= function->sources;
  ret->facts.grain = function->grain > ret->facts.grain ? function->grain : ret->facts.grain;
  ret->facts.first_run = sprof_earlier_run(ret->facts.first_run, function->first_run);
}

static void check_sums(struct sprof_store *store, uint32_t body,
                       const struct sprof_profile *profile) {
  struct expected expected = {0};
  sprof_foreach (function, &profile->functions)
    gather(*function, (*function)->root, sprof_store_symbol(store, body), &expected);
  CHECK(expected.sums[SPROF_ALL_INSTANCES]);
  for (int which = 0; which <= SPROF_ALL_INSTANCES; which++) {
    struct sprof_instance *sum = sprof_store_sum(store, body, which);
    CHECK(sum && expected.sums[which] ? same_instance(sum, expected.sums[which])
                                      : sum == expected.sums[which]);
    sprof_instance_destroy(sum);
    sprof_instance_destroy(expected.sums[which]);
  }
  struct sprof_body_facts facts = sprof_store_facts(store, body);
  CHECK_EQUAL(facts.samples, expected.facts.samples);
  CHECK_EQUAL(facts.sources, expected.facts.sources);
  CHECK_EQUAL(facts.grain, expected.facts.grain);
  CHECK_EQUAL(facts.first_run, expected.facts.first_run);
}

static void sums_agree_with_a_walk(void) {
  for (uint64_t seed = 0; seed < 10; seed++) {
    SPROF_AUTO_PROFILE struct sprof_profile *profile = random_profile(seed, 12);
    struct sprof_store *store = store_of(profile);
    CHECK(sprof_store_body_count(store) >= profile->functions.count);
    for (uint32_t body = 0; body < sprof_store_body_count(store); body++)
      check_sums(store, body, profile);
    struct sprof_summary summary;
    sprof_summarize(profile, &summary);
    CHECK_EQUAL(sprof_store_summary(store)->total, summary.total);
    CHECK(!memcmp(sprof_store_summary(store)->threshold, summary.threshold,
                  sizeof summary.threshold));
    CHECK_OK(sprof_store_error(store));
    sprof_store_destroy(store);
  }
}

// Whether `found` is exactly the bodies for whose `symbol` the condition holds. Empties `found`.
#define FINDS(found, condition)                                                                    \
  ({                                                                                               \
    size_t next_ = 0;                                                                              \
    bool exact_ = true;                                                                            \
    for (uint32_t body_ = 0; body_ < sprof_store_body_count(store); body_++) {                     \
      const struct sprof_symbol *symbol = sprof_store_symbol(store, body_);                        \
      if (condition)                                                                               \
        exact_ &= next_ < (found).count && (found).items[next_++] == body_;                        \
    }                                                                                              \
    exact_ &= next_ == (found).count;                                                              \
    (found).count = 0;                                                                             \
    exact_;                                                                                        \
  })

static void check_indexes(struct sprof_store *store) {
  SPROF_AUTO struct sprof_bodies found = {0};
  sprof_store_find_name(store, "step", &found);
  CHECK(found.count > 1 && FINDS(found, !strncmp(symbol->name, "step", 4)));
  sprof_store_find_file(store, "util.c", &found);
  CHECK(found.count > 1 && FINDS(found, strstr(symbol->path, "/util.c")));
  sprof_store_find_name(store, "absent", &found);
  CHECK_EQUAL(found.count, 0);
  bool md5 = false;
  for (uint32_t body = 0; body < sprof_store_body_count(store); body++) {
    const struct sprof_symbol *sought = sprof_store_symbol(store, body);
    CHECK(!strcmp(sprof_store_name(store, body), sought->name));
    sprof_store_find_id(store, sought->id, &found);
    CHECK(FINDS(found, symbol->id == sought->id));
    sprof_store_find_graph(store, sought->graph_hash, &found);
    CHECK(FINDS(found, symbol->shape && symbol->graph_hash == sought->graph_hash));
    md5 |= sought->name_is_md5;
  }
  CHECK_EQUAL(sprof_store_has_md5_names(store), md5);
}

static void indexes_find_their_bodies(void) {
  SPROF_AUTO_PROFILE struct sprof_profile *profile = random_profile(1, 60);
  struct sprof_store *store = store_of(profile);
  check_indexes(store);
  sprof_store_destroy(store);
}

// This fails if a hash that the format depends on is ever changed.
static void a_version_1_file_answers_queries(void) {
  SPROF_AUTO char *path =
      concat(getenv("SPROF_SOURCE"), "/gcc-tests/inputs/profiles/version-1.sprof", NULL);
  struct sprof_store *store = NULL;
  SPROF_AUTO_PROFILE struct sprof_profile *profile = NULL;
  if (CHECK_OK(sprof_store_open(path, &store)) && CHECK_OK(sprof_store_load(store, &profile))) {
    CHECK_EQUAL(sprof_store_body_count(store), 5);
    CHECK_EQUAL(sprof_store_summary(store)->max_count, 4500);
    CHECK(has_unit(store, (struct sprof_unit){"x/util.c", "x_run"}));
    check_indexes(store);
    for (uint32_t body = 0; body < sprof_store_body_count(store); body++)
      check_sums(store, body, profile);
  }
  sprof_store_destroy(store);
}

static void units_match_by_their_tails(void) {
  SPROF_AUTO_PROFILE struct sprof_profile *profile = random_profile(1, 1);
  sprof_profile_program(profile, "app", &(struct sprof_unit){"app-1.0/net/io.c", "net_open"}, 1);
  struct sprof_store *store = store_of(profile);
  CHECK(has_unit(store, (struct sprof_unit){"app-1.1/net/io.c", "other"}));
  CHECK(has_unit(store, (struct sprof_unit){"io.c", ""}));
  CHECK(has_unit(store, (struct sprof_unit){"moved/io.c", "net_open"}));
  CHECK(!has_unit(store, (struct sprof_unit){"app-1.0/disk/io.c", "disk_open"}));
  CHECK(!has_unit(store, (struct sprof_unit){"app-1.0/net/aio.c", "net_open"}));
  sprof_store_destroy(store);
}

int main(void) {
  RUN(profiles_come_back);
  RUN(sums_agree_with_a_walk);
  RUN(indexes_find_their_bodies);
  RUN(a_version_1_file_answers_queries);
  RUN(units_match_by_their_tails);
}
