// Counts travel back the way the code came: from machine blocks to the graph that inlining left,
// and from there to each instance's source graph. Inference fills the gaps at both steps, and does
// so before any instances are added up, since a sum cannot show what its parts lacked.
#include "count.h"

#include <math.h>
#include <stdlib.h>

#include "support/parameter.h"

static SPROF_PARAMETER(noise_ratio, "map.noise-ratio", 500, 1, 1e9,
                       "An unmeasured arm did not run if it has less than one in so many of its "
                       "branch's sampled executions");

struct counter {
  const struct sprof_blockmap *map;
  const struct sprof_address_counts *counted;
  bool exact;
  struct sprof_profile *profile;
  // Instances that hold only part of a body, or whose site is lost. They are completed together.
  struct sprof_profile *pooled;
};

// False if none of the record's code ran.
static bool has_run(const struct counter *counter, size_t record, uint64_t *first_run) {
  bool ran = false;
  uint64_t begin, end, seen;
  for (size_t i = 0; sprof_blockmap_fragment(counter->map, record, i, &begin, &end); i++) {
    if (sprof_address_counts_touches(counter->counted, begin, end, &seen)) {
      *first_run = ran && *first_run < seen ? *first_run : seen;
      ran = true;
    }
  }
  return ran;
}

// How often the copy's event happened, and how often the opposite. False if that is not known.
static bool count_event(const struct counter *counter, const struct sprof_blockmap_copy *copy,
                        uint64_t address, uint64_t outcomes[2]) {
  uint64_t taken = 0;
  uint64_t count = sprof_address_count(counter->counted, address);
  if (copy->kind != SPROF_COPY_BLOCK &&
      !sprof_address_counts_taken(counter->counted, address, &taken))
    return false;
  bool on_taken = copy->kind == SPROF_COPY_TAKEN || copy->kind == SPROF_COPY_FIRST_IF_TAKEN;
  outcomes[!on_taken] = taken < count ? taken : count;
  outcomes[on_taken] = count - outcomes[!on_taken];
  return true;
}

static void add_copies(const struct counter *counter, struct sprof_blockmap_code *code) {
  struct sprof_flow *flow = &code->view.flow;
  SPROF_AUTO double *shares = SPROF_NEW(double, 2 * flow->blocks.count);
  sprof_foreach (copy, &code->copies) {
    struct sprof_flow_block *node = &flow->blocks.items[copy->node];
    uint64_t outcomes[2] = {0};
    bool known = count_event(counter, copy, code->addresses.items[copy->label], outcomes);
    if (copy->kind >= SPROF_COPY_FIRST_IF_TAKEN) {
      for (size_t i = 0; i < 2; i++)
        shares[(size_t)2 * copy->node + i] += (double)outcomes[i];
    } else if (known) {
      double count = fmin(ceil((double)outcomes[0] * copy->weight), (double)SPROF_FLOW_MAX_COUNT);
      node->count = sprof_add(node->count, (uint64_t)count);
    } else {
      node->has_count = false;
    }
  }
  // Priors are relative, so the static ones fade as the branch is seen more often.
  sprof_foreach (edge, &flow->edges)
    edge->prior +=
        shares[(size_t)2 * edge->from + (edge > flow->edges.items && edge[-1].from == edge->from)];
}

// Bursts begin and end anywhere, so a branch's sampled arms differ slightly from its own count.
// An arm without evidence would take that difference, and an error path would seem hot.
static void drop_noise(struct sprof_flow *flow) {
  bool dropped = false;
  sprof_foreach (edge, &flow->edges) {
    struct sprof_flow_block *arm = &flow->blocks.items[edge->to];
    if (!arm->has_count && arm->count && arm->count == edge->count &&
        arm->count < flow->blocks.items[edge->from].count / (uint64_t)noise_ratio) {
      arm->count = 0;
      arm->confidence = 1;
      arm->has_count = true;
      dropped = true;
    }
  }
  if (dropped)
    sprof_infer(flow);
}

// The machine code does not say whom a call was written for, which matters where one position has
// several calls; the commonest target stands in.
static void name_callees(const struct counter *counter, struct sprof_blockmap_code *code) {
  sprof_foreach (call, &code->view.calls) {
    uint64_t address = code->addresses.items[call->place], most = 0;
    const struct sprof_address_call *made;
    for (size_t n = sprof_address_counts_calls(counter->counted, address, address + 1, &made);
         n--;) {
      if (made[n].count > most) {
        most = made[n].count;
        call->callee = made[n].callee->name;
      }
    }
  }
}

// Where the counts of a view's contexts go. Each array has an item for each context.
struct destinations {
  struct sprof_instance *root; // the function's own tree, unless it is pooled
  struct sprof_instance **instances;
  unsigned *depths; // 0 for the root of a tree
};

static bool is_pooled(const struct destinations *to, size_t context) {
  return to->instances[context] && !to->depths[context] && to->instances[context] != to->root;
}

static void choose_instance(const struct counter *counter, const struct sprof_context *context,
                            size_t index, struct destinations *to) {
  const struct sprof_stored_body *body =
      sprof_table_find(sprof_blockmap_bodies(counter->map), &context->body, sizeof context->body);
  struct sprof_instance **instance = &to->instances[index];
  if (!body->split && context->parent == SPROF_NONE && !to->root) {
    *instance = to->root = sprof_instance_create(context->symbol);
  } else if (body->split || !context->site.count ||
             to->depths[context->parent] + 1 >= SPROF_MAX_DEPTH / 2) {
    *instance = sprof_profile_function(counter->pooled, context->symbol)->root;
  } else {
    *instance = sprof_instance_child(to->instances[context->parent], context->site.calls[0]->key,
                                     context->symbol);
    (*instance)->flags |= context->early ? SPROF_INLINED_EARLY : 0;
    to->depths[index] = to->depths[context->parent] + 1;
  }
}

