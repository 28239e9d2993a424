// From the counts of source blocks to those of a view's nodes.
#include "annotator.h"

#include <math.h>
#include <stdlib.h>

struct evidence {
  uint32_t node;
  uint64_t source; // a context's representative and a block
  double count;
  double confidence;
  bool late;   // control may have left the node before it
  bool shared; // with other nodes: the source block was copied, and the count is their sum
};

struct evidences {
  struct evidence *items;
  size_t count, capacity;
};

static int by_source(const void *left, const void *right) {
  const struct evidence *a = left, *b = right;
  return a->source != b->source ? SPROF_ORDER(a->source, b->source) : SPROF_ORDER(a->node, b->node);
}

static int by_node(const void *left, const void *right) {
  const struct evidence *a = left, *b = right;
  if (a->node != b->node)
    return SPROF_ORDER(a->node, b->node);
  return a->count != b->count ? SPROF_ORDER(a->count, b->count) : SPROF_ORDER(a->source, b->source);
}

static void gather(const struct sprof_view *view, const struct sprof_binding *bindings,
                   double scale, struct evidences *ret) {
  sprof_foreach (probe, &view->probes) {
    const struct sprof_binding *binding = &bindings[probe->context];
    const struct sprof_record *record =
        binding->instance ? sprof_block_record(binding->instance, probe->block) : NULL;
    // The view's own priors fill a gap better than even odds did.
    bool is_gap = record && binding->instance->flags & SPROF_EVEN_ODDS && probe->block &&
                  sprof_record_confidence(record) == 0;
    if (record && !is_gap)
      sprof_push(
          ret, {probe->node,
                (uint64_t)view->contexts.items[probe->context].representative << 32 | probe->block,
                (double)record->count * binding->scale * scale,
                binding->borrowed ? 0 : sprof_record_confidence(record), probe->exits_before > 0,
                false});
  }
}

// Tells whether any evidence is shared.
static bool mark_shared(struct evidences *all) {
  sprof_sort(all, by_source);
  bool any = false;
  for (size_t i = 1; i < all->count; i++)
    if (all->items[i].source == all->items[i - 1].source && all->items[i].count > 0)
      any = all->items[i].shared = all->items[i - 1].shared = true;
  return any;
}

// Divides each shared count as the flow now divides itself among the copies.
static void divide_shared(struct evidences *all, const struct sprof_flow *flow) {
  sprof_sort(all, by_source);
  struct evidence *items = all->items;
  for (size_t first = 0, end = 0; first < all->count; first = end) {
    double sum = 0;
    for (; end < all->count && items[end].source == items[first].source; end++)
      sum += (double)flow->blocks.items[items[end].node].count;
    for (size_t i = first; i < end && items[i].shared; i++) {
      items[i].count *= sum > 0 ? (double)flow->blocks.items[items[i].node].count / sum
                                : 1.0 / (double)(end - first);
      items[i].confidence = 0;
      items[i].shared = false;
    }
  }
}

// A node counts how often it was entered, which what follows a call in it may understate.
static bool has_vote(const struct evidence *item, bool has_sure_start) {
  return !item->shared && !(item->late && has_sure_start);
}

// Each node takes the weighted median of its own evidence, so that a misplaced marker does no harm.
static void infer_from(struct evidences *all, struct sprof_flow *flow) {
  sprof_foreach (node, &flow->blocks) {
    node->count = 0;
    node->has_count = false;
  }
  sprof_sort(all, by_node);
  const struct evidence *items = all->items;
  for (size_t first = 0, end = 0; first < all->count; first = end) {
    struct sprof_flow_block *node = &flow->blocks.items[items[first].node];
    uint64_t weight = 0, below = 0;
    bool has_sure_start = false;
    for (; end < all->count && items[end].node == items[first].node; end++)
      has_sure_start |= has_vote(&items[end], true) && sprof_votes(items[end].confidence) > 1;
    for (size_t i = first; i < end; i++)
      weight += has_vote(&items[i], has_sure_start) ? sprof_votes(items[i].confidence) : 0;
    for (size_t i = first; i < end && 2 * below < weight; i++) {
      if (!has_vote(&items[i], has_sure_start))
        continue;
      below += sprof_votes(items[i].confidence);
      node->count = (uint64_t)fmin(items[i].count + 0.5, (double)SPROF_FLOW_MAX_COUNT);
      node->confidence = items[i].confidence;
      node->has_count = true;
    }
  }
  sprof_infer(flow);
}

void sprof_annotate(struct sprof_view *view, const struct sprof_binding *bindings, double scale) {
  SPROF_AUTO struct evidences all = {0};
  gather(view, bindings, scale, &all);
  if (mark_shared(&all)) {
    infer_from(&all, &view->flow);
    divide_shared(&all, &view->flow);
  }
  infer_from(&all, &view->flow);
}
