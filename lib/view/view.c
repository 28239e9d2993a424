#include "sprof/view.h"

#include <stdlib.h>

#include "sprof/table.h"

void sprof_view_deinit(struct sprof_view *view) {
  sprof_flow_deinit(&view->flow);
  free(view->contexts.items);
  free(view->probes.items);
  free(view->calls.items);
}

struct body {
  const struct sprof_symbol *symbol;
  SPROF_VECTOR(const struct sprof_shape_call *) calls; // by position, callee and order
};

struct sprof_catalog {
  const struct sprof_symbol *(*find)(void *source, uint64_t id);
  void *source;
  struct sprof_table *bodies;
};

struct sprof_catalog *
sprof_catalog_create(const struct sprof_symbol *(*find)(void *source, uint64_t id), void *source) {
  struct sprof_catalog *catalog = SPROF_NEW(struct sprof_catalog, 1);
  *catalog = (struct sprof_catalog){find, source, sprof_table_create(sizeof(struct body))};
  return catalog;
}

void sprof_catalog_destroy(struct sprof_catalog *catalog) {
  if (!catalog)
    return;
  for (size_t i = 0; i < sprof_table_count(catalog->bodies); i++)
    free(((struct body *)sprof_table_value(catalog->bodies, i))->calls.items);
  sprof_table_destroy(catalog->bodies);
  free(catalog);
}

static int position_order(struct sprof_key a, struct sprof_key b) {
  return a.line != b.line ? SPROF_ORDER(a.line, b.line) : SPROF_ORDER(a.column, b.column);
}

static int site_order(const struct sprof_shape_call *a, const struct sprof_shape_call *b) {
  int order = position_order(a->key, b->key);
  return order ? order : strcmp(a->callee, b->callee);
}

static int by_site(const void *left, const void *right) {
  const struct sprof_shape_call *const *a = left, *const *b = right;
  int order = site_order(*a, *b);
  return order ? order : SPROF_ORDER(*a, *b);
}

static const struct body *body_of(struct sprof_catalog *catalog, uint64_t id) {
  bool added;
  struct body *body = sprof_table_get(catalog->bodies, &id, sizeof id, &added);
  if (added && (body->symbol = catalog->find(catalog->source, id))) {
    sprof_foreach (call, &body->symbol->shape->calls)
      sprof_push(&body->calls, call);
    sprof_sort(&body->calls, by_site);
  }
  return body;
}

const struct sprof_symbol *sprof_catalog_find(struct sprof_catalog *catalog, uint64_t id) {
  return body_of(catalog, id)->symbol;
}

// How well a call that the source wrote explains one to `actual`.
static int likeness(const char *written, const char *actual) {
  enum { OTHER_CALLEE = 1, INDIRECT, ALIAS, SAME };
  size_t same = 0;
  while (written[same] && written[same] == actual[same])
    same++;
  if (written[same] == actual[same])
    return SAME;
  // The aliases of a constructor or destructor differ in one digit.
  if (written[same] && actual[same] && !strcmp(written + same + 1, actual + same + 1))
    return ALIAS;
  return *written ? OTHER_CALLEE : INDIRECT;
}

static struct sprof_site find_site(const struct body *caller, uint32_t line, uint32_t column,
                                   const char *callee) {
  struct sprof_site best = {0};
  if (!caller->symbol)
    return best;
  const struct sprof_shape_call *const *calls = caller->calls.items;
  struct sprof_key position = {(int32_t)(line - caller->symbol->line), 0, column};
  size_t first = 0, count = caller->calls.count;
  for (size_t end = count; first < end;) {
    size_t middle = (first + end) / 2;
    if (position_order(calls[middle]->key, position) < 0)
      first = middle + 1;
    else
      end = middle;
  }
  int best_likeness = 0;
  for (size_t end = first; first < count && !position_order(calls[first]->key, position);
       first = end) {
    while (end < count && !site_order(calls[first], calls[end]))
      end++;
    int score = likeness(calls[first]->callee, callee);
    if (score > best_likeness) {
      best_likeness = score;
      best = (struct sprof_site){calls + first, end - first};
    }
  }
  return best;
}

static void resolve_contexts(struct sprof_view *view, struct sprof_catalog *catalog) {
  struct sprof_table *chains =
      view->contexts.count > 2 ? sprof_table_create(sizeof(uint32_t)) : NULL;
  sprof_foreach (context, &view->contexts) {
    context->twin = (uint32_t)(context - view->contexts.items);
    context->symbol = sprof_catalog_find(catalog, context->body);
    context->site = (struct sprof_site){0};
    if (context->parent == SPROF_NONE || !context->symbol)
      continue;
    const struct sprof_context *parent = &view->contexts.items[context->parent];
    context->site = find_site(body_of(catalog, parent->body), context->line, context->column,
                              context->symbol->name);
    if (!chains || !context->site.count)
      continue;
    const uint64_t chain[] = {parent->twin, (uintptr_t)context->site.calls, context->body};
    bool added;
    uint32_t *first = sprof_table_get(chains, chain, sizeof chain, &added);
    if (added)
      *first = context->twin;
    context->twin = *first;
  }
  sprof_table_destroy(chains);
}

void sprof_view_resolve(struct sprof_view *view, struct sprof_catalog *catalog) {
  resolve_contexts(view, catalog);
  sprof_foreach (call, &view->calls)
    call->site = find_site(body_of(catalog, view->contexts.items[call->context].body), call->line,
                           call->column, call->callee);
  size_t kept = 0;
  sprof_foreach (probe, &view->probes) {
    const struct sprof_symbol *symbol = view->contexts.items[probe->context].symbol;
    if (symbol && probe->block < symbol->shape->blocks.count)
      view->probes.items[kept++] = *probe;
  }
  view->probes.count = kept;
}

void sprof_view_arms(const struct sprof_view *view, struct sprof_arms *ret) {
  struct node {
    unsigned ways_in, ways_out;
    const struct sprof_probe *probe;
  };
  SPROF_AUTO struct node *nodes = SPROF_NEW(struct node, view->flow.blocks.count);
  sprof_foreach (way, &view->flow.edges) {
    nodes[way->from].ways_out++;
    nodes[way->to].ways_in++;
  }
  for (size_t i = view->probes.count; i--;)
    nodes[view->probes.items[i].node].probe = &view->probes.items[i];
  sprof_foreach (way, &view->flow.edges)
    if (nodes[way->from].ways_out == 2 && nodes[way->to].ways_in == 1 && nodes[way->to].probe)
      sprof_push(ret, {way, nodes[way->to].probe});
}

struct sprof_record *sprof_block_record(const struct sprof_instance *instance, uint32_t block) {
  return sprof_instance_find(instance, instance->symbol->shape->blocks.items[block].key);
}

uint64_t sprof_site_count(struct sprof_site site, const struct sprof_instance *instance) {
  uint64_t count = 0;
  for (size_t i = 0; i < site.count; i++) {
    const struct sprof_record *record = sprof_block_record(instance, site.calls[i]->block);
    count = sprof_add(count, record ? record->count : 0);
  }
  return count;
}
