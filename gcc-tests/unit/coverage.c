#include "profile/coverage.h"

#include <math.h>

#include "check.h"

enum { PLACES = 3000, GRAIN = 100 };

// Samples a program whose place N runs in proportion to 1/N. Returns the true coverage.
static double sample(struct sprof_profile *profile, uint64_t samples, uint64_t *seed) {
  static double below[PLACES + 1];
  for (int place = 1; place <= PLACES; place++)
    below[place] = below[place - 1] + 1.0 / place;
  struct sprof_symbol name = {.name = "work", .keys = SPROF_KEYS_GCC};
  struct sprof_function *function =
      sprof_profile_function(profile, sprof_pool_symbol(profile->pool, &name));
  function->sources = SPROF_SOURCE_BURSTS;
  function->grain = GRAIN;
  uint64_t lone = 0;
  double seen = 0;
  for (uint64_t i = 0; i < samples; i++) {
    double point = below[PLACES] * (double)random_below(seed, 1U << 30) / (1U << 30);
    int place = 1;
    while (below[place] < point)
      place++;
    struct sprof_record *record =
        sprof_instance_record(function->root, (struct sprof_key){.line = place});
    record->count += GRAIN;
    lone -= record->count == UINT64_C(2) * GRAIN;
    if (record->count == GRAIN) {
      lone++;
      seen += 1.0 / place;
    }
  }
  sprof_profile_set_sampling(profile, samples, (double)lone / (double)samples);
  return 100 * seen / below[PLACES];
}

static void the_estimate_is_near_the_truth(void) {
  uint64_t seed = 1;
  for (uint64_t samples = 3000; samples <= 48000; samples *= 4) {
    SPROF_AUTO_PROFILE struct sprof_profile *profile = sprof_profile_create();
    double truth = sample(profile, samples, &seed);
    CHECK(fabs(sprof_profile_coverage(profile) - truth) < 2);
  }
}

static void merging_counts_as_recording_longer(void) {
  uint64_t seed = 2;
  SPROF_AUTO_PROFILE struct sprof_profile *merged = sprof_profile_create();
  for (int i = 0; i < 8; i++) {
    SPROF_AUTO_PROFILE struct sprof_profile *part = sprof_profile_create();
    CHECK(sample(part, 3000, &seed) < 85);
    sprof_profile_add(merged, part, (struct sprof_ratio){1, 1});
  }
  SPROF_AUTO_PROFILE struct sprof_profile *whole = sprof_profile_create();
  CHECK_EQUAL(merged->sampling.samples, 24000);
  CHECK(fabs(sprof_profile_coverage(merged) - sample(whole, 24000, &seed)) < 2);
}

static void exact_counts_cover_all_and_no_counts_nothing(void) {
  uint64_t seed = 3;
  SPROF_AUTO_PROFILE struct sprof_profile *profile = sprof_profile_create();
  CHECK(sprof_profile_coverage(profile) == 0);
  sample(profile, 10, &seed);
  sprof_foreach (function, &profile->functions)
    (*function)->sources = SPROF_SOURCE_EXACT;
  CHECK(sprof_profile_coverage(profile) == 100);
}

int main(void) {
  RUN(the_estimate_is_near_the_truth);
  RUN(merging_counts_as_recording_longer);
  RUN(exact_counts_cover_all_and_no_counts_nothing);
}
