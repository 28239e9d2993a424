// Which counts each context of a view takes, when this build inlines otherwise than the profiled.
#include "apply/annotator.h"

#include <math.h>

#include "scene.h"

#define FUNCTION(name, code) ((struct function){(name), (code), NULL, NULL, 0})
#define TOP FUNCTION("top", "test>2>3 yes:leaf>4 no:leaf>4 return:*")
#define LEAF FUNCTION("leaf", "test>2>3 yes:tiny>4 no:far>4 return")
#define TINY FUNCTION("tiny", "return")
#define FAR ((struct function){"far", "return", "b.c", NULL, 0})

enum { TOP_INDEX, LEAF_INDEX, TINY_INDEX };

struct build {
  struct scene *scene;
  struct sprof_catalog *catalog;
  struct sprof_annotator *annotator;
  struct sprof_view view; // the latest
  struct sprof_binding *bindings;
};

static const struct sprof_symbol *find_local(void *scene, uint64_t id) {
  sprof_foreach (local, &((struct scene *)scene)->locals)
    if ((*local)->id == id)
      return *local;
  return NULL;
}

static struct build start_build(struct scene *scene, bool has_matcher) {
  COMPILE(scene, "a.c", "top", TOP, LEAF, TINY);
  return (struct build){
      .scene = scene,
      .catalog = sprof_catalog_create(find_local, scene),
      .annotator = sprof_annotator_create(scene->store, has_matcher ? scene->matcher : NULL)};
}

static void build_deinit(struct build *build) {
  free(build->bindings);
  sprof_view_deinit(&build->view);
  sprof_annotator_destroy(build->annotator);
  sprof_catalog_destroy(build->catalog);
}

#define BUILD(name, scene) SPROF_CLEANUP(build_deinit) struct build name = start_build(scene, true)

static const struct sprof_shape_call *call_in(struct build *build, uint32_t context, size_t call) {
  uint64_t body = build->view.contexts.items[context].body;
  return &find_local(build->scene, body)->shape->calls.items[call];
}

static void start_view(struct build *build, size_t local) {
  sprof_view_deinit(&build->view);
  build->view = (struct sprof_view){0};
  sprof_push(&build->view.contexts,
             {.body = build->scene->locals.items[local]->id, .parent = SPROF_NONE});
}

static void inline_call(struct build *build, uint32_t context, size_t call, size_t local) {
  struct sprof_key key = call_in(build, context, call)->key;
  sprof_push(&build->view.contexts, {.body = build->scene->locals.items[local]->id,
                                     .parent = context,
                                     .line = (uint32_t)key.line,
                                     .column = key.column});
}

static void keep_call(struct build *build, uint32_t context, size_t call) {
  const struct sprof_shape_call *kept = call_in(build, context, call);
  sprof_push(&build->view.calls, {.context = context,
                                  .line = (uint32_t)kept->key.line,
                                  .column = kept->key.column,
                                  .callee = kept->callee});
}

static void move_counts(struct build *build) {
  sprof_view_resolve(&build->view, build->catalog);
  sprof_annotator_move_counts(build->annotator, &build->view);
}

static const struct sprof_binding *bind(struct build *build) {
  sprof_view_resolve(&build->view, build->catalog);
  free(build->bindings);
  return build->bindings = sprof_annotator_bind(build->annotator, &build->view);
}

static struct sprof_binding outline(struct build *build, size_t local) {
  start_view(build, local);
  return *bind(build);
}

static bool takes(struct sprof_binding binding, const char *counts, double scale, bool borrowed) {
  if (fabs(binding.scale - scale) > 1e-9)
    printf("got the scale %g, not %g\n", binding.scale, scale);
  return has_counts(binding.instance, counts) && fabs(binding.scale - scale) <= 1e-9 &&
         binding.borrowed == borrowed;
}

static struct sprof_instance *sample_top(struct scene *scene) {
  return sampled(scene, TOP, "100 100 70 30 100");
}

static void add_size(struct sprof_instance *caller, uint64_t count) {
  sprof_record_add_note(sprof_instance_record(caller, site(caller, 1)),
                        (struct sprof_note){SPROF_NOTE_SIZE, 8, count});
}

