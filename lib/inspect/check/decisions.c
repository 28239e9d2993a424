#include "decisions.h"

#include "support/search.h"

struct gathering {
  struct sprof_decisions *decisions;
  struct sprof_catalog *catalog;
  const struct sprof_table *wanted;
  struct sprof_pool *pool;
};

static bool is_wanted(const struct gathering *work, uint64_t body) {
  return sprof_table_find(work->wanted, &body, sizeof body);
}

// The build may have the function on other lines than the profile does.
static void add(const struct gathering *work, uint64_t body, uint32_t line,
                enum sprof_decision_kind kind, const char *text) {
  const struct sprof_symbol *built =
      is_wanted(work, body) ? sprof_catalog_find(work->catalog, body) : NULL;
  if (built)
    sprof_push(work->decisions, {body, (int32_t)(line - built->line), kind,
                                 sprof_pool_string(work->pool, text, strlen(text))});
}

static void add_inlined(const struct gathering *work, const struct sprof_blockmap *map,
                        size_t record) {
  SPROF_CLEANUP(sprof_blockmap_code_deinit) struct sprof_blockmap_code code = {0};
  if (!sprof_blockmap_decode(map, record, &code))
    return;
  sprof_foreach (context, &code.view.contexts) {
    const struct sprof_stored_body *callee =
        sprof_table_find(sprof_blockmap_bodies(map), &context->body, sizeof context->body);
    if (callee && context->parent != SPROF_NONE)
      add(work, code.view.contexts.items[context->parent].body, context->line,
          SPROF_DECISION_INLINED, callee->name);
  }
}

static int in_order(const void *left, const void *right) {
  const struct sprof_decision *a = left, *b = right;
  int order = SPROF_ORDER(a->body, b->body);
  order = order ? order : SPROF_ORDER(a->offset, b->offset);
  order = order ? order : SPROF_ORDER(a->kind, b->kind);
  return order ? order : strcmp(a->text, b->text);
}

void sprof_decisions_add(struct sprof_decisions *decisions, const struct sprof_blockmap *map,
                         const struct sprof_table *wanted, struct sprof_pool *pool) {
  const struct gathering work = {decisions, sprof_blockmap_catalog(map), wanted, pool};
  for (size_t record = 0; record < sprof_blockmap_record_count(map); record++)
    add_inlined(&work, map, record);
  sprof_foreach (remark, sprof_blockmap_all_remarks(map))
    add(&work, remark->body, remark->line,
        remark->is_missed ? SPROF_DECISION_MISSED : SPROF_DECISION_DONE, remark->text);
  sprof_sort_unique(decisions, in_order);
}

struct sprof_decisions sprof_decisions_about(const struct sprof_decisions *decisions,
                                             uint64_t body) {
  size_t first = sprof_lower_bound(item, decisions, item->body < body);
  size_t count = sprof_lower_bound(item, decisions, item->body <= body) - first;
  return (struct sprof_decisions){count ? decisions->items + first : NULL, count, 0};
}
