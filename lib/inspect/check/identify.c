// A rebuild changes a program's file name and build ID, so it is recognized by its units.
#include "identify.h"

#include <libiberty/libiberty.h>

#include "support/parameter.h"
#include "support/table.h"

static SPROF_PARAMETER(
    min_similarity, "check.min-similarity", 0.5, 0.01, 1,
    "The share of all their units that two builds of one program have in common");

static void add(struct sprof_table *set, char kind, const char *text) {
  SPROF_AUTO char *key = sprof_asprintf("%c%s", kind, text);
  sprof_table_get(set, key, strlen(key), NULL);
}

static bool has(const struct sprof_table *set, char kind, const char *text) {
  SPROF_AUTO char *key = sprof_asprintf("%c%s", kind, text);
  return sprof_table_find(set, key, strlen(key));
}

enum { FILE_NAME = 'f', OWNER = 'o', MATCHED_PATH = 'p' };

// A unit lives on if its file name does, or its public symbol, or functions that it defined.
static struct sprof_table *traits_of(const struct sprof_blockmap *map,
                                     const struct sprof_table *symbols_by_id) {
  struct sprof_table *traits = sprof_table_create(0);
  const struct sprof_unit *units;
  for (size_t i = sprof_blockmap_units(map, &units); i--;) {
    add(traits, FILE_NAME, lbasename(units[i].path));
    if (*units[i].owner && strcmp(units[i].owner, "main") != 0)
      add(traits, OWNER, units[i].owner);
    sprof_foreach (outcome, &sprof_blockmap_unit_at(map, i)->outcomes) {
      const struct sprof_symbol *const *symbol =
          sprof_table_find(symbols_by_id, &outcome->body, sizeof outcome->body);
      if (symbol && outcome->status != SPROF_TOO_DIFFERENT)
        add(traits, MATCHED_PATH, (*symbol)->path);
    }
  }
  return traits;
}

static double similarity(const struct sprof_program *program, const struct sprof_table *traits,
                         size_t unit_count) {
  size_t common = 0;
  sprof_foreach (unit, &program->units)
    common += has(traits, FILE_NAME, lbasename(unit->path)) || has(traits, OWNER, unit->owner) ||
              has(traits, MATCHED_PATH, unit->path);
  common = common < unit_count ? common : unit_count;
  return common ? (double)common / (double)(program->units.count + unit_count - common) : 0;
}

size_t sprof_identify_build(const struct sprof_blockmap *map, const char *path,
                            const struct sprof_profile *profile,
                            const struct sprof_table *symbols_by_id, struct sprof_programs *ret) {
  const struct sprof_unit *units;
  size_t unit_count = sprof_blockmap_units(map, &units), before = ret->count;
  struct sprof_table *traits = traits_of(map, symbols_by_id);
  SPROF_AUTO double *scores = SPROF_NEW(double, profile->programs.count);
  double best = min_similarity;
  for (size_t i = 0; i < profile->programs.count; i++) {
    scores[i] = similarity(profile->programs.items[i], traits, unit_count);
    best = scores[i] > best ? scores[i] : best;
  }
  sprof_table_destroy(traits);
  // A merged profile may hold several versions of the program, of which only one is the most
  // similar.
  for (size_t i = 0; i < profile->programs.count; i++) {
    const struct sprof_program *program = profile->programs.items[i];
    if (scores[i] == best ||
        (scores[i] >= min_similarity && !strcmp(program->name, lbasename(path))))
      sprof_push(ret, program);
  }
  return ret->count - before;
}