static void add_target(struct sprof_instance *caller, struct sprof_site site,
                       const struct sprof_symbol *callee, uint64_t count) {
  if (site.count && count)
    sprof_record_add_target(sprof_instance_record(caller, site.calls[0]->key), callee, count);
}

static void add_probes(const struct counter *counter, const struct sprof_view *view,
                       const struct destinations *to) {
  sprof_foreach (probe, &view->probes) {
    const struct sprof_context *context = &view->contexts.items[probe->context];
    const struct sprof_flow_block *node = &view->flow.blocks.items[probe->node];
    struct sprof_record *record = sprof_instance_record(
        to->instances[probe->context], context->symbol->shape->blocks.items[probe->block].key);
    record->count = sprof_add(record->count, node->count);
    record->doubt = sprof_add(record->doubt, node->measured ? 0 : node->count);
    if (!probe->block && is_pooled(to, probe->context) && context->site.count)
      add_target(to->instances[context->parent], context->site,
                 sprof_pool_target(counter->profile->pool, context->symbol), node->count);
  }
}

static void add_calls(const struct counter *counter, const struct sprof_blockmap_code *code,
                      const struct destinations *to) {
  sprof_foreach (call, &code->view.calls) {
    uint64_t address = code->addresses.items[call->place];
    const struct sprof_address_call *made;
    for (size_t n = sprof_address_counts_calls(counter->counted, address, address + 1, &made); n--;)
      add_target(to->instances[call->context], call->site,
                 sprof_pool_target(counter->profile->pool, made[n].callee), made[n].count);
  }
}

// Completes the tree, and drops the instances that never ran.
static void complete(struct sprof_instance *instance) {
  sprof_instance_complete(instance);
  size_t kept = 0;
  sprof_foreach (child, &instance->children) {
    if (!(*child)->total) {
      sprof_instance_destroy(*child);
      continue;
    }
    complete(*child);
    instance->children.items[kept++] = *child;
  }
  instance->children.count = kept;
  sprof_map_share_merged_calls(instance);
}

static void add_tree(const struct counter *counter, struct sprof_instance *root,
                     uint64_t first_run) {
  if (!sprof_instance_sum(root))
    return;
  complete(root);
  sprof_instance_sum(root);
  struct sprof_function *function = sprof_profile_function(counter->profile, root->symbol);
  sprof_instance_add(function->root, root, SPROF_ONE, NULL);
  sprof_function_ran_at(function, first_run);
}

static void count_record(const struct counter *counter, size_t record) {
  uint64_t first_run = 0;
  SPROF_CLEANUP(sprof_blockmap_code_deinit) struct sprof_blockmap_code code = {0};
  if (!has_run(counter, record, &first_run) || !sprof_blockmap_decode(counter->map, record, &code))
    return;
  struct sprof_view *view = &code.view;
  add_copies(counter, &code);
  sprof_infer(&view->flow);
  if (!counter->exact)
    drop_noise(&view->flow);
  name_callees(counter, &code);
  sprof_view_resolve(view, sprof_blockmap_catalog(counter->map));

  size_t contexts = view->contexts.count;
  SPROF_AUTO struct sprof_instance **instances = SPROF_NEW(struct sprof_instance *, contexts);
  SPROF_AUTO unsigned *depths = SPROF_NEW(unsigned, contexts);
  struct destinations to = {NULL, instances, depths};
  for (size_t i = 0; i < contexts; i++)
    if (view->contexts.items[i].symbol)
      choose_instance(counter, &view->contexts.items[i], i, &to);
  add_probes(counter, view, &to);
  add_calls(counter, &code, &to);
  sprof_map_add_notes(&code, counter->counted, instances);
  if (contexts && is_pooled(&to, 0))
    sprof_function_ran_at(sprof_profile_function(counter->pooled, instances[0]->symbol), first_run);
  if (to.root)
    add_tree(counter, to.root, first_run);
  sprof_instance_destroy(to.root);
}

void sprof_map_count(const struct sprof_blockmap *map, const struct sprof_address_counts *counted,
                     bool exact, struct sprof_profile *profile) {
  SPROF_AUTO_PROFILE struct sprof_profile *pooled = sprof_profile_create();
  const struct counter counter = {map, counted, exact, profile, pooled};
  for (size_t record = 0; record < sprof_blockmap_record_count(map); record++)
    if (!sprof_blockmap_is_hidden(map, record))
      count_record(&counter, record);
  sprof_foreach (function, &pooled->functions)
    add_tree(&counter, (*function)->root, (*function)->first_run);
  sprof_map_unfold(map, profile);
}

void sprof_map_add_idle(const struct sprof_blockmap *map, struct sprof_profile *profile) {
  const struct sprof_table *bodies = sprof_blockmap_bodies(map);
  for (size_t i = 0; i < sprof_table_count(bodies); i++) {
    const struct sprof_stored_body *body = sprof_table_value(bodies, i);
    const struct sprof_symbol *symbol = sprof_catalog_find(sprof_blockmap_catalog(map), body->id);
    if (!symbol)
      continue;
    struct sprof_instance *root = sprof_profile_function(profile, symbol)->root;
    sprof_foreach (block, &symbol->shape->blocks)
      sprof_instance_record(root, block->key);
  }
}
