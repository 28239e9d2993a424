// Where the counts of a changed body go.
#include "scene.h"

#define F(code) ((struct function){"f", (code), NULL, NULL, 0})
#define NEIGHBOUR ((struct function){"g", "return", NULL, NULL, 0})

// With a second function, the file is known to be the one that was profiled.
static struct sprof_instance *recompile(struct scene *scene, struct function function) {
  sampled(scene, NEIGHBOUR, "1 1");
  COMPILE(scene, "a.c", "f", function, NEIGHBOUR);
  return sum_of(scene, 0);
}

static void a_new_branch_is_a_guess(void) {
  SCENE(scene);
  sampled(&scene, F("test>2>3 yes>4 no>4 return"), "100 100 90 10 100");
  struct sprof_instance *sum = recompile(&scene, F("test>2>5 check>3>4 log>4 yes>6 no>6 return"));
  CHECK(has_counts(sum, "100 100 90 - 90 10 100"));
  CHECK(block_of(sum, 3)->count > 0 && block_of(sum, 3)->doubt == block_of(sum, 3)->count);
  CHECK(status_of(&scene, 0) == SPROF_RECOVERED && match_of(&scene, 0)->confidence < 1);
  CHECK_EQUAL(match_of(&scene, 0)->outcomes.items[0].samples_placed, SPROF_MILLION);
}

static void swapped_arms_have_even_odds(void) {
  SCENE(scene);
  sampled(&scene, F("test>2>3 x1>4 x2>4 return"), "100 100 90 10 100");
  CHECK(has_counts(recompile(&scene, F("test>2>3 x2>4 x1>4 return")), "100 100 50 50 100"));
}

static void an_inverted_test_keeps_its_arms(void) {
  SCENE(scene);
  sampled(&scene, F("less>2>3 a:p>4 a:q>4 return"), "100 100 90 10 100");
  CHECK(has_counts(recompile(&scene, F("more>2>3 a:q>4 a:p>4 return")), "100 100 10 90 100"));
}

static void other_constants_lose_nothing(void) {
  SCENE(scene);
  sampled(&scene, F("t>2>3 x10:fail>3 t>4>5 x12:fail>5 return"), "100 100 7 100 1 100");
  struct sprof_instance *sum = recompile(&scene, F("t>2>3 x12:fail>3 t>4>5 x14:fail>5 return"));
  CHECK(has_counts(sum, "100 100 7 100 1 100"));
  CHECK(match_of(&scene, 0)->confidence == 1 && !block_of(sum, 2)->doubt);
  CHECK(!match_of(&scene, 0)->is_equivalent);
}

static void duplicates_go_by_position(void) {
  SCENE(scene);
  sampled(&scene, F("switch>2>3>4 case>5 case>5 case>5 return"), "60 60 10 20 30 60");
  CHECK(has_counts(recompile(&scene, F("new>2 switch>3>4>5 case>6 case>6 case>6 return")),
                   "60 60 60 10 20 30 60"));
}

static void duplicates_may_all_have_new_callees(void) {
  SCENE(scene);
  sampled(&scene, F("switch>2>3>4 case:a>5 case:b>5 case:c>5 return"), "60 60 10 20 30 60");
  CHECK(has_counts(recompile(&scene, F("switch>2>3>4 case:x>5 case:y>5 case:z>5 return")),
                   "60 60 10 20 30 60"));
}

static void removed_code_is_lost(void) {
  SCENE(scene);
  sampled(&scene, F("a>2>3 b>3 c>4>5 d>5 return"), "100 100 50 100 50 100");
  CHECK(has_counts(recompile(&scene, F("c>2>3 d>3 return")), "100 100 50 100"));
  CHECK_EQUAL(match_of(&scene, 0)->outcomes.items[0].samples_placed, 700000);
  CHECK_EQUAL(sprof_matcher_loss(scene.matcher).lost, 150);
}

static void a_rewritten_body_takes_nothing(void) {
  SCENE(scene);
  sampled(&scene, F("a>2>3 b>4 c>4 d"), "100 100 90 10 100");
  CHECK(!recompile(&scene, F("w>2>3 x>4 y>4 z")));
  CHECK(status_of(&scene, 0) == SPROF_TOO_DIFFERENT);
}