static void a_copy_takes_its_instance_from_the_outline_function(void) {
  SCENE(scene);
  struct sprof_instance *top = sample_top(&scene);
  struct sprof_instance *first = inlined(&scene, top, 0, LEAF, "70 70 60 10 70");
  struct sprof_instance *second = inlined(&scene, top, 1, LEAF, "30 30 5 25 30");
  inlined(&scene, first, 0, TINY, "60 60");
  inlined(&scene, second, 0, TINY, "5 5");
  called(&scene, first, 1, FAR, 10);
  called(&scene, second, 1, FAR, 25);
  add_size(first, 10);
  add_size(second, 25);
  block_of(first, 1)->doubt = 7;
  block_of(second, 1)->doubt = 3;
  BUILD(build, &scene);
  CHECK(takes(outline(&build, LEAF_INDEX), "100 100 65 35 100", 1, false));

  start_view(&build, TOP_INDEX);
  inline_call(&build, 0, 0, LEAF_INDEX);
  inline_call(&build, 0, 0, LEAF_INDEX); // a duplicate of the block, which takes nothing more
  keep_call(&build, 0, 1);
  move_counts(&build);
  CHECK(takes(bind(&build)[1], "70 70 60 10 70", 1, false));
  CHECK(takes(bind(&build)[2], "70 70 60 10 70", 1, false));

  struct sprof_binding leaf = outline(&build, LEAF_INDEX);
  CHECK(takes(leaf, "30 30 5 25 30", 1, false));
  CHECK_EQUAL(leaf.instance->head, 30);
  CHECK_EQUAL(block_of(leaf.instance, 1)->doubt, 3);
  CHECK_EQUAL(calls_of(leaf.instance, 1, "far"), 25);
  CHECK_EQUAL(sprof_instance_find(leaf.instance, site(leaf.instance, 1))->notes.items->count, 25);
  CHECK(has_counts(child_of(&scene, leaf.instance, 0, TINY_INDEX), "5 5"));
  CHECK(takes(outline(&build, TINY_INDEX), "65 65", 1, false));
}

static void early_instances_go_to_the_outline_function_unless_inlined_again(void) {
  SCENE(scene);
  struct sprof_instance *top = sample_top(&scene);
  inlined(&scene, top, 0, LEAF, "70 70 60 10 70")->flags = SPROF_INLINED_EARLY;
  inlined(&scene, top, 1, LEAF, "30 30 5 25 30")->flags = SPROF_INLINED_EARLY;
  sampled(&scene, LEAF, "8 8 8 0 8");
  BUILD(build, &scene);
  start_view(&build, TOP_INDEX);
  inline_call(&build, 0, 0, LEAF_INDEX);
  keep_call(&build, 0, 1);
  keep_call(&build, 0, 1); // a duplicate, which gives nothing more
  move_counts(&build);
  CHECK(takes(bind(&build)[1], "70 70 60 10 70", 1, false));
  CHECK(takes(outline(&build, LEAF_INDEX), "38 38 13 25 38", 1, false));
}

static void given_counts_move_on_to_further_callees(void) {
  SCENE(scene);
  struct sprof_instance *leaf = inlined(&scene, sample_top(&scene), 0, LEAF, "70 70 60 10 70");
  leaf->flags = SPROF_INLINED_EARLY;
  inlined(&scene, leaf, 0, TINY, "60 60")->flags = SPROF_INLINED_EARLY;
  BUILD(build, &scene);
  CHECK(!outline(&build, TINY_INDEX).instance);
  for (size_t local = TOP_INDEX; local <= LEAF_INDEX; local++) {
    start_view(&build, local);
    keep_call(&build, 0, 0);
    move_counts(&build);
  }
  CHECK(takes(outline(&build, TINY_INDEX), "60 60", 1, false));
}

static void a_newly_inlined_call_borrows_its_share(void) {
  SCENE(scene);
  struct sprof_instance *top = sample_top(&scene);
  called(&scene, top, 0, LEAF, 70);
  called(&scene, top, 1, LEAF, 30);
  inlined(&scene, sampled(&scene, LEAF, "200 200 50 150 200"), 0, TINY, "50 50")->flags =
      SPROF_INLINED_EARLY;
  BUILD(build, &scene);
  start_view(&build, TOP_INDEX);
  inline_call(&build, 0, 0, LEAF_INDEX);
  inline_call(&build, 0, 1, LEAF_INDEX);
  inline_call(&build, 1, 0, TINY_INDEX);
  keep_call(&build, 2, 0); // what is borrowed is not given away
  move_counts(&build);
  const struct sprof_binding *bindings = bind(&build);
  CHECK(takes(bindings[1], "200 200 50 150 200", 0.35, true));
  CHECK(takes(bindings[2], "200 200 50 150 200", 0.15, true));
  CHECK(takes(bindings[3], "50 50", 0.35, true));
  CHECK(takes(outline(&build, LEAF_INDEX), "200 200 50 150 200", 0.5, false));
  CHECK(!outline(&build, TINY_INDEX).instance);
}

static void a_borrowed_copy_borrows_its_share_of_a_share(void) {
  SCENE(scene);
  called(&scene, sample_top(&scene), 0, LEAF, 70);
  called(&scene, sampled(&scene, LEAF, "140 140 40 100 140"), 0, TINY, 40);
  sampled(&scene, TINY, "80 80");
  BUILD(build, &scene);
  start_view(&build, TOP_INDEX);
  inline_call(&build, 0, 0, LEAF_INDEX);
  inline_call(&build, 1, 0, TINY_INDEX);
  move_counts(&build);
  CHECK(takes(bind(&build)[2], "80 80", 0.25, true));
  CHECK(takes(outline(&build, TINY_INDEX), "80 80", 0.75, false));
}

