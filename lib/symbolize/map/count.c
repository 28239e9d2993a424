// Counts travel back the way the code came: from machine blocks to the graph that inlining left,
// and from there to each instance's source graph. Inference fills the gaps at both steps, and does
// so before any instances are added up, since a sum cannot show what its parts lacked.
#include <math.h>
#include <stdlib.h>

#include "blockmap/layout.h"
#include "support/table.h"

struct counter {
  const struct sprof_blockmap *map;
  const struct sprof_coverage *coverage;
  bool exact;
  struct sprof_profile *profile;
  // Instances that hold only part of a body, or whose site is lost. They are completed together.
  struct sprof_profile *strays;
  SPROF_VECTOR(uint64_t) labels; // addresses, in the current function
};

// False if none of the code ran.
static bool find_labels(struct counter *counter, const struct code *code, uint64_t *first_run) {
  const struct fragment *fragments = counter->map->fragments.items + code->first_fragment;
  bool ran = false;
  for (size_t i = 0; i < code->fragment_count; i++) {
    uint64_t seen;
    if (sprof_coverage_touches(counter->coverage, fragments[i].begin, fragments[i].end, &seen)) {
      *first_run = ran && *first_run < seen ? *first_run : seen;
      ran = true;
    }
  }
  counter->labels.count = 0;
  for (size_t i = 0; ran && i < code->fragment_count; i++) {
    sprof_push(&counter->labels, fragments[i].begin);
    for (struct sprof_cursor in = fragments[i].offsets; sprof_cursor_left(&in);)
      sprof_push(&counter->labels, fragments[i].begin + sprof_read_fixed(&in, 4));
  }
  return ran;
}

// How often the copy's event happened, and how often the opposite. False if that is not known.
static bool count_event(const struct counter *counter, const struct sprof_blockmap_copy *copy,
                        uint64_t outcomes[2]) {
  uint64_t address = counter->labels.items[copy->label], taken = 0;
  uint64_t count = sprof_coverage_count(counter->coverage, address);
  if (copy->kind != SPROF_COPY_BLOCK && !sprof_coverage_taken(counter->coverage, address, &taken))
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
    bool known = count_event(counter, copy, outcomes);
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
  enum { NOISE_RATIO = 500 };
  bool dropped = false;
  sprof_foreach (edge, &flow->edges) {
    struct sprof_flow_block *arm = &flow->blocks.items[edge->to];
    if (!arm->has_count && arm->count && arm->count == edge->count &&
        arm->count < flow->blocks.items[edge->from].count / NOISE_RATIO) {
      arm->count = 0;
      arm->confidence = 1;
      arm->has_count = true;
      dropped = true;
    }
  }
  if (dropped)
    sprof_infer(flow);
}

static void count_nodes(const struct counter *counter, struct sprof_blockmap_code *code) {
  struct sprof_flow *flow = &code->view.flow;
  add_copies(counter, code);
  sprof_infer(flow);
  if (!counter->exact)
    drop_noise(flow);
}

// The machine code does not say whom a call was written for, which matters where one position has
// several calls; the commonest target stands in.
static void name_callees(const struct counter *counter, struct sprof_view *view) {
  sprof_foreach (call, &view->calls) {
    uint64_t address = counter->labels.items[call->place], most = 0;
    const struct sprof_coverage_call *made;
    for (size_t n = sprof_coverage_calls(counter->coverage, address, address + 1, &made); n--;) {
      if (made[n].count > most) {
        most = made[n].count;
        call->callee = made[n].callee->name;
      }
    }
  }
}

// Where a context's counts go.
struct home {
  struct sprof_instance *instance;
  unsigned depth;
  bool stray;
};

static struct home home_of(struct counter *counter, const struct sprof_context *context,
                           const struct home *homes, struct sprof_instance **root) {
  if (!context->symbol)
    return (struct home){0};
  const struct stored_body *body =
      sprof_table_find(counter->map->bodies, &context->body, sizeof context->body);
  if (!body->split && context->parent == SPROF_NONE && !*root)
    return (struct home){*root = sprof_instance_create(context->symbol), 0, false};
  if (body->split || !context->site.count ||
      homes[context->parent].depth + 1 >= SPROF_MAX_DEPTH / 2)
    return (struct home){sprof_profile_function(counter->strays, context->symbol)->root, 0, true};
  const struct home *parent = &homes[context->parent];
  struct sprof_instance *child =
      sprof_instance_child(parent->instance, context->site.calls[0]->key, context->symbol);
  child->flags |= context->early ? SPROF_INLINED_EARLY : 0;
  return (struct home){child, parent->depth + 1, false};
}

