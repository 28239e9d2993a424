// Sorts a recording's tallies by object, takes each object through its steps, and adds them up.
#include "symbolize.h"

#include "profile/coverage.h"
#include "support/parallel.h"
#include "ticks/ticks.h"

static void distribute(const struct sprof_recording *recording, struct sprof_dsos *dsos) {
  sprof_foreach (object, &recording->objects)
    sprof_push(dsos, (struct sprof_dso){.object = object, .number = (uint32_t)dsos->count});
  double total = 0;
  for (int kind = 0; kind < SPROF_TALLY_KINDS; kind++) {
    for (size_t i = 0; i < sprof_table_count(recording->tallies[kind]); i++) {
      const struct sprof_tally *tally = sprof_table_value(recording->tallies[kind], i);
      uint32_t object = sprof_address_object(tally->from);
      bool is_span = sprof_is_span(kind);
      if (object >= dsos->count ||
          (is_span && (tally->to < tally->from || sprof_address_object(tally->to) != object)))
        continue;
      sprof_push(&dsos->items[object].tallies[kind], *tally);
      double weight = is_span ? sprof_tally_weight(tally) : 0;
      dsos->items[object].share += weight;
      total += weight;
    }
  }
  for (size_t i = 0; i < sprof_table_count(recording->notes); i++) {
    const struct sprof_address_note *seen = sprof_table_value(recording->notes, i);
    if (sprof_address_object(seen->address) < dsos->count)
      sprof_push(&dsos->items[sprof_address_object(seen->address)].notes, *seen);
  }
  sprof_foreach (dso, dsos)
    dso->share = total > 0 ? dso->share / total : 0;
}

// One step, for all DSOs. It changes only the DSO at hand.
struct stage {
  struct sprof_dsos *dsos;
  enum { STEP_LOAD, STEP_PREPARE, STEP_INDEX, STEP_COUNT } step;
  enum sprof_source source;
  uint64_t grain;
  struct sprof_error **errors;
};

static void take_step(void *context, size_t number, size_t thread) {
  (void)thread;
  const struct stage *stage = context;
  struct sprof_dso *dso = &stage->dsos->items[number];
  if (stage->step == STEP_LOAD && dso->binary)
    stage->errors[number] = sprof_dso_load(dso);
  else if (stage->step == STEP_PREPARE && dso->loaded)
    stage->errors[number] = sprof_dso_prepare(dso, stage->dsos);
  else if (stage->step == STEP_INDEX && dso->is_mappable)
    stage->errors[number] = sprof_dso_index(dso);
  else if (stage->step == STEP_COUNT && dso->counted)
    sprof_dso_count(dso, stage->source, stage->grain);
}

// A file that cannot be read spoils only its own samples, unless the user asked for it.
static struct sprof_error *run_stage(struct stage stage, size_t threads) {
  SPROF_AUTO struct sprof_error **errors = stage.errors =
      SPROF_NEW(struct sprof_error *, stage.dsos->count);
  sprof_parallel_for(stage.dsos->count, threads, take_step, &stage);
  struct sprof_error *first = NULL;
  sprof_foreach (dso, stage.dsos) {
    struct sprof_error *error = errors[dso->number];
    if (error && !dso->named)
      dso->problem = error;
    else if (first)
      sprof_error_destroy(error);
    else
      first = error;
  }
  return first;
}

// Whoever builds with the plugin is not about to rebuild the C library too.
static void leave_out_runtime(struct sprof_dsos *dsos) {
  bool any_map = false;
  sprof_foreach (dso, dsos)
    any_map |= dso->map && dso->share > 0;
  sprof_foreach (dso, dsos)
    dso->is_minor |= any_map && !dso->map && sprof_dso_is_runtime(dso);
}

static struct sprof_error *count_all(const struct sprof_recording *recording,
                                     const struct sprof_symbolize_options *options,
                                     struct sprof_dsos *dsos) {
  distribute(recording, dsos);
  SPROF_TRY(sprof_dsos_locate(dsos, options));
  SPROF_TRY(run_stage((struct stage){.dsos = dsos, .step = STEP_LOAD}, options->threads));
  leave_out_runtime(dsos);
  SPROF_TRY(run_stage((struct stage){.dsos = dsos, .step = STEP_PREPARE}, options->threads));
  // Ticks beside counted executions would be on another scale.
  uint64_t grain = recording->source == SPROF_SOURCE_TIME
                       ? sprof_ticks_estimate(dsos, recording->grain)
                       : recording->grain;
  SPROF_TRY(run_stage((struct stage){.dsos = dsos, .step = STEP_INDEX}, options->threads));
  sprof_foreach (dso, dsos)
    if (dso->counted)
      sprof_dso_find_calls(dso, dsos);
  SPROF_TRY(run_stage((struct stage){dsos, STEP_COUNT, recording->source, grain, NULL},
                      options->threads));
  return sprof_dsos_report_losses(dsos, options);
}

// The largest part becomes the whole, which spares copying it.
static struct sprof_profile *gather(struct sprof_dsos *dsos) {
  struct sprof_dso *largest = dsos->items;
  sprof_foreach (dso, dsos)
    if (dso->placed > largest->placed)
      largest = dso;
  struct sprof_profile *profile = largest->profile;
  largest->profile = NULL;
  sprof_foreach (dso, dsos)
    if (dso->profile && dso->placed > 0)
      sprof_profile_add(profile, dso->profile, SPROF_ONE);
  sprof_dsos_add_costs(dsos, profile);
  return profile;
}

struct sprof_error *sprof_symbolize(const struct sprof_recording *recording,
                                    const struct sprof_symbolize_options *options,
                                    struct sprof_profile **ret) {
  SPROF_AUTO struct sprof_dsos dsos = {0};
  struct sprof_error *error = count_all(recording, options, &dsos);
  if (!error) {
    *ret = gather(&dsos);
    (*ret)->period = recording->period;
    // The ranges that ticks are turned into are estimates.
    bool saw_ranges =
        recording->samples && recording->now && recording->source != SPROF_SOURCE_TIME;
    sprof_profile_set_sampling(*ret, recording->samples,
                               saw_ranges ? sprof_dsos_lone_share(&dsos) : -1);
  }
  sprof_foreach (dso, &dsos)
    sprof_dso_deinit(dso);
  return error;
}
