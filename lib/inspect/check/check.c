#include "check.h"

#include <math.h>
#include <stdlib.h>

#include "identify.h"
#include "support/table.h"

// The binaries that are builds of one program of the profile.
struct builds {
  struct sprof_table *outcomes; // by body; the best, where units differ
  size_t units, units_without_profile, units_with_other_profile;
};

static void index_symbols(struct sprof_table *index, const struct sprof_instance *instance) {
  const struct sprof_symbol *symbol = instance->symbol;
  *(const struct sprof_symbol **)sprof_table_get(index, &symbol->id, sizeof symbol->id, NULL) =
      symbol;
  sprof_foreach (child, &instance->children)
    index_symbols(index, *child);
}

void sprof_check_init(struct sprof_check *check, const struct sprof_profile *profile,
                      uint64_t checksum) {
  *check =
      (struct sprof_check){profile, checksum, .symbols_by_id = sprof_table_create(sizeof(void *)),
                           .builds = sprof_table_create(sizeof(struct builds))};
  sprof_foreach (function, &profile->functions)
    index_symbols(check->symbols_by_id, (*function)->root);
}

void sprof_check_deinit(struct sprof_check *check) {
  for (size_t i = 0; i < sprof_table_count(check->builds); i++)
    sprof_table_destroy(((struct builds *)sprof_table_value(check->builds, i))->outcomes);
  sprof_table_destroy(check->builds);
  sprof_table_destroy(check->symbols_by_id);
  free(check->bodies.items);
}

static uint64_t preference(const struct sprof_outcome *outcome) {
  return 2 * (uint64_t)outcome->samples_placed + (outcome->status == SPROF_MATCHED);
}

static void add_build(struct sprof_check *check, uint64_t program,
                      const struct sprof_blockmap *map) {
  struct builds *builds = sprof_table_get(check->builds, &program, sizeof program, NULL);
  if (!builds->outcomes)
    builds->outcomes = sprof_table_create(sizeof(struct sprof_outcome));
  const struct sprof_unit *names;
  for (size_t i = sprof_blockmap_units(map, &names); i--;) {
    const struct sprof_blockmap_unit *unit = sprof_blockmap_unit_at(map, i);
    builds->units++;
    if (unit->profile != check->checksum) {
      ++*(unit->profile ? &builds->units_with_other_profile : &builds->units_without_profile);
      continue;
    }
    sprof_foreach (outcome, &unit->outcomes) {
      bool added;
      struct sprof_outcome *best =
          sprof_table_get(builds->outcomes, &outcome->body, sizeof outcome->body, &added);
      if (added || preference(outcome) > preference(best))
        *best = *outcome;
    }
  }
}

struct sprof_error *sprof_check_add(struct sprof_check *check, const char *path,
                                    struct sprof_cursor section) {
  struct sprof_blockmap *map;
  SPROF_TRY(
      sprof_error_prefix(sprof_blockmap_read(section, check->profile->pool, &map), "%s", path));
  SPROF_AUTO struct sprof_programs programs = {0};
  check->binaries++;
  check->sampled_binaries +=
      sprof_identify_build(map, path, check->profile, check->symbols_by_id, &programs) ||
      !check->profile->programs.count;
  sprof_foreach (program, &programs)
    add_build(check, (*program)->id, map);
  add_build(check, 0, map);
  if (check->decisions)
    sprof_decisions_add(check->decisions, map, check->symbols_by_id, check->profile->pool);
  sprof_blockmap_destroy(map);
  return NULL;
}

static const char without_profile[] = "compiled without a profile";
static const char other_profile[] = "compiled with another profile";
static const char unoptimized[] = "compiled without optimization";
static const char other_program[] = "sampled in another program";

static const char *reason_for(const struct builds *builds, const struct sprof_outcome *outcome) {
  static const char *const reasons[SPROF_MATCH_STATUSES] = {
      [SPROF_MATCHED] = "unchanged",
      [SPROF_RECOVERED] = "changed, and matched again",
      [SPROF_RENAMED] = "renamed or moved, and found again",
      [SPROF_TOO_DIFFERENT] = "changed too much",
      [SPROF_UNOPTIMIZED] = unoptimized,
  };
  if (outcome)
    return reasons[outcome->status];
  if (!builds)
    return other_program;
  if (2 * (builds->units_without_profile + builds->units_with_other_profile) > builds->units)
    return builds->units_without_profile > builds->units_with_other_profile ? without_profile
                                                                            : other_profile;
  return builds->units_without_profile + builds->units_with_other_profile
             ? "not found, or its unit was not compiled with this profile"
             : "not found in the build";
}

static void divide(double effects[SPROF_EFFECTS], double amount, enum sprof_effect effect,
                   uint32_t placed) {
  effects[effect] += amount * placed / SPROF_MILLION;
  effects[SPROF_EFFECT_DROPPED] += amount * (SPROF_MILLION - placed) / SPROF_MILLION;
}

