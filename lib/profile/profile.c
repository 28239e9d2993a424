#include "profile.h"

#include <stdlib.h>

#include "sorted.h"
#include "support/file.h"
#include "support/table.h"

const char *const sprof_source_words[] = {"exact", "bursts",   "branch-records",
                                          "time",  "imported", NULL};

struct sprof_profile *sprof_profile_create_feeding(struct sprof_feed *feed) {
  struct sprof_profile *profile = SPROF_NEW(struct sprof_profile, 1);
  profile->feed = feed;
  profile->pool = feed ? feed->sum->pool : sprof_pool_create();
  profile->by_symbol = sprof_table_create(sizeof(struct sprof_function));
  return profile;
}

struct sprof_profile *sprof_profile_create(void) {
  return sprof_profile_create_feeding(NULL);
}

static void destroy_functions(struct sprof_table *by_symbol) {
  for (size_t i = 0; i < sprof_table_count(by_symbol); i++) {
    struct sprof_function *function = sprof_table_value(by_symbol, i);
    sprof_instance_destroy(function->root);
    free(function->shares.items);
  }
  sprof_table_destroy(by_symbol);
}

void sprof_profile_destroy(struct sprof_profile *profile) {
  if (!profile)
    return;
  destroy_functions(profile->by_symbol);
  sprof_foreach (program, &profile->programs) {
    free((*program)->units.items);
    free(*program);
  }
  free(profile->functions.items);
  free(profile->programs.items);
  free(profile->listed_names.items);
  free(profile->costs.items);
  free(profile->builds.items);
  if (!profile->feed)
    sprof_pool_destroy(profile->pool);
  free(profile);
}

void sprof_profile_cleanup(struct sprof_profile **profile) {
  sprof_profile_destroy(*profile);
}

struct sprof_function *sprof_profile_function(struct sprof_profile *profile,
                                              const struct sprof_symbol *symbol) {
  bool added;
  struct sprof_function *function =
      sprof_table_get(profile->by_symbol, &symbol, sizeof(void *), &added);
  if (added) {
    function->root = sprof_instance_create(symbol);
    sprof_push(&profile->functions, function);
  }
  return function;
}

void sprof_profile_keep(struct sprof_profile *profile, struct sprof_function *const *kept,
                        size_t count) {
  struct sprof_table *old = profile->by_symbol;
  profile->by_symbol = sprof_table_create(sizeof(struct sprof_function));
  profile->functions.count = 0;
  for (size_t i = 0; i < count; i++) {
    struct sprof_function *function = sprof_profile_function(profile, kept[i]->root->symbol);
    struct sprof_function empty = *function;
    *function = *kept[i];
    *kept[i] = empty;
  }
  destroy_functions(old);
}

void sprof_function_ran_at(struct sprof_function *function, uint64_t time) {
  function->first_run = sprof_earlier_run(function->first_run, time);
}

void sprof_function_add_share(struct sprof_function *function, uint64_t program, uint64_t samples) {
  struct sprof_share *share = sorted_get(&function->shares, SPROF_ORDER(item->program, program),
                                         (struct sprof_share){program, 0});
  share->samples = sprof_add(share->samples, samples);
}

static const char *intern(struct sprof_profile *profile, const char *text) {
  return sprof_pool_string(profile->pool, text, strlen(text));
}

bool sprof_same_source(struct sprof_unit a, struct sprof_unit b) {
  unsigned shared = sprof_path_common_tail(a.path, b.path);
  return shared > 1 || (shared && (!strchr(a.path, '/') || !strchr(b.path, '/') ||
                                   (*a.owner && !strcmp(a.owner, b.owner))));
}

static int by_unit(const void *left, const void *right) {
  const struct sprof_unit *a = left, *b = right;
  int order = strcmp(a->path, b->path);
  return order ? order : strcmp(a->owner, b->owner);
}

const struct sprof_program *sprof_profile_program(struct sprof_profile *profile, const char *name,
                                                  const struct sprof_unit *units, size_t count) {
  struct sprof_program sought = {.name = intern(profile, name)};
  for (size_t i = 0; i < count; i++)
    sprof_push(&sought.units, {intern(profile, units[i].path), intern(profile, units[i].owner)});
  sprof_sort_unique(&sought.units, by_unit);
  sprof_foreach (unit, &sought.units) {
    sought.id = sprof_hash(unit->path, strlen(unit->path), sought.id);
    sought.id = sprof_hash(unit->owner, strlen(unit->owner), sought.id);
  }

  struct sprof_program *program = *sorted_get(
      &profile->programs, SPROF_ORDER((*item)->id, sought.id), SPROF_NEW(struct sprof_program, 1));
  if (!program->name) {
    *program = sought;
    return program;
  }
  free(sought.units.items);
  if (strcmp(sought.name, program->name) < 0)
    program->name = sought.name;
  return program;
}

size_t sprof_profile_find_program(const struct sprof_profile *profile, uint64_t id) {
  size_t index;
  bool found = sorted_search(&profile->programs, index, SPROF_ORDER((*item)->id, id));
  return found ? index : profile->programs.count;
}

static int by_text(const void *a, const void *b) {
  return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void sprof_profile_sort_names(struct sprof_profile *profile) {
  sprof_sort_unique(&profile->listed_names, by_text);
}

static int by_symbol(const void *left, const void *right) {
  const struct sprof_function *const *a = left, *const *b = right;
  return sprof_symbol_compare((*a)->root->symbol, (*b)->root->symbol);
}

void sprof_profile_sort(struct sprof_profile *profile) {
  sprof_sort_unique(&profile->functions, by_symbol);
  sprof_profile_sort_names(profile);
}

uint64_t sprof_profile_total(const struct sprof_profile *profile) {
  uint64_t total = 0;
  sprof_foreach (function, &profile->functions)
    total = sprof_add(total, (*function)->root->total);
  return total;
}
