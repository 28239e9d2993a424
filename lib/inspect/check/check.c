#include "check.h"

#include <elf.h>
#include <fts.h>
#include <math.h>
#include <stdlib.h>

#include "binary/binary.h"
#include "identify.h"
#include "support/file.h"
#include "support/table.h"

// The binaries that are builds of one program of the profile.
struct builds {
  struct sprof_table *outcomes; // by body; the best, where units differ
  size_t units, units_without_profile, units_with_other_profile;
};

struct sprof_checker {
  const struct sprof_profile *profile;
  uint64_t checksum;
  struct sprof_table *symbols_by_id;
  struct sprof_table *builds;  // by program; 0 stands for samples of no known program
  struct sprof_table *effects; // by symbol
  struct sprof_check *check;
};

void sprof_check_deinit(struct sprof_check *check) {
  free(check->bodies.items);
}

static void index_symbols(struct sprof_table *index, const struct sprof_instance *instance) {
  const struct sprof_symbol *symbol = instance->symbol;
  *(const struct sprof_symbol **)sprof_table_get(index, &symbol->id, sizeof symbol->id, NULL) =
      symbol;
  sprof_foreach (child, &instance->children)
    index_symbols(index, *child);
}

static uint64_t merit(const struct sprof_outcome *outcome) {
  return 2 * (uint64_t)outcome->samples_placed + (outcome->status == SPROF_MATCHED);
}

static void add_build(struct sprof_checker *checker, uint64_t program,
                      const struct sprof_blockmap *map) {
  struct builds *builds = sprof_table_get(checker->builds, &program, sizeof program, NULL);
  if (!builds->outcomes)
    builds->outcomes = sprof_table_create(sizeof(struct sprof_outcome));
  const struct sprof_unit *names;
  for (size_t i = sprof_blockmap_units(map, &names); i--;) {
    const struct sprof_blockmap_unit *unit = sprof_blockmap_unit_at(map, i);
    builds->units++;
    if (unit->profile != checker->checksum) {
      ++*(unit->profile ? &builds->units_with_other_profile : &builds->units_without_profile);
      continue;
    }
    sprof_foreach (outcome, &unit->outcomes) {
      bool added;
      struct sprof_outcome *best =
          sprof_table_get(builds->outcomes, &outcome->body, sizeof outcome->body, &added);
      if (added || merit(outcome) > merit(best))
        *best = *outcome;
    }
  }
}

static struct sprof_error *hear_map(struct sprof_checker *checker, const char *path,
                                    struct sprof_cursor section) {
  struct sprof_blockmap *map;
  SPROF_TRY(
      sprof_error_prefix(sprof_blockmap_read(section, checker->profile->pool, &map), "%s", path));
  SPROF_AUTO struct sprof_programs programs = {0};
  checker->check->binaries++;
  checker->check->sampled_binaries +=
      sprof_identify_build(map, path, checker->profile, checker->symbols_by_id, &programs) ||
      !checker->profile->programs.count;
  sprof_foreach (program, &programs)
    add_build(checker, (*program)->id, map);
  add_build(checker, 0, map);
  sprof_blockmap_destroy(map);
  return NULL;
}

// A file that was only found in a folder may be anything.
static struct sprof_error *hear_file(struct sprof_checker *checker, const char *path, bool named) {
  struct sprof_binary *binary;
  struct sprof_error *error = sprof_binary_open(path, &binary);
  if (error) {
    if (named)
      return error;
    sprof_error_destroy(error);
    return NULL;
  }
  struct sprof_cursor section;
  error = sprof_binary_section(binary, SPROF_BLOCKMAP_SECTION, &section);
  if (!error && sprof_cursor_left(&section))
    error = hear_map(checker, path, section);
  else if (!error && named)
    error = sprof_error_create(
        "%s: no block map; build it with the flags from 'sprof flags PROFILE', and "
        "check it before it is stripped, or with its debug file installed",
        path);
  sprof_binary_destroy(binary);
  return error;
}

static bool is_script_or_data(const char *path) {
  SPROF_CLEANUP(sprof_file_deinit) struct sprof_file file;
  struct sprof_error *error = sprof_file_init(&file, path);
  bool readable = !error;
  sprof_error_destroy(error);
  return readable && (file.size < SELFMAG || memcmp(file.data, ELFMAG, SELFMAG) != 0);
}

