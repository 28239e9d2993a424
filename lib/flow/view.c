#include "view.h"

#include <stdlib.h>

#include "support/parameter.h"
#include "support/search.h"
#include "support/table.h"

static SPROF_PARAMETER(alias_reach, "view.alias-reach", 16, 0, 1e6,
                       "How many callees at one position, on either side of a name, are tried as "
                       "its alias. One macro may hold thousands of calls");

void sprof_view_deinit(struct sprof_view *view) {
  sprof_flow_deinit(&view->flow);
  free(view->contexts.items);
  free(view->probes.items);
  free(view->calls.items);
}

struct body {
  const struct sprof_symbol *symbol;
  struct sprof_shape_calls calls; // by site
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

static bool share_position(struct sprof_key a, struct sprof_key b) {
  return a.line == b.line && a.column == b.column;
}

static const struct body *body_of(struct sprof_catalog *catalog, uint64_t id) {
  bool added;
  struct body *body = sprof_table_get(catalog->bodies, &id, sizeof id, &added);
  if (added && (body->symbol = catalog->find(catalog->source, id)))
    body->calls = sprof_shape_calls_by_site(body->symbol->shape);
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

// The index of the first call that comes after `sought`, or with `or_equal` not before it.
static size_t first_after(const struct body *caller, const struct sprof_shape_call *sought,
                          bool or_equal) {
  return sprof_lower_bound(call, &caller->calls, sprof_site_compare(*call, sought) < !or_equal);
}

static struct sprof_site find_site(const struct body *caller, uint32_t line, uint32_t column,
                                   const char *callee) {
  if (!caller->symbol)
    return (struct sprof_site){0};
  const struct sprof_shape_call *const *calls = caller->calls.items;
  struct sprof_shape_call sought = {{(int32_t)(line - caller->symbol->line), 0, column}, 0, ""};
  size_t best = first_after(caller, &sought, true);
  if (best == caller->calls.count || !share_position(calls[best]->key, sought.key))
    return (struct sprof_site){0};
  // Level 3 of _FORTIFY_SOURCE puts this built-in beside each checked call. It is never called.
  if (!strcmp(calls[best]->callee, "__builtin_dynamic_object_size")) {
    size_t next = first_after(caller, calls[best], false);
    if (next < caller->calls.count && share_position(calls[next]->key, sought.key))
      best = next;
  }
  // An alias sorts near the name that it stands for.
  sought.callee = callee;
  size_t at = first_after(caller, &sought, true);
  for (int i = 0; i < alias_reach && at > best; i++)
    at = first_after(caller, calls[at - 1], true);
  for (int i = 0; i <= 2 * alias_reach && at < caller->calls.count &&
                  share_position(calls[at]->key, sought.key);
       i++, at = first_after(caller, calls[at], false))
    if (likeness(calls[at]->callee, callee) > likeness(calls[best]->callee, callee))
      best = at;
  return (struct sprof_site){calls + best, first_after(caller, calls[best], false) - best};
}

static void resolve_contexts(struct sprof_view *view, struct sprof_catalog *catalog) {
  struct sprof_table *chains =
      view->contexts.count > 2 ? sprof_table_create(sizeof(uint32_t)) : NULL;
  sprof_foreach (context, &view->contexts) {
    context->representative = (uint32_t)(context - view->contexts.items);
    context->symbol = sprof_catalog_find(catalog, context->body);
    context->site = (struct sprof_site){0};
    if (context->parent == SPROF_NONE || !context->symbol)
      continue;
    const struct sprof_context *parent = &view->contexts.items[context->parent];
    context->site = find_site(body_of(catalog, parent->body), context->line, context->column,
                              context->symbol->name);
    if (!chains || !context->site.count)
      continue;
    const uint64_t chain[] = {parent->representative, (uintptr_t)context->site.calls,
                              context->body};
    bool added;
    uint32_t *first = sprof_table_get(chains, chain, sizeof chain, &added);
    if (added)
      *first = context->representative;
    context->representative = *first;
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

void sprof_view_split(struct sprof_view *view, uint32_t *origins) {
  struct sprof_flow *flow = &view->flow;
  size_t nodes = flow->blocks.count, edges = flow->edges.count, kept = 0;
  SPROF_AUTO uint32_t *last_part = SPROF_NEW(uint32_t, nodes); // 0 unless the node was split
  SPROF_AUTO SPROF_VECTOR(struct sprof_probe) moved = {0};
  for (uint32_t i = 0, last_exits = 0; i < view->probes.count; i++) {
    struct sprof_probe probe = view->probes.items[i];
    if (!probe.exits_before) {
      view->probes.items[kept++] = probe;
      continue;
    }
    uint32_t *part = &last_part[probe.node];
    if (!*part || probe.exits_before != last_exits) {
      sprof_push(
          &flow->edges,
          {.from = *part ? *part : probe.node, .to = (uint32_t)flow->blocks.count, .prior = 1});
      *part = (uint32_t)flow->blocks.count;
      origins[*part - nodes] = i;
      sprof_push(&flow->blocks, {.may_leave = probe.exits_after});
    }
    last_exits = probe.exits_before;
    probe.node = *part;
    sprof_push(&moved, probe);
  }
  sprof_foreach (probe, &moved)
    view->probes.items[kept++] = *probe;
  for (struct sprof_flow_edge *edge = flow->edges.items; edges--; edge++)
    edge->from = last_part[edge->from] ? last_part[edge->from] : edge->from;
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
