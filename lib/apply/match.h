// Finds a compilation unit's functions in a profile, and restates their counts in the terms of
// this build, however the source has changed.
#ifndef SPROF_APPLY_MATCH_H
#define SPROF_APPLY_MATCH_H

#include "blockmap/outcome.h"
#include "format/store.h"
#include "remap/remap.h"

struct sprof_match {
  const struct sprof_symbol *local;
  double confidence; // in its counts; 0 if the profile has no usable ones
  // The profiled code was this very code, so that a count of 0 will stay so.
  bool is_equivalent;
  struct sprof_body_facts facts; // of the bodies that it takes counts from, together
  SPROF_VECTOR(struct sprof_outcome) outcomes;
};

struct sprof_matcher;

// `locals` are all the unit's functions: distinct symbols with shapes, from the store's pool.
// `remap` may be NULL. The store and the rules must outlive the matcher. `is_module` says that
// the unit is one of a C++ module, whose importers compile some of its functions.
struct sprof_matcher *sprof_matcher_create(struct sprof_store *store, struct sprof_remap *remap,
                                           struct sprof_unit unit, bool is_module,
                                           const struct sprof_symbol *const *locals, size_t count);

// Accepts NULL.
void sprof_matcher_destroy(struct sprof_matcher *matcher);

// NULL if `local` is not one of the unit's functions.
const struct sprof_match *sprof_matcher_match(const struct sprof_matcher *matcher,
                                              const struct sprof_symbol *local);

// As sprof_store_sum over the bodies that `local` takes counts from, or NULL; the caller destroys
// it. Every instance of a function of this unit, at any depth, has the local symbol, is complete
// (sprof_instance_complete), and has its call records and children at the keys of local calls.
// Weak matches lower confidence. A child from another unit is kept as it is, if it has block-map
// keys, and otherwise becomes a call target. Targets that are local functions have their local
// names.
struct sprof_instance *sprof_matcher_sum(struct sprof_matcher *matcher,
                                         const struct sprof_symbol *local,
                                         enum sprof_instances which);

// Whether a condition of the unit has changed, so that code which never ran may run now.
bool sprof_matcher_has_new_conditions(const struct sprof_matcher *matcher);

// Samples that the profile has for this unit's functions, those that have gone included, and how
// many of them found no place. Both are 0 for a unit that the profile does not mention.
struct sprof_loss {
  uint64_t samples, lost;
};

struct sprof_loss sprof_matcher_loss(const struct sprof_matcher *matcher);

#endif
