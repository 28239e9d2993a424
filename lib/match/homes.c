// Whose code a body was. Paths move, owners are renamed, and different units may share either.
#include <libiberty/libiberty.h>
#include <stdlib.h>

#include "matcher.h"
#include "sprof/file.h"

static unsigned components(const char *path) {
  return sprof_path_common_tail(path, path);
}

// Whether one path is a tail of the other.
static bool paths_agree(const char *a, const char *b) {
  unsigned tail = sprof_path_common_tail(a, b);
  return tail && (tail == components(a) || tail == components(b));
}

static bool is_public_here(struct sprof_matcher *matcher, const char *name) {
  const struct sprof_local *local = sprof_matcher_named(matcher, name);
  return local && !*local->match.local->owner && sprof_homes_is_here(matcher, local->match.local);
}

static bool owns(struct sprof_matcher *matcher, const char *owner) {
  return *owner && (sprof_names_equal(&matcher->names, owner, matcher->unit.owner) ||
                    is_public_here(matcher, owner));
}

// Whether a public function of this unit was sampled in the file at `path`.
static bool held_our_code(struct sprof_matcher *matcher, const char *path) {
  sprof_foreach (body, &matcher->file) {
    struct sprof_symbol old = sprof_store_identity(matcher->store, *body);
    if (!*old.owner && !strcmp(old.path, path) && is_public_here(matcher, old.name))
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

void sprof_homes_locate(struct sprof_matcher *matcher) {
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
  matcher->has_twin = alike > 1;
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

// Programs in one profile may have units with one owner, such as main.
static bool is_another_unit(struct sprof_matcher *matcher, const struct sprof_symbol *old) {
  if (!matcher->former.path || is_our_file(matcher, old->path))
    return false;
  SPROF_AUTO struct sprof_units units = {0};
  sprof_store_find_units(matcher->store, lbasename(old->path), &units);
  sprof_foreach (unit, &units)
    if (!strcmp(unit->path, old->path) && !strcmp(unit->owner, old->owner))
      return true;
  return false;
}

static bool has_our_owner(struct sprof_matcher *matcher, const struct sprof_symbol *old) {
  return (matcher->former.path && !strcmp(old->owner, matcher->former.owner)) ||
         owns(matcher, old->owner);
}

enum sprof_home sprof_homes_compare(struct sprof_matcher *matcher, const struct sprof_symbol *old,
                                    const struct sprof_symbol *local) {
  bool same_file = sprof_homes_is_here(matcher, local)
                       ? is_our_file(matcher, old->path)
                       : sprof_path_common_tail(old->path, local->path) > 0;
  if (!*old->owner)
    return !*old->path ? SPROF_HOME_UNKNOWN : same_file ? SPROF_HOME_SAME : SPROF_HOME_OTHER;
  if (!has_our_owner(matcher, old) || is_another_unit(matcher, old))
    return SPROF_HOME_OTHER;
  return same_file ? SPROF_HOME_SAME : SPROF_HOME_UNKNOWN;
}

bool sprof_homes_was_here(struct sprof_matcher *matcher, const struct sprof_symbol *old) {
  return is_our_file(matcher, old->path) &&
         (*old->owner ? has_our_owner(matcher, old) : !matcher->has_twin);
}