static void a_call_that_was_never_made_leaves_the_outline_function_whole(void) {
  SCENE(scene);
  sampled(&scene, TOP, "100 100 100 0 100");
  sampled(&scene, LEAF, "200 200 50 150 200");
  BUILD(build, &scene);
  start_view(&build, TOP_INDEX);
  inline_call(&build, 0, 0, LEAF_INDEX);
  inline_call(&build, 0, 1, LEAF_INDEX);
  inline_call(&build, 2, 0, TINY_INDEX);
  move_counts(&build);
  CHECK(takes(bind(&build)[1], "200 200 50 150 200", 0.5, true));
  CHECK(!bind(&build)[2].instance && !bind(&build)[3].instance);
  CHECK(takes(outline(&build, LEAF_INDEX), "200 200 50 150 200", 1, false));
}

static void without_an_outline_function_all_instances_lend(void) {
  SCENE(scene);
  inlined(&scene, sample_top(&scene), 0, LEAF, "60 60 50 10 60")->flags = SPROF_INLINED_EARLY;
  BUILD(build, &scene);
  start_view(&build, TOP_INDEX);
  inline_call(&build, 0, 1, LEAF_INDEX);
  CHECK(takes(bind(&build)[1], "60 60 50 10 60", 0.5, true));
}

static void entries_that_were_hardly_seen_do_not_multiply_the_work(void) {
  SCENE(scene);
  sample_top(&scene);
  sampled(&scene, LEAF, "2 2 2 0 2");
  sprof_foreach (function, &scene.profile->functions)
    (*function)->grain = 10;
  BUILD(build, &scene);
  start_view(&build, TOP_INDEX);
  inline_call(&build, 0, 0, LEAF_INDEX);
  CHECK(takes(bind(&build)[1], "2 2 2 0 2", 1, true));
}

static void an_inlined_indirect_call_borrows_by_its_target(void) {
  SCENE(scene);
  struct sprof_instance *top = sample_top(&scene);
  called(&scene, top, 2, FAR, 60);
  called(&scene, top, 2, LEAF, 40);
  sampled(&scene, LEAF, "200 200 50 150 200");
  sampled(&scene, TINY, "50 50");
  BUILD(build, &scene);
  start_view(&build, TOP_INDEX);
  inline_call(&build, 0, 2, LEAF_INDEX);
  inline_call(&build, 0, 2, TINY_INDEX);
  CHECK(takes(bind(&build)[1], "200 200 50 150 200", 0.2, true));
  CHECK(!bind(&build)[2].instance);
}

static void targets_are_both_calls_and_instances(void) {
  SCENE(scene);
  struct sprof_instance *top = sample_top(&scene);
  inlined(&scene, top, 1, LEAF, "30 30 5 25 30"); // at another site
  called(&scene, top, 2, FAR, 35);
  called(&scene, top, 2, TINY, 20);
  inlined(&scene, top, 2, TINY, "30 30");
  inlined(&scene, top, 2, LEAF, "15 15 15 0 15");
  BUILD(build, &scene);
  start_view(&build, TOP_INDEX);
  for (size_t call = 0; call < 3; call++)
    keep_call(&build, 0, call);
  const struct sprof_binding *bindings = bind(&build);
  SPROF_AUTO struct sprof_targets targets = {0};
  sprof_call_targets(&build.view.calls.items[0], bindings, &targets);
  CHECK_EQUAL(targets.count, 0);
  sprof_call_targets(&build.view.calls.items[2], bindings, &targets);
  static const char *const names[] = {"tiny", "far", "leaf"};
  static const uint64_t counts[] = {50, 35, 15};
  CHECK_EQUAL(targets.count, 3);
  for (size_t i = 0; i < targets.count && i < 3; i++)
    CHECK(!strcmp(targets.items[i].callee->name, names[i]) &&
          equal(targets.items[i].count, counts[i]));
  SPROF_AUTO uint64_t *made = sprof_site_counts(&build.view, bindings);
  CHECK(equal(made[0], 70) && equal(made[1], 30) && equal(made[2], 100));
}

static void without_a_matcher_only_equal_bodies_are_found(void) {
  SCENE(scene);
  sample_top(&scene);
  sampled(&scene, FUNCTION("leaf", "test>2>3 yes:tiny>4 other:far>4 return"), "8 8 8 0 8");
  SPROF_CLEANUP(build_deinit) struct build build = start_build(&scene, false);
  CHECK(takes(outline(&build, TOP_INDEX), "100 100 70 30 100", 1, false));
  CHECK(!outline(&build, LEAF_INDEX).instance);
}

