// Which bodies a function takes.
#include "scene.h"

#define DIAMOND "test>2>3 yes>4 no>4 return"
#define LOOP "init>2 test>3>6 pick>4>5 add>5 step>2 return"
#define LONG "a>2>3 b>3 c>4>5 d>5 e>6>7 f>7 g>8>9 h>9 return"

static void a_moved_body_keeps_its_tree(void) {
  SCENE(scene);
  struct function outer = {"outer", "test>2>3 yes:inner>4 no:*>4 return:far", NULL, NULL, 0};
  struct function inner = {"inner", DIAMOND, NULL, "outer", 0};
  struct sprof_instance *root = sampled(&scene, outer, "100 100 70 30 100");
  inlined(&scene, root, 0, inner, "70 70 60 10 70")->flags = SPROF_INLINED_EARLY;
  called(&scene, root, 1, inner, 30);
  inlined(&scene, root, 2, (struct function){"far", "return", "b.c", NULL, 0}, "100 100");
  sampled(&scene, inner, "30 30 0 30 30");
  outer.blank_lines = 3;
  inner.blank_lines = 1;
  COMPILE(&scene, "a.c", "outer", outer, inner);

  CHECK(status_of(&scene, 0) == SPROF_MATCHED && match_of(&scene, 0)->is_equivalent);
  struct sprof_instance *sum = sum_of(&scene, 0);
  CHECK(has_counts(sum, "100 100 70 30 100"));
  CHECK(has_counts(child_of(&scene, sum, 0, 1), "70 70 60 10 70"));
  CHECK_EQUAL(child_of(&scene, sum, 0, 1)->flags, SPROF_INLINED_EARLY);
  CHECK_EQUAL(calls_of(sum, 1, "inner"), 30);
  CHECK(sum->children.count == 2 && has_counts(sum->children.items[1], "100 100"));
  CHECK(has_counts(sum_of(&scene, 1), "100 100 60 40 100"));
  CHECK_EQUAL(sprof_matcher_loss(scene.matcher).samples, 800);
  CHECK_EQUAL(sprof_matcher_loss(scene.matcher).lost, 0);
}

static void namesakes_keep_their_own_counts(const char *x, const char *y, const char *z) {
  SCENE(scene);
  sampled(&scene, (struct function){"step", DIAMOND, x, "x_run", 0}, "9 9 9 0 9");
  sampled(&scene, (struct function){"step", DIAMOND, y, "y_run", 0}, "5 5 0 5 5");
  sampled(&scene, (struct function){"y_run", LOOP, y, NULL, 0}, "1 1 6 5 5 5 1");
  linked(&scene, x, "x_run");
  linked(&scene, y, "y_run");
  linked(&scene, z, "z_run");
  COMPILE(&scene, x, "x_run", {"step", DIAMOND, x, "x_run", 0}, {"x_run", LOOP, x, NULL, 0});
  CHECK(has_counts(sum_of(&scene, 0), "9 9 9 0 9"));
  CHECK(!sum_of(&scene, 1));
  CHECK_EQUAL(sprof_matcher_loss(scene.matcher).lost, 0);
  COMPILE(&scene, y, "y_run", {"step", DIAMOND, y, "y_run", 0});
  CHECK(has_counts(sum_of(&scene, 0), "5 5 0 5 5"));
  COMPILE(&scene, z, "z_run", {"step", DIAMOND, z, "z_run", 0});
  CHECK(!sum_of(&scene, 0));
}

static void statics_of_one_name_are_kept_apart(void) {
  namesakes_keep_their_own_counts("x/util.c", "y/util.c", "z/util.c");
  namesakes_keep_their_own_counts("util.c", "util.c", "util.c");
}

static void programs_with_one_owner_are_kept_apart(void) {
  SCENE(scene);
  sampled(&scene, (struct function){"step", DIAMOND, "x/main.c", "main", 0}, "9 9 9 0 9");
  linked(&scene, "x/main.c", "main");
  linked(&scene, "y/main.c", "main");
  COMPILE(&scene, "y/main.c", "main", {"step", DIAMOND, "y/main.c", "main", 0});
  CHECK(!sum_of(&scene, 0));
  COMPILE(&scene, "src/x/main.c", "main", {"step", DIAMOND, "src/x/main.c", "main", 0});
  CHECK(has_counts(sum_of(&scene, 0), "9 9 9 0 9"));
}

