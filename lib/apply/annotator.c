// Which instance of the profile belongs to which context of a view.
#include <math.h>
#include <stdlib.h>

#include "annotator.h"
#include "support/parameter.h"
#include "support/search.h"
#include "support/table.h"

static SPROF_PARAMETER(unseen_entries, "annotate.unseen-entries", 0.5, 0, 1000,
                       "A function with fewer entries, in grains, was never seen to be entered");

// What the profile has for one function, as counts move to and from it.
struct function {
  struct sprof_instance *sums[2]; // by enum sprof_instances
  bool loaded[2];
  uint64_t borrowed; // entries that inlined copies have taken from the outline function
};

struct sprof_annotator {
  struct sprof_store *store;
  struct sprof_matcher *matcher;
  struct sprof_table *functions; // by id
};

struct sprof_annotator *sprof_annotator_create(struct sprof_store *store,
                                               struct sprof_matcher *matcher) {
  struct sprof_annotator *annotator = SPROF_NEW(struct sprof_annotator, 1);
  *annotator =
      (struct sprof_annotator){store, matcher, sprof_table_create(sizeof(struct function))};
  return annotator;
}

void sprof_annotator_destroy(struct sprof_annotator *annotator) {
  if (!annotator)
    return;
  for (size_t i = 0; i < sprof_table_count(annotator->functions); i++) {
    struct function *function = sprof_table_value(annotator->functions, i);
    sprof_instance_destroy(function->sums[SPROF_OUTLINE_INSTANCES]);
    sprof_instance_destroy(function->sums[SPROF_ALL_INSTANCES]);
  }
  sprof_table_destroy(annotator->functions);
  free(annotator);
}

static struct function *function_of(struct sprof_annotator *annotator,
                                    const struct sprof_symbol *symbol) {
  return sprof_table_get(annotator->functions, &symbol->id, sizeof symbol->id, NULL);
}

static void add_to(struct sprof_instance **sum, const struct sprof_instance *instance) {
  if (!*sum)
    *sum = sprof_instance_create(instance->symbol);
  sprof_instance_add(*sum, instance, SPROF_ONE, NULL);
}

static struct sprof_instance *unmatched_sum(struct sprof_store *store, uint64_t id,
                                            enum sprof_instances which) {
  SPROF_AUTO struct sprof_bodies bodies = {0};
  sprof_store_find_id(store, id, &bodies);
  struct sprof_instance *sum = NULL;
  sprof_foreach (body, &bodies) {
    struct sprof_instance *part = sprof_store_sum(store, *body, which);
    if (part)
      add_to(&sum, part);
    sprof_instance_destroy(part);
  }
  return sum;
}

static struct sprof_instance **sum_of(struct sprof_annotator *annotator,
                                      const struct sprof_symbol *symbol,
                                      enum sprof_instances which) {
  struct function *function = function_of(annotator, symbol);
  if (!function->loaded[which])
    function->sums[which] = annotator->matcher
                                ? sprof_matcher_sum(annotator->matcher, symbol, which)
                                : unmatched_sum(annotator->store, symbol->id, which);
  function->loaded[which] = true;
  return &function->sums[which];
}

// The children at a site, which are adjacent.
struct children {
  struct sprof_instance *const *items;
  size_t count;
};

static struct children children_at(const struct sprof_instance *parent, struct sprof_site site) {
  if (!parent || !site.count || !parent->children.count)
    return (struct children){0};
  struct sprof_instance *const *all = parent->children.items;
  struct sprof_key key = site.calls[0]->key;
  size_t first = sprof_search(i, parent->children.count, sprof_key_compare(all[i]->site, key) < 0);
  size_t end = sprof_search(i, parent->children.count, sprof_key_compare(all[i]->site, key) <= 0);
  return (struct children){all + first, end - first};
}

static const struct sprof_record *call_record(const struct sprof_instance *caller,
                                              struct sprof_site site) {
  return caller && site.count ? sprof_instance_find(caller, site.calls[0]->key) : NULL;
}

// How often the context was entered, for all that the profile has no instance for it.
static uint64_t calls_to(const struct sprof_context *context, const struct sprof_instance *caller) {
  const struct sprof_record *record = call_record(caller, context->site);
  if (*context->site.calls[0]->callee || !record)
    return sprof_site_count(context->site, caller);
  sprof_foreach (target, &record->targets)
    if (!strcmp(target->callee->name, context->symbol->name))
      return target->count;
  return 0;
}

