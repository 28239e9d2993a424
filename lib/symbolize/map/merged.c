// Cross-jumping makes one call instruction serve several calls of the source, and it keeps the
// position of just one. That one then seems to be made more often than its block ran, and the
// others never. Here they share what was recorded, by the counts of their blocks.
#include <stdlib.h>

#include "count.h"
#include "support/parameter.h"

// Bursts begin and end anywhere, so a small excess means nothing.
static SPROF_PARAMETER(excess_ratio, "map.excess-ratio", 10, 1, 1e9,
                       "A call stands for others if its block cannot account for one in so many of "
                       "its executions");

struct balance {
  struct sprof_key key;
  uint64_t made, recorded;
};

typedef SPROF_VECTOR(struct balance) balances;

static int by_callee_and_position(const void *left, const void *right) {
  const struct sprof_shape_call *a = left, *b = right;
  int order = strcmp(a->callee, b->callee);
  order = order ? order : SPROF_ORDER(a->key.line, b->key.line);
  order = order ? order : SPROF_ORDER(a->key.column, b->key.column);
  return order ? order : SPROF_ORDER(a->key.discriminator, b->key.discriminator);
}

static bool has_excess(const struct balance *site) {
  return site->recorded - site->recorded / (uint64_t)excess_ratio > site->made;
}

void sprof_map_add_share(struct sprof_record *into, const struct sprof_record *from,
                         struct sprof_ratio share) {
  sprof_foreach (target, &from->targets)
    if (sprof_scale(target->count, share))
      sprof_record_add_target(into, target->callee, sprof_scale(target->count, share));
  sprof_foreach (note, &from->notes)
    if (sprof_scale(note->count, share))
      sprof_record_add_note(
          into, (struct sprof_note){note->kind, note->value, sprof_scale(note->count, share)});
}

static void share(struct sprof_instance *instance, const balances *sites) {
  uint64_t unrecorded = 0, excess = 0;
  sprof_foreach (site, sites)
    unrecorded = sprof_add(unrecorded, site->recorded ? 0 : site->made);
  struct sprof_record pool = {0};
  sprof_foreach (site, sites) {
    if (!unrecorded || !has_excess(site))
      continue;
    struct sprof_record *record = sprof_instance_find(instance, site->key), whole = *record;
    *record = (struct sprof_record){.key = whole.key};
    sprof_map_add_share(record, &whole, (struct sprof_ratio){site->made, site->recorded});
    sprof_map_add_share(&pool, &whole,
                        (struct sprof_ratio){site->recorded - site->made, site->recorded});
    excess = sprof_add(excess, site->recorded - site->made);
    free(whole.targets.items);
    free(whole.notes.items);
  }
  sprof_foreach (site, sites)
    if (excess && !site->recorded && site->made)
      sprof_map_add_share(
          sprof_instance_record(instance, site->key), &pool,
          (struct sprof_ratio){site->made, excess > unrecorded ? excess : unrecorded});
  free(pool.targets.items);
  free(pool.notes.items);
}

static uint64_t count_targets(const struct sprof_record *record) {
  uint64_t count = 0;
  for (size_t i = 0; record && i < record->targets.count; i++)
    count = sprof_add(count, record->targets.items[i].count);
  return count;
}

void sprof_map_share_merged_calls(struct sprof_instance *instance) {
  struct sprof_table *inlined = sprof_table_create(1);
  sprof_foreach (child, &instance->children)
    sprof_table_get(inlined, &(*child)->site, sizeof(*child)->site, NULL);
  SPROF_AUTO SPROF_VECTOR(struct sprof_shape_call) calls = {0};
  sprof_foreach (call, &instance->symbol->shape->calls)
    sprof_push(&calls, *call);
  sprof_sort(&calls, by_callee_and_position);

  SPROF_AUTO balances sites = {0};
  for (size_t i = 0, next; i < calls.count; i = next) {
    const struct sprof_shape_call *first = &calls.items[i], *call = first;
    struct balance site = {first->key, 0, count_targets(sprof_instance_find(instance, first->key))};
    for (next = i; next < calls.count && !strcmp(call->callee, first->callee) &&
                   call->key.line == first->key.line && call->key.column == first->key.column;
         next++, call++)
      site.made = sprof_add(site.made, sprof_block_record(instance, call->block)->count);
    if (!sprof_table_find(inlined, &first->key, sizeof first->key))
      sprof_push(&sites, site);
    if (next == calls.count || strcmp(call->callee, first->callee) != 0) {
      share(instance, &sites);
      sites.count = 0;
    }
  }
  sprof_table_destroy(inlined);
}
