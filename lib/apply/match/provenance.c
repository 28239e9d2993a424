// Whose code a body was. Paths move, owners are renamed, and different units may share either.
#include <libiberty/libiberty.h>
#include <stdlib.h>

#include "matcher.h"
#include "support/file.h"

// Whether one path is a tail of the other.
static bool paths_agree(const char *a, const char *b) {
  unsigned tail = sprof_path_common_tail(a, b);
  return tail && (tail == sprof_path_common_tail(a, a) || tail == sprof_path_common_tail(b, b));
}

// Unlike a header, such a file is normally part of one unit of a program.
static bool is_source(const char *path) {
  static const char *const suffixes[] = {".c", ".cc", ".cp", ".cpp", ".cxx", ".c++", ".m", ".mm"};
  const char *suffix = strrchr(path, '.');
  for (size_t i = 0; suffix && i < sizeof suffixes / sizeof *suffixes; i++)
    if (!strcasecmp(suffix, suffixes[i]))
      return true;
  return false;
}

bool sprof_is_in_own_source(const struct sprof_matcher *matcher, const struct sprof_symbol *local) {
  return sprof_is_in_main_file(matcher, local) || is_source(local->path);
}

// The public function of that name in the unit's own sources, or NULL.
static const struct sprof_symbol *find_public(struct sprof_matcher *matcher, const char *name) {
  const struct sprof_local *found = sprof_matcher_named(matcher, name);
  const struct sprof_symbol *local = found ? found->match.local : NULL;
  return local && !*local->owner && sprof_is_in_own_source(matcher, local) ? local : NULL;
}

static bool owns(struct sprof_matcher *matcher, const char *owner) {
  return *owner && (sprof_names_equal(&matcher->names, owner, matcher->unit.owner) ||
                    find_public(matcher, owner));
}

// Whether a public function of this unit was sampled in the file at `path`.
static bool held_our_code(struct sprof_matcher *matcher, const char *path) {
  sprof_foreach (body, &matcher->file) {
    struct sprof_symbol old = sprof_store_identity(matcher->store, *body);
    const struct sprof_symbol *local =
        !*old.owner && !strcmp(old.path, path) ? find_public(matcher, old.name) : NULL;
    if (local && sprof_is_in_main_file(matcher, local))
      return true;
  }
  return false;
}

static void find_former(struct sprof_matcher *matcher, const struct sprof_units *units) {
  unsigned best = 0;
  bool is_owned = false, is_tied = false;
  sprof_foreach (unit, units) {
    bool owned = owns(matcher, unit->owner);
    unsigned score = sprof_path_common_tail(unit->path, matcher->unit.path);
    if (owned < is_owned || (owned == is_owned && score < best))
      continue;
    is_tied = owned == is_owned && score == best;
    if (is_tied && strcmp(unit->owner, matcher->unit.owner) != 0)
      continue;
    matcher->former = *unit;
    is_owned = owned;
    best = score;
  }
  if (!is_owned && matcher->former.path &&
      (is_tied || (!paths_agree(matcher->former.path, matcher->unit.path) &&
                   !held_our_code(matcher, matcher->former.path))))
    matcher->former = (struct sprof_unit){0};
}

void sprof_provenance_find_unit(struct sprof_matcher *matcher) {
  sprof_foreach (local, &matcher->locals)
    matcher->has_main_code |= sprof_is_in_main_file(matcher, local->match.local);
  const char *file = lbasename(matcher->unit.path);
  if (!*file)
    return;
  sprof_store_find_file(matcher->store, file, &matcher->file);
  SPROF_AUTO struct sprof_units units = {0};
  sprof_store_find_units(matcher->store, file, &units);
  find_former(matcher, &units);
  matcher->is_mentioned = matcher->former.path;
  matcher->lists_file = units.count;
  size_t alike = 0;
  sprof_foreach (unit, &units)
    alike += matcher->former.path && !strcmp(unit->path, matcher->former.path);
  matcher->has_shared_path = alike > 1;
  sprof_foreach (body, &matcher->file) {
    unsigned tail = sprof_path_common_tail(sprof_store_identity(matcher->store, *body).path,
                                           matcher->unit.path);
    matcher->best_tail = tail > matcher->best_tail ? tail : matcher->best_tail;
  }
}

// Whether `path` is the unit's main file, as the profile knew it.
static bool is_our_file(const struct sprof_matcher *matcher, const char *path) {
  unsigned tail = sprof_path_common_tail(path, matcher->unit.path);
  if (matcher->former.path)
    return !strcmp(path, matcher->former.path) ||
           tail > sprof_path_common_tail(matcher->former.path, matcher->unit.path) ||
           (tail == matcher->best_tail && paths_agree(path, matcher->former.path));
  return !matcher->lists_file && tail == matcher->best_tail &&
         (tail > 1 || paths_agree(path, matcher->unit.path));
}