static void a_unit_may_change_its_owner(void) {
  SCENE(scene);
  sampled(&scene, (struct function){"step", DIAMOND, "src/a.c", "old", 0}, "9 9 9 0 9");
  linked(&scene, "src/a.c", "old");
  COMPILE(&scene, "a.c", "new", {"step", DIAMOND, "a.c", "new", 0});
  CHECK(has_counts(sum_of(&scene, 0), "9 9 9 0 9"));
}

static void only_a_new_unit_borrows_from_a_header(void) {
  SCENE(scene);
  sampled(&scene, (struct function){"min", DIAMOND, "m.h", "a", 0}, "9 9 9 0 9");
  sampled(&scene, (struct function){"min", DIAMOND, "m.h", "b", 0}, "5 5 0 5 5");
  linked(&scene, "a.c", "a");
  linked(&scene, "b.c", "b");
  linked(&scene, "c.c", "c");
  COMPILE(&scene, "a.c", "a", {"min", DIAMOND, "m.h", "a", 0});
  CHECK(has_counts(sum_of(&scene, 0), "9 9 9 0 9"));
  COMPILE(&scene, "c.c", "c", {"min", DIAMOND, "m.h", "c", 0});
  CHECK(!sum_of(&scene, 0));
  COMPILE(&scene, "d.c", "d", {"min", DIAMOND, "m.h", "d", 0});
  CHECK(has_counts(sum_of(&scene, 0), "14 14 9 5 14"));
  CHECK_EQUAL(sprof_matcher_loss(scene.matcher).samples, 0);
}

static void an_instance_from_another_units_copy_is_translated(void) {
  SCENE(scene);
  struct function shared = {"shared", "return:min", "m.h", NULL, 0};
  inlined(&scene, sampled(&scene, shared, "9 9"), 0,
          (struct function){"min", DIAMOND, "m.h", "a", 0}, "9 9 9 0 9");
  linked(&scene, "a.c", "a");
  linked(&scene, "b.c", "b");
  COMPILE(&scene, "b.c", "b", shared, {"min", DIAMOND, "m.h", "b", 0});
  CHECK(has_counts(child_of(&scene, sum_of(&scene, 0), 0, 1), "9 9 9 0 9"));
}

static void versions_are_told_apart_by_graph(void) {
  SCENE(scene);
  sampled(&scene, (struct function){"f", DIAMOND, NULL, NULL, 0}, "9 9 9 0 9");
  sampled(&scene, (struct function){"f", DIAMOND, NULL, NULL, 2}, "5 5 0 5 5");
  sampled(&scene, (struct function){"f", "test>2>3 yes>4 other>4 return", NULL, NULL, 0},
          "50 50 25 25 50");
  COMPILE(&scene, "a.c", "f", {"f", DIAMOND, NULL, NULL, 1});
  CHECK(has_counts(sum_of(&scene, 0), "14 14 9 5 14"));
  CHECK_EQUAL(match_of(&scene, 0)->outcomes.count, 2);
  CHECK_EQUAL(sprof_matcher_loss(scene.matcher).lost, 0);
}

static void constructors_have_several_names(void) {
  SCENE(scene);
  sampled(&scene, (struct function){"_ZN1AC4Ev", DIAMOND, NULL, NULL, 0}, "9 9 9 0 9");
  sampled(&scene, (struct function){"_ZN1BD1Ev", DIAMOND, NULL, NULL, 0}, "5 5 0 5 5");
  sampled(&scene, (struct function){"_ZN1n2C1Ev", "return", "b.c", NULL, 0}, "5 5");
  COMPILE(&scene, "a.c", "", {"_ZN1AC2Ev", DIAMOND, NULL, NULL, 0},
          {"_ZN1BD1Ev", DIAMOND, NULL, NULL, 0}, {"_ZN1BD2Ev", DIAMOND, NULL, NULL, 0},
          {"_ZN1n2C2Ev", "return", NULL, NULL, 0});
  CHECK(status_of(&scene, 0) == SPROF_MATCHED && status_of(&scene, 1) == SPROF_MATCHED);
  CHECK(!sum_of(&scene, 2) && !sum_of(&scene, 3));
}