static struct sprof_binding bind_root(struct sprof_annotator *annotator,
                                      const struct sprof_symbol *symbol) {
  const struct sprof_instance *outline = *sum_of(annotator, symbol, SPROF_OUTLINE_INSTANCES);
  uint64_t borrowed = function_of(annotator, symbol)->borrowed;
  if (!outline || !borrowed)
    return (struct sprof_binding){outline, 1, false};
  uint64_t kept = outline->head > borrowed ? outline->head - borrowed : 0;
  return (struct sprof_binding){outline, (double)kept / (double)(kept + borrowed), false};
}

static struct sprof_binding bind_inlined(struct sprof_annotator *annotator,
                                         const struct sprof_context *context,
                                         struct sprof_binding parent) {
  if (!parent.instance)
    return (struct sprof_binding){0};
  struct children children = children_at(parent.instance, context->site);
  sprof_foreach (child, &children)
    if ((*child)->symbol->id == context->symbol->id)
      return (struct sprof_binding){*child, parent.scale, parent.borrowed};

  uint64_t calls = calls_to(context, parent.instance);
  if (!calls)
    return (struct sprof_binding){0};
  const struct sprof_instance *average =
      *sum_of(annotator, context->symbol, SPROF_OUTLINE_INSTANCES);
  if (!average || !average->head)
    average = *sum_of(annotator, context->symbol, SPROF_ALL_INSTANCES);
  if (!average || !average->head)
    return (struct sprof_binding){0};
  // Entries that were never seen say nothing of the work per call: the loops may have been seen.
  uint64_t grain = sprof_store_summary(annotator->store)->grain;
  double share = average->head < (uint64_t)fmin((double)grain * unseen_entries, 0x1p63) &&
                         calls > average->head
                     ? 1
                     : (double)calls / (double)average->head;
  return (struct sprof_binding){average, parent.scale * share, true};
}

struct sprof_binding *sprof_annotator_bind(struct sprof_annotator *annotator,
                                           const struct sprof_view *view) {
  struct sprof_binding *bindings = SPROF_NEW(struct sprof_binding, view->contexts.count);
  for (size_t i = 0; i < view->contexts.count; i++) {
    const struct sprof_context *context = &view->contexts.items[i];
    if (context->site.count && context->representative != i)
      bindings[i] = bindings[context->representative];
    else if (context->site.count)
      bindings[i] = bind_inlined(annotator, context, bindings[context->parent]);
    else if (i == 0 && context->symbol)
      bindings[i] = bind_root(annotator, context->symbol);
  }
  return bindings;
}

static void lessen(uint64_t *count, uint64_t by) {
  *count -= by < *count ? by : *count;
}

static void subtract(struct sprof_instance *from, const struct sprof_instance *part) {
  lessen(&from->head, part->head);
  lessen(&from->total, part->total);
  sprof_foreach (taken, &part->records) {
    struct sprof_record *record = sprof_instance_find(from, taken->key);
    if (!record)
      continue;
    lessen(&record->count, taken->count);
    lessen(&record->doubt, taken->doubt);
    sprof_foreach (target, &record->targets)
      sprof_foreach (taken_target, &taken->targets)
        if (taken_target->callee == target->callee)
          lessen(&target->count, taken_target->count);
    sprof_foreach (note, &record->notes)
      sprof_foreach (taken_note, &taken->notes)
        if (!sprof_note_compare(note, taken_note))
          lessen(&note->count, taken_note->count);
  }
  sprof_foreach (taken, &part->children) {
    struct sprof_instance *child =
        sprof_instance_find_child(from, (*taken)->site, (*taken)->symbol);
    if (child)
      subtract(child, *taken);
  }
}

// Copies, since in a recursive function an instance moves to or from the tree that holds it.
struct moves {
  SPROF_VECTOR(struct sprof_instance *) taken, given;
};

static struct sprof_instance *copy_of(const struct sprof_instance *instance) {
  struct sprof_instance *copy = NULL;
  add_to(&copy, instance);
  return copy;
}