// Whether `old` stood in the main file of the unit that it was private to.
static bool was_in_its_main_file(struct sprof_matcher *matcher, const struct sprof_symbol *old) {
  SPROF_AUTO struct sprof_units units = {0};
  sprof_store_find_units(matcher->store, lbasename(old->path), &units);
  sprof_foreach (unit, &units)
    if (!strcmp(unit->path, old->path) && !strcmp(unit->owner, old->owner))
      return true;
  return false;
}

// Programs in one profile may have units with one owner, such as main.
static bool is_another_unit(struct sprof_matcher *matcher, const struct sprof_symbol *old) {
  return matcher->former.path && !is_our_file(matcher, old->path) &&
         was_in_its_main_file(matcher, old);
}

// Where the public functions that were sampled in the file at `path` stand now: the path of one in
// this unit, "" if it has none of them, or NULL if there were none.
static const char *present_path(struct sprof_matcher *matcher, const char *path) {
  bool added;
  const char **now = sprof_table_get(matcher->present_paths, path, strlen(path), &added);
  SPROF_AUTO struct sprof_bodies bodies = {0};
  if (added)
    sprof_store_find_file(matcher->store, lbasename(path), &bodies);
  sprof_foreach (body, &bodies) {
    struct sprof_symbol old = sprof_store_identity(matcher->store, *body);
    if (*old.owner || old.keys != SPROF_KEYS_BLOCK_MAP || strcmp(old.path, path) != 0)
      continue;
    const struct sprof_symbol *local = find_public(matcher, old.name);
    const char *found = local ? local->path : "";
    if (!*now || !**now || sprof_path_common_tail(found, path) > sprof_path_common_tail(*now, path))
      *now = found;
  }
  return *now;
}

// A unity build includes source files into units that change with the list of files. There, and
// between such a build and an ordinary one, a static function goes with its file, not its owner.
static enum sprof_provenance compare_included(struct sprof_matcher *matcher,
                                              const struct sprof_symbol *old,
                                              const struct sprof_symbol *local) {
  bool is_here = sprof_is_in_main_file(matcher, local);
  if (!is_source(old->path) || !is_source(local->path) ||
      (is_here && was_in_its_main_file(matcher, old)))
    return SPROF_PROVENANCE_UNKNOWN;
  const char *now = present_path(matcher, old->path);
  if (now && !strcmp(now, local->path))
    return SPROF_PROVENANCE_SAME;
  if (!paths_agree(old->path, local->path))
    return now && !is_here ? SPROF_PROVENANCE_OTHER : SPROF_PROVENANCE_UNKNOWN;
  // Several units may include one file of static functions, but hardly any that has no other code.
  return !now && (is_here || !matcher->has_main_code) ? SPROF_PROVENANCE_SAME
                                                      : SPROF_PROVENANCE_UNKNOWN;
}

static bool has_our_owner(struct sprof_matcher *matcher, const struct sprof_symbol *old) {
  return (matcher->former.path && !strcmp(old->owner, matcher->former.owner)) ||
         owns(matcher, old->owner);
}

enum sprof_provenance sprof_provenance_of(struct sprof_matcher *matcher,
                                          const struct sprof_symbol *old,
                                          const struct sprof_symbol *local) {
  bool same_file = sprof_is_in_main_file(matcher, local)
                       ? is_our_file(matcher, old->path)
                       : sprof_path_common_tail(old->path, local->path) > 0;
  if (!*old->owner)
    return !*old->path ? SPROF_PROVENANCE_UNKNOWN
           : same_file ? SPROF_PROVENANCE_SAME
                       : SPROF_PROVENANCE_OTHER;
  enum sprof_provenance included = compare_included(matcher, old, local);
  if (included != SPROF_PROVENANCE_UNKNOWN)
    return included;
  if (!has_our_owner(matcher, old) || is_another_unit(matcher, old))
    return SPROF_PROVENANCE_OTHER;
  return same_file ? SPROF_PROVENANCE_SAME : SPROF_PROVENANCE_UNKNOWN;
}

// A module's templates and inline functions are compiled in the units that use them.
static bool may_be_compiled_elsewhere(struct sprof_matcher *matcher,
                                      const struct sprof_symbol *old) {
  return matcher->is_module && !(matcher->former.path && !strcmp(old->name, matcher->former.owner));
}

bool sprof_was_in_main_file(struct sprof_matcher *matcher, const struct sprof_symbol *old) {
  if (!is_our_file(matcher, old->path))
    return false;
  if (*old->owner)
    return has_our_owner(matcher, old);
  return !matcher->has_shared_path && !may_be_compiled_elsewhere(matcher, old);
}
