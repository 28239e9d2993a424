// Profiles that have lines, and no shapes.
#include "scene.h"

// As an imported profile has it: a name, and nothing else.
#define NAMED(name) ((struct function){(name), NULL, "", NULL, 0})
#define LOCAL(name, code) ((struct function){(name), (code), NULL, NULL, 0})

static void lines_become_blocks(void) {
  SCENE(scene);
  struct sprof_instance *root = sampled(&scene, NAMED("f"), "100 100 90 - 100");
  called(&scene, root, 2, NAMED("p"), 90);
  inlined(&scene, root, 4, NAMED("far"), "- 100");
  COMPILE(&scene, "a.c", "f", LOCAL("f", "test>2>3 yes:p>4 no>4 return:far"));
  struct sprof_instance *sum = sum_of(&scene, 0);
  CHECK(has_counts(sum, "100 100 90 10 100"));
  CHECK(calls_of(sum, 0, "p") == 90 && calls_of(sum, 1, "far") == 100 && !sum->children.count);
  CHECK(status_of(&scene, 0) == SPROF_MATCHED && match_of(&scene, 0)->confidence < 1);
}

static void calls_anchor_the_lines_between_them(void) {
  SCENE(scene);
  struct sprof_instance *root = sampled(&scene, NAMED("f"), "100 100 90 10 100 100 30 100");
  called(&scene, root, 1, NAMED("p"), 100);
  called(&scene, root, 4, NAMED("q"), 100);
  called(&scene, root, 7, NAMED("r"), 100);
  struct function f = LOCAL("f", "t:p>2>3 a>4 b>4 c:q>5 new>6 new>7 t>8>9 d>9 return:r");
  f.blank_lines = 3;
  COMPILE(&scene, "a.c", "f", f);
  struct sprof_instance *sum = sum_of(&scene, 0);
  CHECK(has_counts(sum, "100 100 90 10 100 100 100 100 - 100"));
  CHECK(calls_of(sum, 2, "r") == 100 && status_of(&scene, 0) == SPROF_RECOVERED);
}

static void lines_without_statements_move_nothing(void) {
  SCENE(scene);
  sampled(&scene, NAMED("f"), "100 100 100 100 100 100 100 100 90 10 100");
  struct function f = LOCAL("f", "test>2>3 yes>4 no>4 return");
  f.blank_lines = 6;
  COMPILE(&scene, "a.c", "f", f);
  CHECK(has_counts(sum_of(&scene, 0), "100 100 90 10 100"));
  CHECK(status_of(&scene, 0) == SPROF_MATCHED);
}

static void a_library_may_know_a_callee_by_another_name(void) {
  SCENE(scene);
  called(&scene, sampled(&scene, NAMED("f"), "9 9"), 1, NAMED("__strlen_avx2"), 9);
  COMPILE(&scene, "a.c", "f", LOCAL("f", "return:strlen"));
  CHECK(status_of(&scene, 0) == SPROF_MATCHED);
}

static void another_programs_main_gets_nothing(void) {
  SCENE(scene);
  struct sprof_instance *root = sampled(&scene, NAMED("main"), "1 1 500 1");
  called(&scene, root, 2, NAMED("parse"), 500);
  COMPILE(&scene, "a.c", "main", LOCAL("main", "init>2 loop:draw>2>3 return"));
  CHECK(!sum_of(&scene, 0));
  CHECK_EQUAL(sprof_matcher_loss(scene.matcher).samples, 0);
}

static const struct sprof_symbol *hashed(struct scene *scene, const char *name) {
  SPROF_AUTO char *md5 = sprof_name_md5(name, strlen(name));
  return sprof_pool_symbol(
      scene->profile->pool,
      &(struct sprof_symbol){.name = md5, .keys = SPROF_KEYS_LLVM, .name_is_md5 = true});
}