static void find_taken(struct sprof_annotator *annotator, const struct sprof_view *view,
                       const struct sprof_binding *bindings, struct moves *moves) {
  for (size_t i = 1; i < view->contexts.count; i++) {
    const struct sprof_context *context = &view->contexts.items[i];
    const struct sprof_binding *binding = &bindings[i];
    if (context->representative != i || !binding->instance)
      continue;
    bool has_own_instance = !binding->borrowed;
    if (has_own_instance && !(binding->instance->flags & SPROF_INLINED_EARLY))
      sprof_push(&moves->taken, copy_of(binding->instance));
    // Only a call that was really made has counts in the outline function.
    else if (!has_own_instance && call_record(bindings[context->parent].instance, context->site))
      function_of(annotator, context->symbol)->borrowed +=
          (uint64_t)(binding->scale * (double)binding->instance->head + 0.5);
  }
}

static void find_given(const struct sprof_view *view, const struct sprof_binding *bindings,
                       struct moves *moves) {
  struct sprof_table *seen = NULL; // the first child of each site
  sprof_foreach (call, &view->calls) {
    const struct sprof_binding *caller = &bindings[call->context];
    struct children children = children_at(caller->borrowed ? NULL : caller->instance, call->site);
    if (!children.count)
      continue;
    bool added;
    seen = seen ? seen : sprof_table_create(0);
    sprof_table_get(seen, children.items, sizeof(void *), &added);
    for (size_t i = 0; added && i < children.count; i++)
      if (children.items[i]->flags & SPROF_INLINED_EARLY)
        sprof_push(&moves->given, copy_of(children.items[i]));
  }
  sprof_table_destroy(seen);
}

void sprof_annotator_move_counts(struct sprof_annotator *annotator, const struct sprof_view *view) {
  SPROF_AUTO struct sprof_binding *bindings = sprof_annotator_bind(annotator, view);
  struct moves moves = {0};
  find_taken(annotator, view, bindings, &moves);
  find_given(view, bindings, &moves);
  sprof_foreach (instance, &moves.taken) {
    struct sprof_instance *outline =
        *sum_of(annotator, (*instance)->symbol, SPROF_OUTLINE_INSTANCES);
    if (outline)
      subtract(outline, *instance);
    sprof_instance_destroy(*instance);
  }
  sprof_foreach (instance, &moves.given) {
    add_to(sum_of(annotator, (*instance)->symbol, SPROF_OUTLINE_INSTANCES), *instance);
    sprof_instance_destroy(*instance);
  }
  free(moves.taken.items);
  free(moves.given.items);
}

uint64_t *sprof_site_counts(const struct sprof_view *view, const struct sprof_binding *bindings) {
  uint64_t *counts = SPROF_NEW(uint64_t, view->calls.count);
  // Thousands of calls may share a site, whose sum is taken once.
  struct sprof_table *sums = sprof_table_create(sizeof(uint64_t));
  sprof_foreach (call, &view->calls) {
    const struct sprof_instance *caller = bindings[call->context].instance;
    const void *key[] = {call->site.calls, caller};
    bool added;
    uint64_t *sum = sprof_table_get(sums, key, sizeof key, &added);
    if (added && caller)
      *sum = sprof_site_count(call->site, caller);
    counts[call - view->calls.items] = *sum;
  }
  sprof_table_destroy(sums);
  return counts;
}

static int by_falling_count(const void *left, const void *right) {
  const struct sprof_target *a = left, *b = right;
  return a->count != b->count ? SPROF_ORDER(b->count, a->count)
                              : sprof_symbol_compare(a->callee, b->callee);
}

static void add_target(struct sprof_targets *targets, struct sprof_target more) {
  sprof_foreach (target, targets) {
    if (!strcmp(target->callee->name, more.callee->name) &&
        !strcmp(target->callee->owner, more.callee->owner)) {
      target->count = sprof_add(target->count, more.count);
      return;
    }
  }
  sprof_push(targets, more);
}

void sprof_call_targets(const struct sprof_view_call *call, const struct sprof_binding *bindings,
                        struct sprof_targets *ret) {
  const struct sprof_instance *caller = bindings[call->context].instance;
  const struct sprof_record *record = call_record(caller, call->site);
  if (record)
    sprof_foreach (target, &record->targets)
      sprof_push(ret, *target);
  struct children children = children_at(caller, call->site);
  sprof_foreach (child, &children)
    add_target(ret, (struct sprof_target){(*child)->symbol, sprof_instance_entries(*child)});
  sprof_sort(ret, by_falling_count);
}