static void another_programs_main_gets_nothing(void) {
  SCENE(scene);
  sampled(&scene, (struct function){"main", LOOP, "main.c", NULL, 0}, "1 1 6 5 5 5 1");
  linked(&scene, "main.c", "main");
  COMPILE(&scene, "main.c", "main",
          {"main", "setup:atoi>2 test>3>4 work:hash>2 return:puts", "main.c", NULL, 0});
  CHECK(!sum_of(&scene, 0) && match_of(&scene, 0)->confidence == 0);
  CHECK(status_of(&scene, 0) == SPROF_TOO_DIFFERENT);
  COMPILE(&scene, "other.c", "main", {"main", "go:run", "other.c", NULL, 0});
  CHECK(!sum_of(&scene, 0));
  CHECK_EQUAL(sprof_matcher_loss(scene.matcher).samples, 0);
}

static void rules_reach_every_depth(void) {
  SCENE(scene);
  struct sprof_instance *root =
      sampled(&scene, (struct function){"_Z1fx", "a:_Z1gx:*:_Z1ex", NULL, NULL, 0}, "9 9");
  struct sprof_instance *middle =
      inlined(&scene, root, 0, (struct function){"_Z1gx", "b:_Z1hPx", "h.h", NULL, 0}, "9 9");
  struct function leaf = {"_Z1hPx", DIAMOND, "h.h", NULL, 0};
  inlined(&scene, middle, 0, leaf, "9 9 7 2 9");
  called(&scene, root, 1, leaf, 4);
  called(&scene, root, 2, (struct function){"_Z1ex", NULL, "b.c", NULL, 0}, 9);
  with_rules(&scene, "type x l");
  COMPILE(&scene, "a.c", "_Z1fl", {"_Z1fl", "a:_Z1gl:*:_Z1el", NULL, NULL, 0},
          {"_Z1gl", "b:_Z1hPl", "h.h", NULL, 0}, {"_Z1hPl", DIAMOND, "h.h", NULL, 0});
  struct sprof_instance *sum = sum_of(&scene, 0);
  CHECK(has_counts(child_of(&scene, child_of(&scene, sum, 0, 1), 0, 2), "9 9 7 2 9"));
  CHECK(calls_of(sum, 1, "_Z1hPl") == 4 && calls_of(sum, 2, "_Z1el") == 9);
  CHECK(status_of(&scene, 0) == SPROF_RENAMED && match_of(&scene, 0)->is_equivalent);
  CHECK_EQUAL(sprof_matcher_loss(scene.matcher).lost, 0);
}

static void an_exact_name_comes_before_a_rule(void) {
  SCENE(scene);
  sampled(&scene, (struct function){"_Z1fx", DIAMOND, NULL, NULL, 0}, "9 9 9 0 9");
  sampled(&scene, (struct function){"_Z1fl", DIAMOND, NULL, NULL, 0}, "5 5 0 5 5");
  with_rules(&scene, "type x l");
  COMPILE(&scene, "a.c", "", {"_Z1fx", DIAMOND, NULL, NULL, 0}, {"_Z1fl", DIAMOND, NULL, NULL, 0});
  CHECK(has_counts(sum_of(&scene, 0), "9 9 9 0 9") && has_counts(sum_of(&scene, 1), "5 5 0 5 5"));
  COMPILE(&scene, "a.c", "", {"_Z1fl", DIAMOND, NULL, NULL, 0});
  CHECK(has_counts(sum_of(&scene, 0), "14 14 9 5 14"));
}

static void a_renamed_function_is_found_by_its_caller(void) {
  SCENE(scene);
  struct sprof_instance *root =
      sampled(&scene, (struct function){"f", "a:old>2 return:g", NULL, NULL, 0}, "9 9 9");
  inlined(&scene, root, 0, (struct function){"old", DIAMOND, "h.h", "f", 0}, "9 9 7 2 9");
  COMPILE(&scene, "a.c", "f", {"f", "a:new>2 return:g", NULL, NULL, 0},
          {"like", DIAMOND, "h.h", "f", 0}, {"new", DIAMOND, "h.h", "f", 0});
  CHECK(status_of(&scene, 2) == SPROF_RENAMED && !sum_of(&scene, 1));
  CHECK(has_counts(child_of(&scene, sum_of(&scene, 0), 0, 2), "9 9 7 2 9"));
}