static void add_target(struct sprof_instance *caller, struct sprof_site site,
                       const struct sprof_symbol *callee, uint64_t count) {
  if (site.count && count)
    sprof_record_add_target(sprof_instance_record(caller, site.calls[0]->key), callee, count);
}

static void add_probes(const struct counter *counter, const struct sprof_view *view,
                       const struct home *homes) {
  sprof_foreach (probe, &view->probes) {
    const struct sprof_context *context = &view->contexts.items[probe->context];
    const struct sprof_flow_block *node = &view->flow.blocks.items[probe->node];
    struct sprof_record *record = sprof_instance_record(
        homes[probe->context].instance, context->symbol->shape->blocks.items[probe->block].key);
    record->count = sprof_add(record->count, node->count);
    record->doubt = sprof_add(record->doubt, node->measured ? 0 : node->count);
    if (!probe->block && homes[probe->context].stray && context->site.count)
      add_target(homes[context->parent].instance, context->site,
                 sprof_pool_target(counter->profile->pool, context->symbol), node->count);
  }
}

// Only sizes may enter a profile: any other argument is the program's data.
static void add_sizes(const struct counter *counter, uint64_t address, struct sprof_site site,
                      struct sprof_instance *caller) {
  static const char *const sized[] = {"memcpy",        "memmove",      "mempcpy",
                                      "memset",        "__memcpy_chk", "__memmove_chk",
                                      "__mempcpy_chk", "__memset_chk"};
  for (size_t i = 0; site.count && i < sizeof sized / sizeof *sized; i++) {
    if (strcmp(site.calls[0]->callee, sized[i]) != 0)
      continue;
    const struct sprof_tally *sizes;
    for (size_t n =
             sprof_coverage_tallies(counter->coverage, SPROF_SIZE, address, address + 1, &sizes);
         n--;)
      sprof_record_add_note(sprof_instance_record(caller, site.calls[0]->key),
                            (struct sprof_note){SPROF_NOTE_SIZE, sizes[n].to, sizes[n].count});
  }
}

static void add_calls(const struct counter *counter, const struct sprof_view *view,
                      const struct home *homes) {
  sprof_foreach (call, &view->calls) {
    uint64_t address = counter->labels.items[call->place];
    const struct sprof_coverage_call *made;
    for (size_t n = sprof_coverage_calls(counter->coverage, address, address + 1, &made); n--;)
      add_target(homes[call->context].instance, call->site,
                 sprof_pool_target(counter->profile->pool, made[n].callee), made[n].count);
    add_sizes(counter, address, call->site, homes[call->context].instance);
  }
}

struct start {
  uint64_t address;
  size_t order;
  uint32_t node;
};

static int by_start(const void *left, const void *right) {
  const struct start *a = left, *b = right;
  return a->address != b->address ? SPROF_ORDER(a->address, b->address)
                                  : SPROF_ORDER(a->order, b->order);
}

// By node. A machine block's branch belongs to the last node that begins there.
static uint64_t *count_surprises(const struct counter *counter,
                                 const struct sprof_blockmap_code *code) {
  uint64_t *surprises = SPROF_NEW(uint64_t, code->view.flow.blocks.count);
  SPROF_AUTO SPROF_VECTOR(struct start) starts = {0};
  sprof_foreach (copy, &code->copies)
    if (copy->kind == SPROF_COPY_BLOCK)
      sprof_push(&starts, {counter->labels.items[copy->label], starts.count, copy->node});
  sprof_sort(&starts, by_start);
  for (size_t i = 0; i < starts.count; i++) {
    const struct start *start = &starts.items[i];
    uint64_t end =
        i + 1 < starts.count ? start[1].address : counter->labels.items[counter->labels.count - 1];
    const struct sprof_tally *first;
    if (sprof_coverage_tallies(counter->coverage, SPROF_SURPRISE, start->address, end, &first))
      surprises[start->node] = sprof_add(surprises[start->node], first->count);
  }
  return surprises;
}

