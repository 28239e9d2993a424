// Gives views their counts. A build need not inline as the profiled one did, so counts first move
// between instances and outline functions, until each sample has one place.
#ifndef SPROF_APPLY_ANNOTATOR_H
#define SPROF_APPLY_ANNOTATOR_H

#include "flow/view.h"
#include "match.h"

struct sprof_annotator;

// Without a matcher, as at link time, only bodies that are exactly as profiled are found.
struct sprof_annotator *sprof_annotator_create(struct sprof_store *store,
                                               struct sprof_matcher *matcher);

// Accepts NULL.
void sprof_annotator_destroy(struct sprof_annotator *annotator);

// Takes the counts of what the view has inlined away from the outline functions, and gives them
// those of what it has not. Call it once for each function of the unit, callers first, before any
// is annotated. Views must be resolved.
void sprof_annotator_move_counts(struct sprof_annotator *annotator, const struct sprof_view *view);

// The counts that one context takes.
struct sprof_binding {
  const struct sprof_instance *instance; // NULL if there are none
  double scale;
  bool borrowed; // they are the function's average, and not this copy's own
};

// One for each context; the caller frees them.
struct sprof_binding *sprof_annotator_bind(struct sprof_annotator *annotator,
                                           const struct sprof_view *view);

// Infers the counts of the view's graph, in the profile's units times `scale`.
void sprof_annotate(struct sprof_view *view, const struct sprof_binding *bindings, double scale);

struct sprof_targets {
  struct sprof_target *items;
  size_t count, capacity;
};

// By call of the view, sprof_site_count of its site. The caller frees it.
uint64_t *sprof_site_counts(const struct sprof_view *view, const struct sprof_binding *bindings);

// Appends whom the call reached, inlined or not, commonest first.
void sprof_call_targets(const struct sprof_view_call *call, const struct sprof_binding *bindings,
                        struct sprof_targets *ret);

#endif
