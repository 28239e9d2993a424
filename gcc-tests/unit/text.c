// The text form: lossless, forgiving of how it was saved, and exact about what is wrong.
#include <libiberty/libiberty.h>

#include "export/export.h"
#include "random_profile.h"

static void profiles_come_back(void) {
  for (uint64_t seed = 0; seed < 200; seed++) {
    SPROF_AUTO_PROFILE struct sprof_profile *profile = random_profile(seed, 1 + seed % 9);
    SPROF_AUTO_PROFILE struct sprof_profile *back = NULL;
    SPROF_AUTO struct sprof_buffer text = {0};
    CHECK_OK(sprof_profile_format(profile, SPROF_FORMAT_TEXT, &text));
    CHECK(CHECK_OK(sprof_profile_parse(text.items, text.count, &back)) &&
          same_profile(profile, back));
    sprof_foreach (byte, &text)
      CHECK(*byte == '\n' || (*byte >= ' ' && *byte <= '~'));
  }
}

static struct sprof_profile *parsed(const char *text) {
  struct sprof_profile *profile = NULL;
  if (!CHECK_OK(sprof_profile_parse(text, strlen(text), &profile)))
    exit(1);
  return profile;
}

static void saving_and_order_make_no_difference(void) {
  SPROF_AUTO_PROFILE struct sprof_profile *clean =
      parsed("sprof-profile 1\nbody f keys=gcc\nbody g keys=gcc\nfunction f head=2\n at -1 3\n"
             "  target a 1\n  target b 2\n at 2.1:4 5\n inline 3 g\n  at 0 7\n "
             "end\nend\nend-of-profile\n");
  SPROF_AUTO_PROFILE struct sprof_profile *messy = parsed(
      "\xef\xbb\xbf# kept with the package\r\n\r\nsprof-profile 1 \r\nbody g\tkeys=gcc\r\n"
      "body \"\\x66\"  keys=gcc\r\nfunction f head=2\r\ninline 3.0 g\r\n\t# hot\r\nat 0 7\r\n"
      "end\r\nat 2.1:4 5\t\r\nat -1 3\r\ntarget b 2\r\ntarget a 1\r\nend\r\nend-of-profile");
  CHECK(same_profile(clean, messy));
  CHECK_EQUAL(sprof_profile_total(clean), 15);
}

static struct sprof_error *parse(const char *text, size_t size) {
  SPROF_AUTO_PROFILE struct sprof_profile *profile = NULL;
  return sprof_profile_parse(text, size, &profile);
}

static void bad_lines_are_reported_by_number(void) {
  static const char *const cases[][2] = {
      {"function g\n", "line 4: no 'body' line"},
      {"body f keys=gcc\n", "line 4: a second body"},
      {"body g\n", "line 4: expected 'keys='"},
      {"body g keys=icc\n", "line 4: an unknown kind"},
      {"body \"g keys=gcc\n", "line 4: a quotation mark"},
      {"body \"\\n\" keys=gcc\n", "line 4: a backslash"},
      {"body \"\\x00\" keys=gcc\n", "line 4: a name holds a zero"},
      {"body g keys=map\nend\n", "line 5: expected 'block'"},
      {"body g keys=map\nblock 1 0 0 0\n", "line 5: blocks are not numbered"},
      {"body g keys=map\nblock 0 0 0 0\nedge 1 true\nend\n", "line 7: the body that ends here"},
      {"function f flags=late\n", "line 4: an unknown word"},
      {"function f\nat 1\n", "line 5: a number is missing"},
      {"function f\nat 1 -5\n", "line 5: a number is missing"},
      {"function f\nat 1 1,000\n", "line 5: a stray character"},
      {"function f\nat 1 5 6\n", "line 5: a word that does not belong"},
      {"function f\nat 1 18446744073709551616\n", "line 5: a number is too large"},
      {"function f\nat 2147483648 1\n", "line 5: a number is too large"},
      {"function f\ntarget g 1\n", "line 5: expected 'at'"},
      {"function f\nat 1 1\nat 1 2\nend\n", "line 7: the group that ends here"},
      {"function f\nend\nfunction f\n", "line 6: this function was given before"},
      {"cost idle app 5\n", "line 4: an unknown kind"},
      {"<<<<<<< HEAD\n", "line 4: expected 'program'"},
      {"end-of-profile\nlisted f\n", "line 5: text after the end"},
      {"end-of-profile\n", "no samples"},
  };
  for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
    SPROF_AUTO char *text = concat("sprof-profile 1\n\nbody f keys=gcc\n", cases[i][0], NULL);
    CHECK_ERROR(parse(text, strlen(text)), cases[i][1]);
  }
  CHECK_ERROR(parse("sprof-profile 4 news", 20), "version 4 of the text form");
}

static void every_cut_is_noticed(void) {
  SPROF_AUTO_PROFILE struct sprof_profile *profile = random_profile(5, 1);
  SPROF_AUTO struct sprof_buffer text = {0};
  CHECK_OK(sprof_profile_format(profile, SPROF_FORMAT_TEXT, &text));
  for (size_t size = strlen("sprof-profile"); size < text.count - 1; size++)
    CHECK_ERROR(parse((const char *)text.items, size), "line ");
}

static struct sprof_error *parse_nested(unsigned depth) {
  SPROF_AUTO_PROFILE struct sprof_profile *profile =
      parsed("sprof-profile 1\nbody f keys=gcc\nfunction f total=1\nend\nend-of-profile");
  struct sprof_instance *instance = profile->functions.items[0]->root;
  while (depth--)
    instance = sprof_instance_child(instance, (struct sprof_key){0}, instance->symbol);
  SPROF_AUTO struct sprof_buffer text = {0};
  CHECK_OK(sprof_profile_format(profile, SPROF_FORMAT_TEXT, &text));
  return parse((const char *)text.items, text.count);
}

static void nesting_is_limited(void) {
  CHECK_OK(parse_nested(SPROF_MAX_DEPTH));
  CHECK_ERROR(parse_nested(SPROF_MAX_DEPTH + 1), "nest past the limit");
}

int main(void) {
  RUN(profiles_come_back);
  RUN(saving_and_order_make_no_difference);
  RUN(bad_lines_are_reported_by_number);
  RUN(every_cut_is_noticed);
  RUN(nesting_is_limited);
}
