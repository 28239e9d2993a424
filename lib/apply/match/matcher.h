// The matcher's state, shared by its steps: provenance.c knows whose code a body was, by_name.c and
// by_shape.c find bodies, and translate.c restates their counts.
#ifndef SPROF_APPLY_MATCH_MATCHER_H
#define SPROF_APPLY_MATCH_MATCHER_H

#include "apply/match.h"
#include "pairing.h"

// A body that a local function takes counts from.
struct sprof_matched_body {
  uint32_t body;
  const struct sprof_pairing *pairing;
};

struct sprof_local {
  struct sprof_match match;
  SPROF_VECTOR(struct sprof_matched_body) bodies;
};

struct sprof_matcher {
  struct sprof_store *store;
  struct sprof_names names;
  struct sprof_unit unit;
  struct sprof_unit former; // this unit as the profile lists it; the path is NULL if it does not
  bool lists_file;          // the profile lists some unit with this file name
  bool has_shared_path;     // it lists another with the path of `former`
  bool has_main_code;       // some function stands in the unit's main file
  bool is_module;
  unsigned best_tail;       // the longest that a path in the profile shares with the unit's
  struct sprof_bodies file; // the bodies from files that are named like the unit's

  SPROF_VECTOR(struct sprof_local) locals;          // never grows
  struct sprof_table *by_name, *by_key, *by_symbol; // hold pointers to locals
  struct sprof_table *by_body;       // by a body's symbol, also as a target: who took it
  struct sprof_table *considered;    // numbers of bodies that have an outcome or were outranked
  struct sprof_table *pairings;      // by the pair of symbols
  struct sprof_table *names_in_use;  // that the unit defines or calls; NULL until needed
  struct sprof_table *present_paths; // by a path in the profile
  struct sprof_table *remapped;      // by key: the bodies that rules apply to; NULL until needed

  bool is_mentioned; // the profile is known to have samples of this very unit
  bool has_new_conditions;
  struct sprof_loss loss;
};

// The least similarity at which a body is used, by what else speaks for it.
extern double sprof_similar_in_source, sprof_similar_by_name, sprof_similar_by_shape;

// The local function that this build calls `name`, or NULL.
struct sprof_local *sprof_matcher_named(struct sprof_matcher *matcher, const char *name);

// The local function that took counts from this body, or NULL.
struct sprof_local *sprof_matcher_local_of(const struct sprof_matcher *matcher,
                                           const struct sprof_symbol *old);

// The number of the body whose symbol this is, or SPROF_NOWHERE.
uint32_t sprof_matcher_body(struct sprof_matcher *matcher, const struct sprof_symbol *old);

// Whether a function has taken the body, refused it, or preferred another.
bool sprof_matcher_has_considered(const struct sprof_matcher *matcher, uint32_t body);

// A profile that has neither linkage names nor lines for them has one symbol for all lambdas.
static inline bool sprof_is_anonymous(const struct sprof_symbol *old) {
  return !old->shape && !old->line && !strncmp(old->name, "operator", strlen("operator"));
}

// Computed once, and owned by the matcher. `old` is the symbol of a body.
const struct sprof_pairing *sprof_matcher_pairing(struct sprof_matcher *matcher,
                                                  const struct sprof_symbol *old,
                                                  const struct sprof_symbol *local);

// Gives the body its outcome. Unless that is SPROF_TOO_DIFFERENT, `local` takes its counts.
void sprof_matcher_assign(struct sprof_matcher *matcher, struct sprof_local *local, uint32_t body,
                          const struct sprof_pairing *pairing, enum sprof_match_status status);

// Sets the fields from `former` to `file`.
void sprof_provenance_find_unit(struct sprof_matcher *matcher);

enum sprof_provenance {
  SPROF_PROVENANCE_OTHER,   // it belonged to another unit, or stood in another file
  SPROF_PROVENANCE_UNKNOWN, // the profile does not say
  SPROF_PROVENANCE_SAME,
};

// Whether `old` stood where `local` stands, and belonged to this unit if it was private to one.
enum sprof_provenance sprof_provenance_of(struct sprof_matcher *matcher,
                                          const struct sprof_symbol *old,
                                          const struct sprof_symbol *local);

// Whether `old` was certainly defined in this unit's main file.
bool sprof_was_in_main_file(struct sprof_matcher *matcher, const struct sprof_symbol *old);

static inline bool sprof_is_in_main_file(const struct sprof_matcher *matcher,
                                         const struct sprof_symbol *local) {
  return !strcmp(local->path, matcher->unit.path);
}

// Whether `local` stands in the main file, or in a source file that a unity build has included.
bool sprof_is_in_own_source(const struct sprof_matcher *matcher, const struct sprof_symbol *local);

// Appends the bodies whose names are equivalent to `name`, each once.
void sprof_find_bodies(struct sprof_matcher *matcher, const char *name, struct sprof_bodies *ret);

void sprof_find_by_name(struct sprof_matcher *matcher);

// `orphans` were in this unit's file, and no function has their names any more.
void sprof_find_by_shape(struct sprof_matcher *matcher, const struct sprof_bodies *orphans);

#endif