static void instances_move_with_their_calls(void) {
  SCENE(scene);
  struct function old = {"h", "test>2>3 yes>3 return", NULL, NULL, 0}, new = old;
  new.code = "more>2 test>3>4 yes>4 return";
  struct sprof_instance *root = sampled(&scene, F("a:h:p>2 b:h>3 c:q>4 return"), "9 9 9 9 9");
  inlined(&scene, root, 0, old, "9 9 1 9");
  inlined(&scene, root, 2, old, "9 9 8 9");
  inlined(&scene, root, 3, (struct function){"q", "return", "b.c", NULL, 0}, "9 9");
  COMPILE(&scene, "a.c", "f", F("n:r>2 a:h:p>3 b:h>4 c:s>5 return"), new);
  struct sprof_instance *sum = sum_of(&scene, 0);
  CHECK(has_counts(child_of(&scene, sum, 1, 1), "9 9 9 1 9"));
  CHECK(has_counts(child_of(&scene, sum, 3, 1), "9 9 9 8 9"));
  CHECK_EQUAL(sum->children.count, 2);
}

// A chain of `if` statements, whose bodies are of a few kinds only. Returns its code and counts.
enum { STATEMENTS = 40, TEXT_SIZE = 4096 };

struct statement {
  unsigned test, body, count;
};

static void spell(const struct statement *statements, size_t count, char *code, char *counts) {
  counts += sprintf(counts, "1000");
  for (size_t i = 0; i < count; i++) {
    code += sprintf(code, "t%u>%zu>%zu b%u>%zu ", statements[i].test, 2 * i + 2, 2 * i + 3,
                    statements[i].body, 2 * i + 3);
    counts += statements[i].count ? sprintf(counts, " 1000 %u", statements[i].count)
                                  : sprintf(counts, " - -");
  }
  sprintf(code, "return");
  sprintf(counts, " 1000");
}

static void insertions_leave_other_counts_in_place(void) {
  for (uint64_t round = 0, seed = 1; round < 50; round++) {
    struct statement old[STATEMENTS], new[2 * STATEMENTS];
    size_t count = 0;
    for (size_t i = 0; i < STATEMENTS; i++) {
      if (!random_below(&seed, 8))
        new[count++] = (struct statement){99, 99, 0};
      new[count++] = old[i] = (struct statement){random_below(&seed, 8), random_below(&seed, 8),
                                                 1 + random_below(&seed, 999)};
    }
    char code[TEXT_SIZE], counts[TEXT_SIZE];
    SCENE(scene);
    spell(old, STATEMENTS, code, counts);
    sampled(&scene, F(code), counts);
    spell(new, count, code, counts);
    if (!CHECK(has_counts(recompile(&scene, F(code)), counts)))
      printf("in round %" PRIu64 "\n", round);
  }
}

static void random_code(uint64_t *seed, char *code, char *counts) {
  size_t blocks = 1 + random_below(seed, 12);
  counts += sprintf(counts, "100");
  for (size_t i = 0; i < blocks; i++) {
    code += sprintf(code, "%s%c%c", i ? " " : "", 'a' + (int)random_below(seed, 2),
                    'a' + (int)random_below(seed, 2));
    for (size_t n = random_below(seed, 3); n--;)
      code += sprintf(code, ":%c", "fg*"[random_below(seed, 3)]);
    for (size_t n = random_below(seed, 4); n--;)
      code += sprintf(code, ">%" PRIu64, 1 + random_below(seed, blocks));
    counts += sprintf(counts, " %" PRIu64, random_below(seed, 200));
  }
}

static void any_two_graphs_give_a_complete_result(void) {
  unsigned used = 0;
  for (uint64_t round = 0, seed = 2; round < 300; round++) {
    char code[TEXT_SIZE], counts[TEXT_SIZE];
    SCENE(scene);
    random_code(&seed, code, counts);
    struct sprof_instance *root = sampled(&scene, F(round % 4 ? code : NULL), counts);
    if (!root->symbol->shape || root->symbol->shape->calls.count)
      inlined(&scene, root, 0, F(round % 4 ? code : NULL), counts);
    random_code(&seed, code, counts);
    struct sprof_instance *sum = recompile(&scene, F(code));
    used += sum != NULL;
    for (size_t block = 0; sum && block < sum->symbol->shape->blocks.count; block++)
      CHECK(block_of(sum, block) && block_of(sum, block)->doubt <= block_of(sum, block)->count);
    struct sprof_loss loss = sprof_matcher_loss(scene.matcher);
    CHECK(loss.lost <= loss.samples && match_of(&scene, 0)->confidence <= 1);
  }
  CHECK(used > 100);
}

int main(void) {
  RUN(a_new_branch_is_a_guess);
  RUN(swapped_arms_have_even_odds);
  RUN(an_inverted_test_keeps_its_arms);
  RUN(other_constants_lose_nothing);
  RUN(duplicates_go_by_position);
  RUN(duplicates_may_all_have_new_callees);
  RUN(removed_code_is_lost);
  RUN(a_rewritten_body_takes_nothing);
  RUN(instances_move_with_their_calls);
  RUN(insertions_leave_other_counts_in_place);
  RUN(any_two_graphs_give_a_complete_result);
  return 0;
}
