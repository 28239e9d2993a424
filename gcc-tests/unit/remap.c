// Renaming rules. Unless a test says otherwise, llvm-cxxmap gives the same answers.
#include <stdlib.h>

#include "apply/remap/remap.h"
#include "check.h"

static struct sprof_error *parse(const char *rules, struct sprof_remap **ret) {
  return sprof_remap_parse("rules", rules, strlen(rules), ret);
}

static bool equates(const char *rules, const char *a, const char *b) {
  struct sprof_remap *remap = NULL;
  CHECK_OK(parse(rules, &remap));
  bool forward = sprof_remap_equates(remap, a, b);
  CHECK(forward == sprof_remap_equates(remap, b, a));
  sprof_remap_destroy(remap);
  return forward;
}

static void back_references_are_resolved(void) {
  CHECK(equates("name 3foo N1b3barE", "_ZN3foo1fERKS_", "_ZN1b3bar1fERKS0_"));
  CHECK(!equates("name 3foo N1b3barE", "_ZN3foo1fERKS_", "_ZN1b3bar1fERKS_"));
  CHECK(equates("type x l", "_Z1fPxPl", "_Z1fPlS_"));
  CHECK(!equates("type x l", "_Z1fPxPi", "_Z1fPlS_"));
}

static void each_kind_of_rule_applies(void) {
  CHECK(equates("name 3foo 3bar", "_ZN1x3fooEv", "_ZN1x3barEv"));
  CHECK(equates("name 3Old 3New", "_ZN3OldC2Ev", "_ZN3NewC2Ev"));
  CHECK(equates("name 1g 1gB5cxx11", "_Z1gv", "_Z1gB5cxx11v"));
  CHECK(equates("encoding 1fi 1gl", "_ZZ1fiEN1A1hEv", "_ZZ1glEN1A1hEv"));
  CHECK(!equates("encoding 1fi 1gl", "_Z1fl", "_Z1gl"));
  CHECK(equates("encoding 6memcpy 7memmove", "memcpy", "memmove"));
  CHECK(equates("name 1a 1b\nname 1b 1c", "_Z1av", "_Z1cv"));
  CHECK(!equates("", "_Z1gv", "_Z1gB5cxx11v"));
}

static void standard_libraries_can_be_equated(void) {
  const char *rules = "name 3std St3__1\nname 3std St7__cxx11\nname Sa NSt3__19allocatorE\n";
  CHECK(equates(rules, "_Z1fRSt6vectorIiSaIiEE", "_Z1fRNSt3__16vectorIiNS_9allocatorIiEEEE"));
  CHECK(equates("name St St3__1", "_ZSt1fv", "_ZNSt3__11fEv"));
}

static void both_syntaxes_of_dependent_names_are_read(void) {
  CHECK(equates("type x l", "_Z1fIxEDtsr1AIT_EE1xEv", "_Z1fIlEDtsr1AIT_EE1xEv"));
  CHECK(equates("type x l", "_Z1fIxEDtsr1AIT_E1xEv", "_Z1fIlEDtsr1AIT_E1xEv"));
}

// Here sprof goes further than LLVM.
static void copies_and_variants_are_one_function(void) {
  CHECK(equates("name 3foo 3bar", "_Z3foov.part.0", "_Z3barv"));
  CHECK(equates("type x l", "_Z1fILx1EEvv", "_Z1fILl1EEvv"));
  CHECK(sprof_remap_equates(NULL, "_ZN1AC1Ev", "_ZN1AC2Ev"));
  CHECK(sprof_remap_equates(NULL, "_ZN1AD4Ev", "_ZN1AD2Ev.cold"));
  CHECK(!sprof_remap_equates(NULL, "_ZN1AD0Ev", "_ZN1AD2Ev"));
  CHECK(!sprof_remap_equates(NULL, "_ZN1n2C1Ev", "_ZN1n2C2Ev"));
}

static void text_may_be_saved_in_any_way(void) {
  CHECK(equates("\xef\xbb\xbf# old new\r\n\r\n  type\tx  l \r\nname 1f 1g", "_Z1fx", "_Z1gl"));
}

