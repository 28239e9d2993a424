#include "unseen.h"

#include <math.h>

#include "support/parameter.h"
#include "support/table.h"

static SPROF_PARAMETER(burst_count, "unseen.burst-count", 4, 1, 1e6,
                       "The executions of a block that one burst usually sees");
static SPROF_PARAMETER(missed_bursts, "unseen.missed-bursts", 0.25, 0, 100,
                       "The weight of the prior beside code that was hardly seen, in bursts");

// A constant weight would suit branches whose odds are spread evenly. But most go one way only, and
// each burst that agrees makes that likelier.
double sprof_missed_count(double count, double grain) {
  double burst = burst_count * fmax(grain, 1);
  return missed_bursts * burst / sqrt(1 + count / burst);
}

static void add_seen(struct sprof_table *seen, const struct sprof_instance *instance) {
  const char *name = instance->symbol->name;
  if (instance->total)
    sprof_table_get(seen, name, sprof_name_stem(name), NULL);
  sprof_foreach (child, &instance->children)
    add_seen(seen, *child);
}

// By block: its count, or what it may have missed if it lies next to one that ran.
static double *expected_counts(const struct sprof_function *function,
                               const struct sprof_instance *instance) {
  const struct sprof_shape *shape = instance->symbol->shape;
  size_t blocks = shape->blocks.count;
  double *expected = SPROF_NEW(double, 2 * blocks), *seen = expected + blocks;
  for (size_t i = 0; i < blocks; i++) {
    const struct sprof_record *record = sprof_instance_find(instance, shape->blocks.items[i].key);
    expected[i] = seen[i] = record ? (double)record->count : 0;
  }
  if (function->sources == SPROF_SOURCE_BURSTS)
    sprof_foreach (edge, &shape->edges)
      if (seen[edge->from] > 0 && seen[edge->to] == 0 && edge->kind != SPROF_EDGE_EXCEPTIONAL)
        expected[edge->to] = fmax(
            expected[edge->to], sprof_missed_count(seen[edge->from], (double)function->grain) / 2);
  return expected;
}

static void add_calls(const struct sprof_table *seen, const struct sprof_function *function,
                      const struct sprof_instance *instance, struct sprof_table *ret) {
  const struct sprof_shape *shape = instance->symbol->shape;
  if (shape && shape->calls.count && instance->total) {
    SPROF_AUTO double *expected = expected_counts(function, instance);
    sprof_foreach (call, &shape->calls) {
      size_t stem = expected[call->block] > 0 ? sprof_name_stem(call->callee) : 0;
      if (stem && !sprof_table_find(seen, call->callee, stem))
        *(double *)sprof_table_get(ret, call->callee, stem, NULL) += expected[call->block];
    }
  }
  sprof_foreach (child, &instance->children)
    add_calls(seen, function, *child, ret);
}

struct sprof_table *sprof_unseen_callees(const struct sprof_profile *profile) {
  struct sprof_table *seen = sprof_table_create(0), *callees = sprof_table_create(sizeof(double));
  sprof_foreach (function, &profile->functions)
    if ((*function)->root->symbol->shape)
      add_seen(seen, (*function)->root);
  sprof_foreach (function, &profile->functions)
    add_calls(seen, *function, (*function)->root, callees);
  sprof_table_destroy(seen);
  return callees;
}
