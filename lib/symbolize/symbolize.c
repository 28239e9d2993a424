// Sorts a recording's tallies by object, takes each object through its steps, and adds them up.
#include "symbolize.h"

#include "profile/coverage.h"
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

// A file that cannot be read spoils only its own samples, unless the user asked for it.
static struct sprof_error *isolate(struct sprof_dso *dso, struct sprof_error *error) {
  if (error && !dso->named) {
    dso->problem = error;
    return NULL;
  }
  return error;
}

static struct sprof_error *count_all(const struct sprof_recording *recording,
                                     const struct sprof_symbolize_options *options,
                                     struct sprof_dsos *dsos) {
  distribute(recording, dsos);
  SPROF_TRY(sprof_dsos_locate(dsos, options));
  sprof_foreach (dso, dsos)
    if (dso->binary)
      SPROF_TRY(isolate(dso, sprof_dso_load(dso)));
  sprof_foreach (dso, dsos)
    if (dso->loaded)
      SPROF_TRY(isolate(dso, sprof_dso_prepare(dso, dsos)));
  // Ticks beside counted executions would be on another scale.
  uint64_t grain = recording->source == SPROF_SOURCE_TIME
                       ? sprof_ticks_estimate(dsos, recording->grain)
                       : recording->grain;
  sprof_foreach (dso, dsos)
    if (dso->is_mappable)
      SPROF_TRY(isolate(dso, sprof_dso_index(dso)));
  sprof_foreach (dso, dsos)
    if (dso->counted)
      sprof_dso_count(dso, dsos, recording->source, grain);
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