static void a_renamed_function_is_found_only_if_that_is_clear(void) {
  SCENE(scene);
  sampled(&scene, (struct function){"old", LOOP, NULL, NULL, 0}, "1 1 6 5 2 5 1");
  linked(&scene, "a.c", "old");
  COMPILE(&scene, "a.c", "new", {"new", LOOP, NULL, NULL, 0}, {"g", DIAMOND, NULL, NULL, 0});
  CHECK(has_counts(sum_of(&scene, 0), "1 1 6 5 2 5 1") && !sum_of(&scene, 1));
  COMPILE(&scene, "a.c", "new", {"new", LOOP, NULL, NULL, 0}, {"too", LOOP, NULL, NULL, 0});
  CHECK(!sum_of(&scene, 0) && !sum_of(&scene, 1));
  CHECK_EQUAL(sprof_matcher_loss(scene.matcher).lost, 21);
}

static void a_new_signature_is_no_obstacle(void) {
  SCENE(scene);
  sampled(&scene, (struct function){"_Z1fi", DIAMOND, NULL, NULL, 0}, "9 9 7 2 9");
  linked(&scene, "a.c", "_Z1fi");
  COMPILE(&scene, "a.c", "_Z1fii", {"_Z1fii", DIAMOND, NULL, NULL, 0},
          {"_Z1gi", DIAMOND, NULL, NULL, 0});
  CHECK(has_counts(sum_of(&scene, 0), "9 9 7 2 9") && !sum_of(&scene, 1));
}

static void functions_may_move_to_another_file(void) {
  SCENE(scene);
  sampled(&scene, (struct function){"f", "return:step", NULL, NULL, 0}, "9 9");
  sampled(&scene, (struct function){"step", DIAMOND, NULL, "f", 0}, "9 9 7 2 9");
  sampled(&scene, (struct function){"step", DIAMOND, "c.c", "c", 0}, "5 5 0 5 5");
  sampled(&scene, (struct function){"old", LONG, NULL, NULL, 0}, "9 9 1 9 2 9 3 9 4 9");
  linked(&scene, "a.c", "f");
  linked(&scene, "b.c", "b");
  COMPILE(&scene, "b.c", "b", {"f", "return:step", "b.c", NULL, 0},
          {"step", DIAMOND, "b.c", "b", 0}, {"new", LONG, "b.c", NULL, 0});
  CHECK(has_counts(sum_of(&scene, 1), "9 9 7 2 9"));
  CHECK(has_counts(sum_of(&scene, 2), "9 9 1 9 2 9 3 9 4 9"));
  // In a unit that has not changed, a function without samples is just that.
  COMPILE(&scene, "b.c", "b", {"new", LONG, "b.c", NULL, 0});
  CHECK(!sum_of(&scene, 0));
}

static void a_file_may_be_renamed_with_its_functions(void) {
  SCENE(scene);
  sampled(&scene, (struct function){"f", DIAMOND, NULL, NULL, 0}, "9 9 7 2 9");
  sampled(&scene, (struct function){"old", LOOP, NULL, "f", 0}, "1 1 6 5 2 5 1");
  linked(&scene, "a.c", "f");
  struct function new = {"new", LOOP ">7 more", "b.c", "f", 0};
  COMPILE(&scene, "b.c", "f", {"f", DIAMOND, "b.c", NULL, 0}, new);
  CHECK(has_counts(sum_of(&scene, 1), "1 1 6 5 2 5 1 1"));
  COMPILE(&scene, "b.c", "f", new);
  CHECK(!sum_of(&scene, 0));
}

int main(void) {
  RUN(a_moved_body_keeps_its_tree);
  RUN(statics_of_one_name_are_kept_apart);
  RUN(programs_with_one_owner_are_kept_apart);
  RUN(a_unit_may_change_its_owner);
  RUN(only_a_new_unit_borrows_from_a_header);
  RUN(an_instance_from_another_units_copy_is_translated);
  RUN(versions_are_told_apart_by_graph);
  RUN(constructors_have_several_names);
  RUN(another_programs_main_gets_nothing);
  RUN(rules_reach_every_depth);
  RUN(an_exact_name_comes_before_a_rule);
  RUN(a_renamed_function_is_found_by_its_caller);
  RUN(a_renamed_function_is_found_only_if_that_is_clear);
  RUN(a_new_signature_is_no_obstacle);
  RUN(functions_may_move_to_another_file);
  RUN(a_file_may_be_renamed_with_its_functions);
  return 0;
}