static void bad_rules_are_named_by_line(void) {
  struct sprof_remap *remap = NULL;
  CHECK_ERROR(parse("\n# x\ntype x\n", &remap), "rules: line 3: a rule has three fields");
  CHECK_ERROR(parse("type x l # why", &remap), "line 1: a rule has three fields");
  CHECK_ERROR(parse("kind x l", &remap), "'kind' is no kind of rule");
  CHECK_ERROR(parse("type x ll", &remap), "'ll' is not a mangled type");
  CHECK_ERROR(parse("name foo 3bar", &remap), "'foo' is not a mangled name");
  CHECK_ERROR(parse("name 3fooi 3bar", &remap), "'3fooi' is not a mangled name");
  CHECK_ERROR(parse("encoding _Z1fv 1gv", &remap), "without _Z");
  CHECK_ERROR(parse("name 1a 1b\nname 1c 1d\nname 1a 1c", &remap), "line 3: both '1a' and '1c'");
  CHECK_ERROR(sprof_remap_parse("rules", "t\0y\0p\0e\0", 8, &remap), "not text");
  CHECK_ERROR(sprof_remap_read("absent.map", &remap), "absent.map");
  CHECK(!remap);
}

static void deep_names_are_compared_as_text(void) {
  enum { DEPTH = 1000000 };
  SPROF_AUTO char *name = SPROF_NEW(char, DEPTH + 8);
  memset(stpcpy(name, "_Z1f"), 'P', DEPTH);
  name[DEPTH + 4] = 'x';
  CHECK(equates("type x l", name, name));
  CHECK(!equates("type x l", name, "_Z1fPl"));
}

static bool becomes(const char *rules, const char *old, const char *expected, size_t left_alone) {
  struct sprof_remap *remap = NULL;
  CHECK_OK(parse(rules, &remap));
  SPROF_AUTO_PROFILE struct sprof_profile *before = sprof_profile_create(), *after = NULL;
  sprof_profile_function(before,
                         sprof_pool_symbol(before->pool, &(struct sprof_symbol){.name = old}));
  size_t left;
  after = sprof_remap_profile(remap, before, &left);
  sprof_remap_destroy(remap);
  const char *name = after->functions.items[0]->root->symbol->name;
  if (strcmp(name, expected) != 0)
    printf("got %s\n", name);
  return !strcmp(name, expected) && equal(left, left_alone);
}

static void names_are_written_anew(void) {
  CHECK(becomes("type x l", "_Z1fPxPl.part.0", "_Z1fPlS_.part.0", 0));
  CHECK(becomes("name 3foo N1b3barE", "_ZN3foo1fERKS_", "_ZN1b3bar1fERKS0_", 0));
  CHECK(becomes("name 1n N1n2v2E", "_ZN1nL1fENS_1AE", "_ZN1n2v2L1fENS0_1AE", 0));
  CHECK(becomes("name 1n N1n2v2E", "_ZN1n2v21fEv", "_ZN1n2v21fEv", 0));
  CHECK(becomes("name 4YAML 3doc", "_ZN4YAML4NodeD2Ev", "_ZN3doc4NodeD2Ev", 0));
  CHECK(becomes("type x l", "_ZZ1fxENKUlxE0_clEx", "_ZZ1flENKUllE0_clEl", 0));
  CHECK(becomes("name 1a 1b\nname 1b 1c", "_Z1av", "_Z1cv", 0));
  CHECK(becomes("encoding 3old 3new", "old", "new", 0));
  CHECK(becomes("encoding 1f 1fi", "f", "_Z1fi", 0));
  CHECK(becomes("type x l", "_Z1fi", "_Z1fi", 0));
}

static void names_that_would_lose_a_part_are_left(void) {
  CHECK(becomes("type x l", "_Z1fIxEDTplfp_fp_ET_", "_Z1fIxEDTplfp_fp_ET_", 1));
  CHECK(becomes("type x l", "_ZZ1fxEN1A1gE_0v", "_ZZ1fxEN1A1gE_0v", 1));
  CHECK(becomes("type x l", "_ZThn8_N1A1fEx", "_ZThn8_N1A1fEx", 1));
  // The demangler takes this for a reference qualifier of nothing.
  CHECK(becomes("type x l", "_Z1fxPFvOE", "_Z1fxPFvOE", 1));
}

int main(void) {
  RUN(back_references_are_resolved);
  RUN(each_kind_of_rule_applies);
  RUN(standard_libraries_can_be_equated);
  RUN(both_syntaxes_of_dependent_names_are_read);
  RUN(copies_and_variants_are_one_function);
  RUN(text_may_be_saved_in_any_way);
  RUN(bad_rules_are_named_by_line);
  RUN(deep_names_are_compared_as_text);
  RUN(names_are_written_anew);
  RUN(names_that_would_lose_a_part_are_left);
  return 0;
}