// The note goes to the arms, since inlining a call leaves a block's own marker far from its branch.
static void add_surprises(const struct counter *counter, const struct sprof_blockmap_code *code,
                          const struct home *homes) {
  enum { NEGLIGIBLE_RATIO = 50 }; // such notes would only make the profile larger
  const struct sprof_view *view = &code->view;
  SPROF_AUTO uint64_t *surprises = count_surprises(counter, code);
  SPROF_AUTO struct sprof_arms arms = {0};
  sprof_view_arms(view, &arms);
  sprof_foreach (arm, &arms) {
    struct sprof_record *record =
        sprof_block_record(homes[arm->probe->context].instance, arm->probe->block);
    if (record->count && surprises[arm->way->from] >
                             view->flow.blocks.items[arm->way->from].count / NEGLIGIBLE_RATIO)
      sprof_record_add_note(
          record, (struct sprof_note){SPROF_NOTE_MISPREDICTION, 0, surprises[arm->way->from]});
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
  sprof_blockmap_share_merged_calls(instance);
}

static void add_tree(struct counter *counter, struct sprof_instance *root, uint64_t first_run) {
  if (!sprof_instance_sum(root))
    return;
  complete(root);
  sprof_instance_sum(root);
  struct sprof_function *function = sprof_profile_function(counter->profile, root->symbol);
  sprof_instance_add(function->root, root, SPROF_ONE, NULL);
  sprof_function_ran_at(function, first_run);
}

static void count_code(struct counter *counter, const struct code *stored) {
  uint64_t first_run = 0;
  SPROF_CLEANUP(sprof_blockmap_code_deinit) struct sprof_blockmap_code code = {0};
  if (!find_labels(counter, stored, &first_run) ||
      !sprof_blockmap_decode(stored, counter->labels.count, &code))
    return;
  count_nodes(counter, &code);
  struct sprof_view *view = &code.view;
  name_callees(counter, view);
  sprof_view_resolve(view, counter->map->catalog);

  struct sprof_instance *root = NULL;
  SPROF_AUTO struct home *homes = SPROF_NEW(struct home, view->contexts.count);
  for (size_t i = 0; i < view->contexts.count; i++)
    homes[i] = home_of(counter, &view->contexts.items[i], homes, &root);
  add_probes(counter, view, homes);
  add_calls(counter, view, homes);
  add_surprises(counter, &code, homes);
  if (view->contexts.count && homes[0].stray)
    sprof_function_ran_at(sprof_profile_function(counter->strays, homes[0].instance->symbol),
                          first_run);
  if (root)
    add_tree(counter, root, first_run);
  sprof_instance_destroy(root);
}

void sprof_blockmap_count(const struct sprof_blockmap *map, const struct sprof_coverage *coverage,
                          bool exact, struct sprof_profile *profile) {
  SPROF_AUTO_PROFILE struct sprof_profile *strays = sprof_profile_create();
  struct counter counter = {map, coverage, exact, profile, strays, {0}};
  sprof_foreach (code, &map->codes)
    if (!code->is_hidden)
      count_code(&counter, code);
  sprof_foreach (stray, &strays->functions)
    add_tree(&counter, (*stray)->root, (*stray)->first_run);
  free(counter.labels.items);
  sprof_blockmap_unfold(map, profile);
}

void sprof_blockmap_add_idle(const struct sprof_blockmap *map, struct sprof_profile *profile) {
  for (size_t i = 0; i < sprof_table_count(map->bodies); i++) {
    const uint64_t *id = sprof_table_key(map->bodies, sprof_table_value(map->bodies, i));
    const struct sprof_symbol *symbol = sprof_catalog_find(map->catalog, *id);
    if (!symbol)
      continue;
    struct sprof_instance *root = sprof_profile_function(profile, symbol)->root;
    sprof_foreach (block, &symbol->shape->blocks)
      sprof_instance_record(root, block->key);
  }
}
