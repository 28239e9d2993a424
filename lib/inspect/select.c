#include "select.h"

#include <libiberty/libiberty.h>
#include <stdlib.h>

#include "binary/binary.h"
#include "binary/elf_symbols.h"
#include "check/identify.h"
#include "support/table.h"

struct selection {
  const struct sprof_profile *profile;
  struct sprof_programs programs;
  struct sprof_table *names; // stems of the functions that the binaries define
};

static struct sprof_error *identify_by_map(struct selection *selection,
                                           struct sprof_binary *binary) {
  struct sprof_cursor section;
  struct sprof_blockmap *map;
  SPROF_TRY(sprof_binary_section(binary, SPROF_BLOCKMAP_SECTION, &section));
  if (!sprof_cursor_left(&section))
    return NULL;
  SPROF_TRY(sprof_blockmap_read(section, selection->profile->pool, &map));
  struct sprof_table *no_symbols = sprof_table_create(sizeof(void *));
  sprof_identify_build(map, binary->file->path, selection->profile, no_symbols,
                       &selection->programs);
  sprof_table_destroy(no_symbols);
  sprof_blockmap_destroy(map);
  return NULL;
}

static void identify_by_name(struct selection *selection, const struct sprof_elf *file) {
  SPROF_AUTO char *id = sprof_build_id_text(file->build_id);
  const char *name = lbasename(file->path);
  sprof_foreach (build, &selection->profile->builds)
    name = strcmp(build->id, id) != 0 ? name : build->name;
  sprof_foreach (program, &selection->profile->programs)
    if (!strcmp((*program)->name, name))
      sprof_push(&selection->programs, *program);
}

static void add_names(struct selection *selection, struct sprof_binary *binary) {
  SPROF_AUTO struct sprof_elf_functions functions =
      sprof_elf_functions_read(binary->file, sprof_binary_debug_file(binary));
  sprof_foreach (function, &functions)
    sprof_table_get(selection->names, function->name, sprof_name_stem(function->name), NULL);
}

static struct sprof_error *add_binary(struct selection *selection, const char *path) {
  struct sprof_binary *binary;
  SPROF_TRY(sprof_binary_open(path, &binary));
  size_t known = selection->programs.count;
  struct sprof_error *error = sprof_error_prefix(identify_by_map(selection, binary), "%s", path);
  if (!selection->profile->programs.count)
    add_names(selection, binary);
  else if (selection->programs.count == known)
    identify_by_name(selection, binary->file);
  sprof_binary_destroy(binary);
  if (!error && selection->profile->programs.count && selection->programs.count == known)
    return sprof_error_create("%s: the profile has no samples of this program; 'sprof show' lists "
                              "those that it has",
                              path);
  return error;
}

static bool is_chosen(const struct selection *selection, uint64_t id) {
  sprof_foreach (program, &selection->programs)
    if ((*program)->id == id)
      return true;
  return false;
}

// A function that several programs ran has their counts in one tree, of which a share is kept.
static void copy_function(const struct selection *selection, const struct sprof_function *function,
                          struct sprof_profile *result) {
  const struct sprof_symbol *symbol = function->root->symbol;
  struct sprof_ratio part = {0, 0};
  sprof_foreach (share, &function->shares) {
    part.denominator = sprof_add(part.denominator, share->samples);
    part.numerator =
        sprof_add(part.numerator, is_chosen(selection, share->program) ? share->samples : 0);
  }
  if (sprof_table_find(selection->names, symbol->name, sprof_name_stem(symbol->name)))
    part = SPROF_ONE;
  if (!part.numerator)
    return;
  struct sprof_function *copy =
      sprof_profile_function(result, sprof_pool_symbol(result->pool, symbol));
  sprof_instance_add(copy->root, function->root, part, result->pool);
  sprof_function_add_facts(copy, function);
  sprof_foreach (share, &function->shares)
    if (is_chosen(selection, share->program))
      sprof_function_add_share(copy, share->program, share->samples);
}

static struct sprof_profile *copy_chosen(const struct selection *selection) {
  const struct sprof_profile *profile = selection->profile;
  struct sprof_profile *result = sprof_profile_create();
  sprof_foreach (function, &profile->functions)
    copy_function(selection, *function, result);
  sprof_foreach (program, &selection->programs)
    sprof_profile_program(result, (*program)->name, (*program)->units.items,
                          (*program)->units.count);
  SPROF_AUTO struct sprof_builds builds = {0};
  sprof_foreach (build, &profile->builds) {
    bool is_kept = false;
    sprof_foreach (program, &result->programs)
      is_kept |= !strcmp(build->name, (*program)->name);
    if (is_kept)
      sprof_push(&builds, *build);
  }
  sprof_profile_add_builds(result, &builds, SPROF_ONE);
  result->period = profile->period;
  result->sampling = profile->sampling;
  result->llvm_flags = profile->llvm_flags;
  return result;
}

struct sprof_error *sprof_select_programs(struct sprof_profile **profile,
                                          const char *const *binaries, size_t count) {
  struct selection selection = {.profile = *profile, .names = sprof_table_create(0)};
  struct sprof_error *error = NULL;
  for (size_t i = 0; i < count && !error; i++)
    error = add_binary(&selection, binaries[i]);
  SPROF_AUTO_PROFILE struct sprof_profile *chosen = error ? NULL : copy_chosen(&selection);
  free((void *)selection.programs.items);
  sprof_table_destroy(selection.names);
  SPROF_TRY(error);
  if (!sprof_profile_total(chosen))
    return sprof_error_create("%s defines none of the profile's functions; give the program that "
                              "was sampled, not stripped",
                              binaries[0]);
  sprof_profile_destroy(*profile);
  *profile = chosen;
  chosen = NULL;
  return NULL;
}