// A list of a package's files holds more than its programs.
static struct sprof_error *hear_path(struct sprof_checker *checker, const char *path,
                                     bool in_list) {
  char *const roots[] = {(char *)path, NULL};
  FTS *walk = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);
  if (!walk)
    return sprof_error_system("%s", path);
  struct sprof_error *error = NULL;
  for (const FTSENT *entry; !error && (entry = fts_read(walk));) {
    bool named = entry->fts_level == FTS_ROOTLEVEL;
    if (named && in_list && entry->fts_info == FTS_F && is_script_or_data(entry->fts_path))
      continue;
    if (entry->fts_info == FTS_DNR)
      error = sprof_error_create("%s: %s", entry->fts_path, strerror(entry->fts_errno));
    else if (entry->fts_info == FTS_F ||
             (named && entry->fts_info != FTS_D && entry->fts_info != FTS_DP))
      error = hear_file(checker, entry->fts_path, named);
  }
  fts_close(walk);
  return error;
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

static void weigh_instance(const struct sprof_checker *checker,
                           const struct sprof_instance *instance, const struct builds *builds,
                           double share) {
  sprof_foreach (child, &instance->children)
    weigh_instance(checker, *child, builds, share);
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
  struct sprof_body_effect *body = sprof_table_get(checker->effects, &symbol, sizeof(void *), NULL);
  body->symbol = symbol;
  body->reason = reason_for(builds, outcome);
  divide(body->samples, share * (double)sprof_instance_samples(instance), effect,
         outcome ? outcome->samples_placed : 0);
  divide(body->records, share * (double)records, effect, outcome ? outcome->records_placed : 0);
}

static void weigh_function(const struct sprof_checker *checker,
                           const struct sprof_function *function) {
  const struct sprof_instance *root = function->root;
  double unclaimed = 1;
  sprof_foreach (share, &function->shares) {
    const struct builds *builds =
        sprof_table_find(checker->builds, &share->program, sizeof share->program);
    double part = root->total ? (double)share->samples / (double)root->total : 0;
    unclaimed -= part;
    if (builds || !checker->check->sampled_binaries)
      weigh_instance(checker, root, builds, part);
  }
  if (unclaimed * (double)root->total >= 1 && unclaimed > 1e-9)
    weigh_instance(checker, root,
                   sprof_table_find(checker->builds, &(uint64_t){0}, sizeof(uint64_t)), unclaimed);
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

static void sum_up(const struct sprof_checker *checker) {
  struct sprof_check *check = checker->check;
  sprof_foreach (function, &checker->profile->functions)
    weigh_function(checker, *function);
  for (size_t i = 0; i < sprof_table_count(checker->effects); i++) {
    const struct sprof_body_effect *body = sprof_table_value(checker->effects, i);
    sprof_push(&check->bodies, *body);
    for (int effect = 0; effect < SPROF_EFFECTS; effect++) {
      check->total += body->samples[effect];
      check->samples[effect] += body->samples[effect];
      check->records[effect] += body->records[effect];
    }
  }
  make_percentages(check->samples);
  make_percentages(check->records);
  sprof_sort(&check->bodies, by_falling_loss);
  check->advice = advice_for(check);
}

struct sprof_error *sprof_check_files(const struct sprof_profile *profile, uint64_t checksum,
                                      const char *const *paths, size_t path_count,
                                      struct sprof_check *ret) {
  *ret = (struct sprof_check){0};
  struct sprof_checker checker = {profile,
                                  checksum,
                                  sprof_table_create(sizeof(void *)),
                                  sprof_table_create(sizeof(struct builds)),
                                  sprof_table_create(sizeof(struct sprof_body_effect)),
                                  ret};
  sprof_foreach (function, &profile->functions)
    index_symbols(checker.symbols_by_id, (*function)->root);
  struct sprof_error *error = NULL;
  for (size_t i = 0; !error && i < path_count; i++)
    error = hear_path(&checker, paths[i], path_count > 1);
  if (!error && !ret->binaries)
    error = sprof_error_create(
        "%s%s: no file there has a block map; build with the flags from 'sprof flags PROFILE', "
        "and unpack packages first",
        paths[0], path_count > 1 ? " and the others" : "");
  if (!error)
    sum_up(&checker);

  for (size_t i = 0; i < sprof_table_count(checker.builds); i++)
    sprof_table_destroy(((struct builds *)sprof_table_value(checker.builds, i))->outcomes);
  sprof_table_destroy(checker.builds);
  sprof_table_destroy(checker.symbols_by_id);
  sprof_table_destroy(checker.effects);
  return error;
}