// Node 0 branches to 1, 2 and 3 at odds of 1 : 3 : 1. They join in 4.
static void add_three_ways(struct sprof_view *view) {
  for (int node = 0; node < 5; node++)
    sprof_push(&view->flow.blocks, {0});
  for (uint32_t node = 1; node < 4; node++)
    sprof_push(&view->flow.edges, {.from = 0, .to = node, .prior = node == 2 ? 3 : 1});
  for (uint32_t node = 1; node < 4; node++)
    sprof_push(&view->flow.edges, {.from = node, .to = 4, .prior = 1});
}

static bool infers(struct build *build, double scale, const uint64_t counts[5]) {
  sprof_annotate(&build->view, bind(build), scale);
  bool holds = true;
  for (size_t node = 0; node < 5; node++)
    holds &= equal(build->view.flow.blocks.items[node].count, counts[node]);
  return holds;
}

static void copies_of_a_block_share_its_count(void) {
  SCENE(scene);
  sample_top(&scene);
  BUILD(build, &scene);
  start_view(&build, TOP_INDEX);
  add_three_ways(&build.view);
  static const uint32_t blocks[] = {1, 2, 2, 3, 4};
  for (uint32_t node = 0; node < 5; node++)
    sprof_push(&build.view.probes, {.node = node, .block = blocks[node]});
  CHECK(infers(&build, 4, (const uint64_t[]){400, 70, 210, 120, 400}));
}

static void a_node_counts_its_start_and_not_what_follows_an_exit(void) {
  SCENE(scene);
  sample_top(&scene);
  BUILD(build, &scene);
  start_view(&build, TOP_INDEX);
  add_three_ways(&build.view);
  sprof_push(&build.view.probes, {.block = 1});
  sprof_push(&build.view.probes, {.block = 2, .exits_before = 1});
  sprof_push(&build.view.probes, {.block = 3, .exits_before = 2});
  CHECK(infers(&build, 1, (const uint64_t[]){100, 20, 60, 20, 100}));
}

static void the_views_odds_replace_the_guesses_of_stale_matching(void) {
  SCENE(scene);
  sampled(&scene, FUNCTION("top", "test>2 return:*"), "100 100 100");
  sampled(&scene, TINY, "1 1");
  BUILD(build, &scene);
  start_view(&build, TOP_INDEX);
  add_three_ways(&build.view);
  for (uint32_t node = 0; node < 3; node++)
    sprof_push(&build.view.probes, {.node = node, .block = node + 1});
  CHECK(infers(&build, 1, (const uint64_t[]){100, 20, 60, 20, 100}));
}

static void borrowed_counts_are_scaled_and_yield_to_the_callers_own(void) {
  SCENE(scene);
  sample_top(&scene);
  sampled(&scene, LEAF, "700 700 200 500 700");
  BUILD(build, &scene);
  start_view(&build, TOP_INDEX);
  inline_call(&build, 0, 0, LEAF_INDEX);
  add_three_ways(&build.view);
  sprof_push(&build.view.probes, {.node = 0, .block = 1});
  sprof_push(&build.view.probes, {.node = 1, .context = 1, .block = 2});
  sprof_push(&build.view.probes, {.node = 2, .context = 1, .block = 3});
  sprof_push(&build.view.probes, {.node = 3, .block = 3});
  // Two markers that optimization has misplaced.
  sprof_push(&build.view.probes, {.node = 3, .context = 1, .block = 1});
  sprof_push(&build.view.probes, {.node = 3, .context = 1, .block = 4});
  CHECK(infers(&build, 1, (const uint64_t[]){100, 20, 50, 30, 100}));
}

int main(void) {
  RUN(a_copy_takes_its_instance_from_the_outline_function);
  RUN(early_instances_go_to_the_outline_function_unless_inlined_again);
  RUN(given_counts_move_on_to_further_callees);
  RUN(a_newly_inlined_call_borrows_its_share);
  RUN(a_borrowed_copy_borrows_its_share_of_a_share);
  RUN(a_call_that_was_never_made_leaves_the_outline_function_whole);
  RUN(without_an_outline_function_all_instances_lend);
  RUN(entries_that_were_hardly_seen_do_not_multiply_the_work);
  RUN(an_inlined_indirect_call_borrows_by_its_target);
  RUN(targets_are_both_calls_and_instances);
  RUN(without_a_matcher_only_equal_bodies_are_found);
  RUN(copies_of_a_block_share_its_count);
  RUN(a_node_counts_its_start_and_not_what_follows_an_exit);
  RUN(the_views_odds_replace_the_guesses_of_stale_matching);
  RUN(borrowed_counts_are_scaled_and_yield_to_the_callers_own);
  return 0;
}
