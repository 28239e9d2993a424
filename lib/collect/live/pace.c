#include "pace.h"

#include <math.h>
#include <sys/param.h>

#include "support/parameter.h"
#include "system.h"

static SPROF_PARAMETER(eager_samples, "record.eager-samples", 300, 1, 1e6,
                       "samples over which a command's default overhead falls from 100%");
static SPROF_PARAMETER(refill_share, "record.refill-share", 0.15, 0, 10,
                       "what a thread loses in winning back its caches, as a share of the pause");

#define EAGER_OVERHEAD 1.0
// What was saved earlier may be spent later, but only for this long.
#define LONGEST_SAVING (0.5 * SECOND)

static double overhead_of(const struct sprof_pace *pace) {
  double eager = pace->is_eager ? EAGER_OVERHEAD * (1 - (double)pace->samples / eager_samples) : 0;
  return fmax(pace->overhead, eager);
}

bool sprof_pace_is_hurrying(const struct sprof_pace *pace) {
  return overhead_of(pace) > pace->overhead;
}

double sprof_pace_share(const struct sprof_pace *pace) {
  return overhead_of(pace) / (pace->deferred > 0 ? 2 : 1);
}

double sprof_pace_most_credit(const struct sprof_pace *pace) {
  return pace->overhead * LONGEST_SAVING;
}

void sprof_pace_earn(struct sprof_pace *pace, uint64_t wall_time, uint64_t cpu_time) {
  double income = overhead_of(pace) * (double)MIN(wall_time, cpu_time);
  double repaid = fmin(pace->deferred, income / 2);
  pace->deferred -= repaid;
  pace->credit = fmin(pace->credit + income - repaid, sprof_pace_most_credit(pace));
}

void sprof_pace_spend(struct sprof_pace *pace, uint64_t cost) {
  if (!sprof_pace_is_hurrying(pace))
    pace->credit -= (double)cost;
}

uint64_t sprof_pause_cost(uint64_t time) {
  return (uint64_t)((double)time * (1 + refill_share));
}
