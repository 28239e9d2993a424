// Sorts a recording's tallies by object, takes each object through its steps, and adds them up.
#include "module.h"

static void distribute(const struct sprof_recording *recording, struct sprof_modules *modules) {
  sprof_foreach (object, &recording->objects)
    sprof_push(modules,
               (struct sprof_module){.object = object, .number = (uint32_t)modules->count});
  double total = 0;
  for (int kind = 0; kind < SPROF_TALLY_KINDS; kind++) {
    for (size_t i = 0; i < sprof_table_count(recording->tallies[kind]); i++) {
      const struct sprof_tally *tally = sprof_table_value(recording->tallies[kind], i);
      uint32_t object = sprof_address_object(tally->from);
      bool is_span = sprof_is_span(kind);
      if (object >= modules->count ||
          (is_span && (tally->to < tally->from || sprof_address_object(tally->to) != object)))
        continue;
      sprof_push(&modules->items[object].tallies[kind], *tally);
      double weight = is_span ? sprof_tally_weight(tally) : 0;
      modules->items[object].share += weight;
      total += weight;
    }
  }
  sprof_foreach (module, modules)
    module->share = total > 0 ? module->share / total : 0;
}

// A file that cannot be read spoils only its own samples, unless the user asked for it.
static struct sprof_error *contain(struct sprof_module *module, struct sprof_error *error) {
  if (error && !module->named) {
    module->problem = error;
    return NULL;
  }
  return error;
}

static struct sprof_error *count_all(const struct sprof_recording *recording,
                                     const struct sprof_symbolize_options *options,
                                     struct sprof_modules *modules) {
  distribute(recording, modules);
  SPROF_TRY(sprof_modules_locate(modules, options));
  sprof_foreach (module, modules)
    if (module->binary)
      SPROF_TRY(contain(module, sprof_module_load(module)));
  sprof_foreach (module, modules)
    if (module->loaded)
      SPROF_TRY(contain(module, sprof_module_prepare(module, modules)));
  // Ticks beside counted executions would be on another scale.
  if (recording->source == SPROF_SOURCE_TIME)
    sprof_modules_spread_ticks(modules, recording->grain);
  sprof_foreach (module, modules)
    if (module->is_mappable)
      SPROF_TRY(contain(module, sprof_module_cover(module)));
  sprof_foreach (module, modules)
    if (module->coverage)
      sprof_module_count(module, modules, recording);
  return sprof_modules_judge(modules, options);
}

// The largest part becomes the whole, which spares copying it.
static struct sprof_profile *gather(struct sprof_modules *modules) {
  struct sprof_module *largest = modules->items;
  sprof_foreach (module, modules)
    if (module->placed > largest->placed)
      largest = module;
  struct sprof_profile *profile = largest->profile;
  largest->profile = NULL;
  sprof_foreach (module, modules)
    if (module->profile && module->placed > 0)
      sprof_profile_add(profile, module->profile, SPROF_ONE);
  return profile;
}

struct sprof_error *sprof_symbolize(const struct sprof_recording *recording,
                                    const struct sprof_symbolize_options *options,
                                    struct sprof_profile **ret) {
  SPROF_AUTO struct sprof_modules modules = {0};
  struct sprof_error *error = count_all(recording, options, &modules);
  if (!error)
    *ret = gather(&modules);
  sprof_foreach (module, &modules)
    sprof_module_deinit(module);
  return error;
}
