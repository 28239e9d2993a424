#include "verdict.h"

#include <elf.h>
#include <fts.h>
#include <math.h>
#include <stdlib.h>

#include "binary/binary.h"
#include "build.h"
#include "support/file.h"
#include "support/table.h"

// The binaries that are builds of one program of the profile.
struct builds {
  struct sprof_table *outcomes; // by body; the best, where units differ
  size_t units, units_without_profile, units_with_other_profile;
};

struct court {
  const struct sprof_profile *profile;
  uint64_t checksum;
  struct sprof_table *symbols_by_id;
  struct sprof_table *builds; // by program; 0 stands for samples of no known program
  struct sprof_table *fates;  // by symbol
  struct sprof_judgement *judgement;
};

void sprof_judgement_deinit(struct sprof_judgement *judgement) {
  free(judgement->bodies.items);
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

static void add_build(struct court *court, uint64_t program, const struct sprof_blockmap *map) {
  struct builds *builds = sprof_table_get(court->builds, &program, sizeof program, NULL);
  if (!builds->outcomes)
    builds->outcomes = sprof_table_create(sizeof(struct sprof_outcome));
  const struct sprof_unit *names;
  for (size_t i = sprof_blockmap_units(map, &names); i--;) {
    const struct sprof_blockmap_unit *unit = sprof_blockmap_unit_at(map, i);
    builds->units++;
    if (unit->profile != court->checksum) {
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

static struct sprof_error *hear_map(struct court *court, const char *path,
                                    struct sprof_cursor section) {
  struct sprof_blockmap *map;
  SPROF_TRY(
      sprof_error_prefix(sprof_blockmap_read(section, court->profile->pool, &map), "%s", path));
  SPROF_AUTO struct sprof_programs programs = {0};
  court->judgement->binaries++;
  court->judgement->sampled_binaries +=
      sprof_identify_build(map, path, court->profile, court->symbols_by_id, &programs) ||
      !court->profile->programs.count;
  sprof_foreach (program, &programs)
    add_build(court, (*program)->id, map);
  add_build(court, 0, map);
  sprof_blockmap_destroy(map);
  return NULL;
}

// A file that was only found in a folder may be anything.
static struct sprof_error *hear_file(struct court *court, const char *path, bool named) {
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
    error = hear_map(court, path, section);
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
static struct sprof_error *hear_path(struct court *court, const char *path, bool in_list) {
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
      error = hear_file(court, entry->fts_path, named);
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

static void divide(double fates[SPROF_FATES], double amount, enum sprof_fate fate,
                   uint32_t placed) {
  fates[fate] += amount * placed / SPROF_MILLION;
  fates[SPROF_FATE_DROPPED] += amount * (SPROF_MILLION - placed) / SPROF_MILLION;
}

static void judge_instance(const struct court *court, const struct sprof_instance *instance,
                           const struct builds *builds, double share) {
  sprof_foreach (child, &instance->children)
    judge_instance(court, *child, builds, share);
  const struct sprof_symbol *symbol = instance->symbol;
  size_t records = 0;
  sprof_foreach (record, &instance->records)
    records += record->count != 0;
  if (!records)
    return;
  const struct sprof_outcome *outcome =
      builds ? sprof_table_find(builds->outcomes, &symbol->id, sizeof symbol->id) : NULL;
  enum sprof_fate fate =
      outcome && outcome->status == SPROF_MATCHED ? SPROF_FATE_MATCHED : SPROF_FATE_RECOVERED;
  struct sprof_body_fate *body = sprof_table_get(court->fates, &symbol, sizeof(void *), NULL);
  body->symbol = symbol;
  body->reason = reason_for(builds, outcome);
  divide(body->samples, share * (double)sprof_instance_samples(instance), fate,
         outcome ? outcome->samples_placed : 0);
  divide(body->records, share * (double)records, fate, outcome ? outcome->records_placed : 0);
}

static void judge_function(const struct court *court, const struct sprof_function *function) {
  const struct sprof_instance *root = function->root;
  double unclaimed = 1;
  sprof_foreach (share, &function->shares) {
    const struct builds *builds =
        sprof_table_find(court->builds, &share->program, sizeof share->program);
    double part = root->total ? (double)share->samples / (double)root->total : 0;
    unclaimed -= part;
    if (builds || !court->judgement->sampled_binaries)
      judge_instance(court, root, builds, part);
  }
  if (unclaimed * (double)root->total >= 1 && unclaimed > 1e-9)
    judge_instance(court, root, sprof_table_find(court->builds, &(uint64_t){0}, sizeof(uint64_t)),
                   unclaimed);
}

// To hundredths, with the remainder dropped, so that the three add up as printed.
static void make_percentages(double fates[SPROF_FATES]) {
  double whole =
      fates[SPROF_FATE_MATCHED] + fates[SPROF_FATE_RECOVERED] + fates[SPROF_FATE_DROPPED];
  double scale = whole > 0 ? 1e4 / whole : 0;
  double matched = round(fates[SPROF_FATE_MATCHED] * scale);
  double placed = round((fates[SPROF_FATE_MATCHED] + fates[SPROF_FATE_RECOVERED]) * scale);
  fates[SPROF_FATE_MATCHED] = matched / 100;
  fates[SPROF_FATE_RECOVERED] = (placed - matched) / 100;
  fates[SPROF_FATE_DROPPED] = (1e4 - placed) / 100;
}

static int by_falling_loss(const void *left, const void *right) {
  const struct sprof_body_fate *a = left, *b = right;
  int order = SPROF_ORDER(b->samples[SPROF_FATE_DROPPED], a->samples[SPROF_FATE_DROPPED]);
  return order ? order : sprof_symbol_compare(a->symbol, b->symbol);
}

static const char *advice_for(const struct sprof_judgement *judgement) {
  const char *reason = judgement->bodies.count ? judgement->bodies.items[0].reason : other_program;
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

static void sum_up(const struct court *court) {
  struct sprof_judgement *judgement = court->judgement;
  sprof_foreach (function, &court->profile->functions)
    judge_function(court, *function);
  for (size_t i = 0; i < sprof_table_count(court->fates); i++) {
    const struct sprof_body_fate *body = sprof_table_value(court->fates, i);
    sprof_push(&judgement->bodies, *body);
    for (int fate = 0; fate < SPROF_FATES; fate++) {
      judgement->total += body->samples[fate];
      judgement->samples[fate] += body->samples[fate];
      judgement->records[fate] += body->records[fate];
    }
  }
  make_percentages(judgement->samples);
  make_percentages(judgement->records);
  sprof_sort(&judgement->bodies, by_falling_loss);
  judgement->advice = advice_for(judgement);
}

struct sprof_error *sprof_judge(const struct sprof_profile *profile, uint64_t checksum,
                                const char *const *paths, size_t path_count,
                                struct sprof_judgement *ret) {
  *ret = (struct sprof_judgement){0};
  struct court court = {profile,
                        checksum,
                        sprof_table_create(sizeof(void *)),
                        sprof_table_create(sizeof(struct builds)),
                        sprof_table_create(sizeof(struct sprof_body_fate)),
                        ret};
  sprof_foreach (function, &profile->functions)
    index_symbols(court.symbols_by_id, (*function)->root);
  struct sprof_error *error = NULL;
  for (size_t i = 0; !error && i < path_count; i++)
    error = hear_path(&court, paths[i], path_count > 1);
  if (!error && !ret->binaries)
    error = sprof_error_create(
        "%s%s: no file there has a block map; build with the flags from 'sprof flags PROFILE', "
        "and unpack packages first",
        paths[0], path_count > 1 ? " and the others" : "");
  if (!error)
    sum_up(&court);

  for (size_t i = 0; i < sprof_table_count(court.builds); i++)
    sprof_table_destroy(((struct builds *)sprof_table_value(court.builds, i))->outcomes);
  sprof_table_destroy(court.builds);
  sprof_table_destroy(court.symbols_by_id);
  sprof_table_destroy(court.fates);
  return error;
}