static void weigh_instance(const struct sprof_check *check, const struct sprof_instance *instance,
                           const struct builds *builds, double share, struct sprof_table *bodies) {
  sprof_foreach (child, &instance->children)
    weigh_instance(check, *child, builds, share, bodies);
  const struct sprof_symbol *symbol = instance->symbol;
  size_t records = 0;
  sprof_foreach (record, &instance->records)
    records += record->count != 0;
  if (!records)
    return;
  const struct sprof_outcome *outcome =
      builds ? sprof_table_find(builds->outcomes, &symbol->id, sizeof symbol->id) : NULL;
  enum sprof_effect effect =
      outcome && outcome->status == SPROF_MATCHED ? SPROF_EFFECT_MATCHED : SPROF_EFFECT_RECOVERED;
  struct sprof_body_effect *body = sprof_table_get(bodies, &symbol, sizeof(void *), NULL);
  body->symbol = symbol;
  body->reason = reason_for(builds, outcome);
  divide(body->samples, share * (double)sprof_instance_samples(instance), effect,
         outcome ? outcome->samples_placed : 0);
  divide(body->records, share * (double)records, effect, outcome ? outcome->records_placed : 0);
}

static void weigh_function(const struct sprof_check *check, const struct sprof_function *function,
                           struct sprof_table *bodies) {
  const struct sprof_instance *root = function->root;
  double unassigned = 1;
  sprof_foreach (share, &function->shares) {
    const struct builds *builds =
        sprof_table_find(check->builds, &share->program, sizeof share->program);
    double part = root->total ? (double)share->samples / (double)root->total : 0;
    unassigned -= part;
    if (builds || !check->sampled_binaries)
      weigh_instance(check, root, builds, part, bodies);
  }
  if (unassigned * (double)root->total >= 1 && unassigned > 1e-9)
    weigh_instance(check, root, sprof_table_find(check->builds, &(uint64_t){0}, sizeof(uint64_t)),
                   unassigned, bodies);
}

// To hundredths, with the remainder dropped, so that the three add up as printed.
static void make_percentages(double effects[SPROF_EFFECTS]) {
  double whole = effects[SPROF_EFFECT_MATCHED] + effects[SPROF_EFFECT_RECOVERED] +
                 effects[SPROF_EFFECT_DROPPED];
  double scale = whole > 0 ? 1e4 / whole : 0;
  double matched = round(effects[SPROF_EFFECT_MATCHED] * scale);
  double placed = round((effects[SPROF_EFFECT_MATCHED] + effects[SPROF_EFFECT_RECOVERED]) * scale);
  effects[SPROF_EFFECT_MATCHED] = matched / 100;
  effects[SPROF_EFFECT_RECOVERED] = (placed - matched) / 100;
  effects[SPROF_EFFECT_DROPPED] = (1e4 - placed) / 100;
}

static int by_falling_loss(const void *left, const void *right) {
  const struct sprof_body_effect *a = left, *b = right;
  int order = SPROF_ORDER(b->samples[SPROF_EFFECT_DROPPED], a->samples[SPROF_EFFECT_DROPPED]);
  return order ? order : sprof_symbol_compare(a->symbol, b->symbol);
}

static const char *advice_for(const struct sprof_check *check) {
  const char *reason = check->bodies.count ? check->bodies.items[0].reason : other_program;
  if (reason == unoptimized)
    return "hot code was compiled at -O0 or -Og, where a profile does nothing; compile it with "
           "-O2, and look for an optimize pragma or attribute on it";
  if (reason == other_program)
    return "the profile has no samples of this program; record this one";
  if (reason == without_profile || reason == other_profile)
    return "the program was not built with this profile; rebuild all of it with the flags from "
           "'sprof flags PROFILE'";
  return "the source has changed since the profile was recorded; record again";
}

void sprof_check_finish(struct sprof_check *check) {
  struct sprof_table *bodies = sprof_table_create(sizeof(struct sprof_body_effect));
  sprof_foreach (function, &check->profile->functions)
    weigh_function(check, *function, bodies);
  for (size_t i = 0; i < sprof_table_count(bodies); i++) {
    const struct sprof_body_effect *body = sprof_table_value(bodies, i);
    sprof_push(&check->bodies, *body);
    for (int effect = 0; effect < SPROF_EFFECTS; effect++) {
      check->total += body->samples[effect];
      check->samples[effect] += body->samples[effect];
      check->records[effect] += body->records[effect];
    }
  }
  sprof_table_destroy(bodies);
  make_percentages(check->samples);
  make_percentages(check->records);
  sprof_sort(&check->bodies, by_falling_loss);
  check->advice = advice_for(check);
}

json_t *sprof_effects_json(const double amounts[SPROF_EFFECTS]) {
  return json_pack("{sf sf sf}", "matched", amounts[SPROF_EFFECT_MATCHED], "recovered",
                   amounts[SPROF_EFFECT_RECOVERED], "dropped", amounts[SPROF_EFFECT_DROPPED]);
}
