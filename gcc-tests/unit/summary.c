#include "profile/summary.h"

#include "check.h"

static const struct sprof_symbol *named(struct sprof_profile *profile, const char *name) {
  return sprof_pool_symbol(profile->pool,
                           &(struct sprof_symbol){.name = name, .keys = SPROF_KEYS_GCC});
}

static struct sprof_instance *top(struct sprof_profile *profile, const char *name) {
  return sprof_profile_function(profile, named(profile, name))->root;
}

static struct sprof_record *at(struct sprof_instance *instance, int32_t line) {
  return sprof_instance_record(instance, (struct sprof_key){.line = line});
}

// `leaf` runs 40 times by itself and 50 times inside `main`.
static struct sprof_profile *example(void) {
  struct sprof_profile *profile = sprof_profile_create();
  struct sprof_function *host = sprof_profile_function(profile, named(profile, "main"));
  at(host->root, 1)->count = 9;
  at(host->root, 3)->count = 1;
  at(sprof_instance_child(host->root, (struct sprof_key){.line = 2}, named(profile, "leaf")), 1)
      ->count = 50;
  host->sources = SPROF_SOURCE_BURSTS;
  host->grain = 7;
  sprof_function_add_share(host, 1, sprof_instance_sum(host->root));
  at(top(profile, "leaf"), 1)->count = 40;
  return profile;
}

static void instances_add_up(void) {
  SPROF_AUTO_PROFILE struct sprof_profile *profile = example();
  struct sprof_summary summary;
  sprof_summarize(profile, &summary);
  CHECK_EQUAL(summary.total, 100);
  CHECK_EQUAL(summary.max_count, 90);
  CHECK_EQUAL(summary.sources, SPROF_SOURCE_BURSTS);
  CHECK_EQUAL(summary.grain, 7);
  CHECK_EQUAL(summary.threshold[0], 90);
  CHECK_EQUAL(summary.threshold[900], 90);
  CHECK_EQUAL(summary.threshold[901], 9);
  CHECK_EQUAL(summary.threshold[990], 9);
  CHECK_EQUAL(summary.threshold[1000], 1);
}

static void without_samples_nothing_is_hot(void) {
  SPROF_AUTO_PROFILE struct sprof_profile *profile = sprof_profile_create();
  at(top(profile, "idle"), 1);
  struct sprof_summary summary;
  sprof_summarize(profile, &summary);
  CHECK_EQUAL(summary.threshold[0], UINT64_MAX);
  CHECK_EQUAL(summary.threshold[SPROF_PERMILLE], UINT64_MAX);
}

static void thresholds_meet_their_definition(void) {
  SPROF_AUTO_PROFILE struct sprof_profile *profile = sprof_profile_create();
  struct sprof_instance *root = top(profile, "main");
  uint64_t seed = 1;
  for (int32_t line = 0; line < 500; line++) {
    uint64_t bits = random_below(&seed, UINT64_MAX);
    at(root, line)->count = bits >> random_below(&seed, 64);
  }
  struct sprof_summary summary;
  sprof_summarize(profile, &summary);
  CHECK_EQUAL(summary.total, UINT64_MAX);
  for (unsigned share = 1; share <= SPROF_PERMILLE; share++) {
    unsigned __int128 total = 0, at_least = 0, above = 0;
    sprof_foreach (record, &root->records) {
      total += record->count;
      at_least += record->count >= summary.threshold[share] ? record->count : 0;
      above += record->count > summary.threshold[share] ? record->count : 0;
    }
    CHECK(at_least * SPROF_PERMILLE >= total * share && above * SPROF_PERMILLE < total * share);
  }
}

static void instances_become_calls(void) {
  SPROF_AUTO_PROFILE struct sprof_profile *profile = example();
  SPROF_AUTO_PROFILE struct sprof_profile *flat = sprof_flatten(profile);
  CHECK_EQUAL(sprof_profile_total(flat), 100);
  CHECK_EQUAL(top(flat, "main")->children.count, 0);
  struct sprof_record *call = at(top(flat, "main"), 2);
  if (CHECK_EQUAL(call->targets.count, 1)) {
    CHECK(call->targets.items->callee == sprof_pool_target(flat->pool, named(flat, "leaf")));
    CHECK_EQUAL(call->targets.items->count, 50);
  }
  struct sprof_function *leaf = sprof_profile_function(flat, named(flat, "leaf"));
  CHECK_EQUAL(at(leaf->root, 1)->count, 90);
  CHECK_EQUAL(leaf->sources, SPROF_SOURCE_BURSTS);
  CHECK(leaf->shares.count == 1 && leaf->shares.items->samples == 50);
}

int main(void) {
  RUN(instances_add_up);
  RUN(without_samples_nothing_is_hot);
  RUN(thresholds_meet_their_definition);
  RUN(instances_become_calls);
}
