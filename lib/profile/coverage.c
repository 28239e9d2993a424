#include "coverage.h"

#include <math.h>

#include "support/parameter.h"

static SPROF_PARAMETER(usual_lone_count, "coverage.lone-count", 4, 0.001, 1e6,
                       "In grains, for bursts whose profile does not tell");
static SPROF_PARAMETER(decay, "coverage.decay", 0.8, 0.1, 1,
                       "The unseen share falls with this power of the number of samples");

enum { PARTS_PER_GRAIN = 1000, BISECTIONS = 16, SHARPNESS = 4 };

struct sighting {
  double count, grain;
  bool is_from_bursts;
};

struct census {
  SPROF_VECTOR(struct sighting) sampled;
  double total;
};

static void add_instance(struct census *census, const struct sprof_function *function,
                         const struct sprof_instance *instance) {
  sprof_foreach (record, &instance->records) {
    census->total += (double)record->count;
    if (record->count && function->sources != SPROF_SOURCE_EXACT)
      sprof_push(&census->sampled, {(double)record->count, fmax((double)function->grain, 1),
                                    function->sources & SPROF_SOURCE_BURSTS});
  }
  sprof_foreach (child, &instance->children)
    add_instance(census, function, *child);
}

static struct census census_of(const struct sprof_profile *profile) {
  struct census census = {0};
  sprof_foreach (function, &profile->functions)
    add_instance(&census, *function, (*function)->root);
  return census;
}

// Samples differ in weight, so the limit is a soft one. If it is 0, the source's usual one holds.
static double share_below(const struct census *census, double lone_count) {
  double below = 0;
  sprof_foreach (seen, &census->sampled) {
    double limit = lone_count > 0 ? lone_count : seen->is_from_bursts ? usual_lone_count : 1;
    below += seen->count / (1 + pow(seen->count / (limit * seen->grain), SHARPNESS));
  }
  return census->total > 0 ? below / census->total : 1;
}

void sprof_profile_set_sampling(struct sprof_profile *profile, uint64_t samples,
                                double lone_share) {
  profile->sampling = (struct sprof_sampling){.samples = samples};
  if (lone_share < 0)
    return;
  SPROF_AUTO struct census census = census_of(profile);
  double low = 1.0 / PARTS_PER_GRAIN, high = 1e5;
  for (int i = 0; i < BISECTIONS; i++) {
    double middle = sqrt(low * high);
    *(share_below(&census, middle) < lone_share ? &low : &high) = middle;
  }
  profile->sampling.judged_samples = samples;
  profile->sampling.lone_counts = (uint64_t)fmin((double)samples * high * PARTS_PER_GRAIN, 0x1p63);
}

// Code that was seen in one inlined copy is known in all.
double sprof_profile_coverage(const struct sprof_profile *profile) {
  SPROF_AUTO_PROFILE struct sprof_profile *flat = sprof_flatten(profile);
  SPROF_AUTO struct census census = census_of(flat);
  const struct sprof_sampling *sampling = &profile->sampling;
  double lone_count = sampling->judged_samples ? (double)sampling->lone_counts / PARTS_PER_GRAIN /
                                                     (double)sampling->judged_samples
                                               : 0;
  return 100 * (1 - share_below(&census, lone_count));
}

double sprof_times_as_long(double coverage, double wanted) {
  return pow((100 - coverage) / (100 - wanted), 1 / decay);
}