static void names_may_be_hashed(void) {
  SCENE(scene);
  struct sprof_instance *root =
      fill(sprof_profile_function(scene.profile, hashed(&scene, "f"))->root, "9 9");
  fill(sprof_instance_child(root, site(root, 1), hashed(&scene, "_ZN1AC1Ev")), "- 9 7 9");
  COMPILE(&scene, "a.c", "f", LOCAL("f", "return:_ZN1AC1Ev"),
          LOCAL("_ZN1AC2Ev", "test>2>3 yes>3 return"));
  CHECK(has_counts(child_of(&scene, sum_of(&scene, 0), 0, 1), "9 9 7 9"));
  CHECK(has_counts(sum_of(&scene, 1), "9 9 7 9"));
}

static void inlined_statics_may_have_plain_names(void) {
  SCENE(scene);
  struct sprof_instance *root = sampled(&scene, NAMED("_Z1fv"), "9 9 9 9");
  inlined(&scene, root, 1, NAMED("pick<int>"), "- 9 7 9");
  inlined(&scene, root, 2, NAMED("operator()"), "- 9 1 9");
  inlined(&scene, root, 3, NAMED("operator()"), "- 9 8 9");
  const char *code = "test>2>3 yes>3 return";
  COMPILE(&scene, "a.c", "_Z1fv",
          LOCAL("_Z1fv", "a:_ZL4pickIiEvT_>2 b:_ZZ1fvENKUlvE_clEv>3 c:_ZZ1fvENKUlvE0_clEv"),
          {"_ZL4pickIiEvT_", code, NULL, "_Z1fv", 0},
          {"_ZZ1fvENKUlvE_clEv", code, NULL, "_Z1fv", 0},
          {"_ZZ1fvENKUlvE0_clEv", code, NULL, "_Z1fv", 0});
  struct sprof_instance *sum = sum_of(&scene, 0);
  CHECK(has_counts(sum_of(&scene, 1), "9 9 7 9"));
  CHECK(has_counts(child_of(&scene, sum, 1, 2), "9 9 1 9"));
  CHECK(has_counts(child_of(&scene, sum, 2, 3), "9 9 8 9"));
}

// for (init; test; step) body; on line 1, with the test last as GCC has it.
static struct sprof_instance *sum_of_loop(struct scene *scene) {
  open_store(scene);
  struct sprof_pool *pool = sprof_store_pool(scene->store);
  struct sprof_symbol symbol = *symbol_of(pool, LOCAL("f", "init>3 step>3 test>2>4 return"));
  struct sprof_shape_line lines[] = {{1, 1, 10}, {2, 1, 25}, {3, 1, 17}, {4, 2, 3}};
  struct sprof_shape shape = *symbol.shape;
  shape.lines.items = lines;
  symbol.shape = &shape;
  sprof_push(&scene->locals, sprof_pool_symbol(pool, &symbol));
  scene->matcher = sprof_matcher_create(scene->store, NULL, (struct sprof_unit){"a.c", "f"}, false,
                                        scene->locals.items, 1);
  return sum_of(scene, 0);
}

static void columns_tell_the_blocks_of_a_line_apart(void) {
  SCENE(scene);
  struct sprof_instance *root = sampled(&scene, NAMED("f"), "");
  sprof_instance_record(root, (struct sprof_key){1, 0, 3})->count = 10;
  sprof_instance_record(root, (struct sprof_key){1, 0, 25})->count = 500;
  CHECK(has_counts(sum_of_loop(&scene), "10 10 500 510 10"));
}

static void without_columns_a_loops_line_counts_its_test(void) {
  SCENE(scene);
  struct sprof_instance *root = sampled(&scene, NAMED("f"), "10 10 10");
  sprof_instance_record(root, (struct sprof_key){1, 7, 0})->count = 510;
  CHECK(has_counts(sum_of_loop(&scene), "10 10 500 510 10"));
}

int main(void) {
  RUN(lines_become_blocks);
  RUN(calls_anchor_the_lines_between_them);
  RUN(lines_without_statements_move_nothing);
  RUN(a_library_may_know_a_callee_by_another_name);
  RUN(another_programs_main_gets_nothing);
  RUN(names_may_be_hashed);
  RUN(inlined_statics_may_have_plain_names);
  RUN(columns_tell_the_blocks_of_a_line_apart);
  RUN(without_columns_a_loops_line_counts_its_test);
  return 0;
}
