// GCC's and LLVM's formats, and what their writers make of other profiles.
#include <stdlib.h>

#include "check.h"
#include "export/export.h"
#include "format/afdo/afdo.h"
#include "format/llvm/llvm.h"

static struct sprof_error *try_parse(const void *data, size_t size) {
  SPROF_AUTO_PROFILE struct sprof_profile *profile = NULL;
  return sprof_profile_parse(data, size, &profile);
}

static struct sprof_error *try_text(const char *text) {
  return try_parse(text, strlen(text));
}

// An empty profile after a failure.
static struct sprof_profile *parse(const void *data, size_t size) {
  struct sprof_profile *profile;
  return CHECK_OK(sprof_profile_parse(data, size, &profile)) ? profile : sprof_profile_create();
}

static struct sprof_profile *parse_text(const char *text) {
  return parse(text, strlen(text));
}

static struct sprof_buffer encode(struct sprof_profile *profile, enum sprof_format format) {
  struct sprof_buffer file = {0};
  CHECK_OK(sprof_profile_format(profile, format, &file));
  return file;
}

// Destroys `profile`, and returns what a file of that format keeps of it.
static struct sprof_profile *through(enum sprof_format format, struct sprof_profile *profile) {
  SPROF_AUTO struct sprof_buffer file = encode(profile, format);
  sprof_profile_destroy(profile);
  return parse(file.items, file.count);
}

// Destroys `profile`.
static bool reads_as(struct sprof_profile *profile, const char *expected) {
  SPROF_AUTO struct sprof_buffer text = encode(profile, SPROF_FORMAT_LLVM_TEXT);
  sprof_profile_destroy(profile);
  sprof_push(&text, 0);
  bool same = !strcmp((const char *)text.items, expected);
  if (!same)
    printf("got:\n%s", (const char *)text.items);
  return same;
}

static const char plain[] = "main:300:5\n"
                            " 1: 10\n"
                            " 2.3: 20 a::b c:9 bar:7\n"
                            " 65535: 4\n"
                            " 4: inl:50\n"
                            "  1: 40\n"
                            "  2.1: deep:3\n"
                            "   0: 3\n"
                            "  !Attributes: 2\n"
                            "bar:7:7\n"
                            " 0: 7\n";

static const char contexts[] = "[main:3.1 @ foo:2 @ bar]:30:4\n"
                               " 1: 30\n"
                               " !Attributes: 1\n"
                               "[main]:20:1\n"
                               " 3.1: 2 foo:2\n"
                               "[other:1 @ bar]:10:3\n"
                               " 1: 10\n";

static void llvm_profiles_come_back_unchanged(void) {
  const char *const texts[] = {plain, contexts, "1234:9:1\n 1: 4 77:4\n 2: 99:5\n  1: 5\n"};
  const enum sprof_format formats[] = {SPROF_FORMAT_NATIVE, SPROF_FORMAT_LLVM_TEXT,
                                       SPROF_FORMAT_LLVM_BINARY};
  for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
    for (size_t j = 0; j < sizeof formats / sizeof *formats; j++)
      CHECK(reads_as(through(formats[j], parse_text(texts[i])), texts[i]));
}

static void contexts_count_once(void) {
  SPROF_AUTO_PROFILE struct sprof_profile *profile = parse_text(contexts);
  CHECK_EQUAL(sprof_profile_total(profile), 60);
}

static void text_may_be_untidy(void) {
  CHECK(reads_as(parse_text("\xef\xbb\xbf# note\r\n\r\nf:5:1  \r\n 2: 1 g:1\r\n  # more\n 3: h:1\n"
                            "  1: 1\n 1: 2\t\n   \nf:4:1\n 3: h:2\n  1: 2\n 2: 3 g:2"),
                 "f:9:2\n 1: 2\n 2: 4 g:3\n 3: h:3\n  1: 3\n"));
}

static void a_bad_line_is_reported_by_number(void) {
  CHECK_ERROR(try_text("f:5\n 1: 5\n"), "line 1: expected NAME:TOTAL");
  CHECK_ERROR(try_text("f:5:1\n\n 65536: 5\n"), "line 3: expected 'OFFSET");
  CHECK_ERROR(try_text("f:5:1\n  1: 5\n"), "line 2: indented");
  CHECK_ERROR(try_text("f:5:1\n 1: 5 g\n"), "line 2: expected NAME:COUNT");
  CHECK_ERROR(try_text("f:5:1\n 1: 5 g:\n"), "line 2: expected NAME:COUNT");
  CHECK_ERROR(try_text("f:5:1\n 1: 5 g:2x\n"), "line 2: expected NAME:COUNT");
  CHECK_ERROR(try_text("f:5:1\n 1: 18446744073709551616\n"), "line 2: expected a count");
  CHECK_ERROR(try_text("f:5:1\n 1: -5\n"), "line 2: expected a count");
  CHECK_ERROR(try_text("[f @ g]:5:1\n"), "line 1: expected NAME:OFFSET");
  CHECK_ERROR(try_text("f:5:1\n 1: 5\n !CFGChecksum: 7\n"), "pseudo-probe");
}

static char *nested(size_t depth) {
  struct sprof_buffer text = {0};
  sprof_write_bytes(&text, "f:1:1\n", 6);
  for (size_t level = 1; level <= depth; level++) {
    for (size_t i = 0; i < level; i++)
      sprof_push(&text, ' ');
    const char *line = level < depth ? "1: f:1\n" : "1: 1\n";
    sprof_write_bytes(&text, line, strlen(line));
  }
  sprof_push(&text, 0);
  return (char *)text.items;
}

static void nesting_is_limited(void) {
  SPROF_AUTO char *deepest = nested(SPROF_MAX_DEPTH);
  SPROF_AUTO char *too_deep = nested(SPROF_MAX_DEPTH + 1);
  CHECK_ERROR(try_text(too_deep), "more than 1000 deep");
  for (enum sprof_format format = 0; format < SPROF_FORMATS; format++)
    CHECK(reads_as(through(format, parse_text(deepest)), deepest));

  SPROF_AUTO_PROFILE struct sprof_profile *profile = parse_text(deepest);
  struct sprof_instance *leaf = profile->functions.items[0]->root;
  while (leaf->children.count)
    leaf = leaf->children.items[0];
  sprof_instance_child(leaf, (struct sprof_key){0}, leaf->symbol);
  SPROF_AUTO struct sprof_buffer gcc = encode(profile, SPROF_FORMAT_AFDO2);
  SPROF_AUTO struct sprof_buffer llvm = encode(profile, SPROF_FORMAT_LLVM_BINARY);
  CHECK_ERROR(try_parse(gcc.items, gcc.count), "more than 1000 deep");
  CHECK_ERROR(try_parse(llvm.items, llvm.count), "more than 1000 deep");
}

static void write_words(struct sprof_buffer *out, const uint32_t *words, size_t size) {
  sprof_write_bytes(out, words, size);
}

#define WRITE_WORDS(out, ...)                                                                      \
  write_words(out, (uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__}))

static void every_gcc_version_is_read(void) {
  static const struct {
    uint32_t version;
    bool counts_words;
  } variants[] = {{1, true}, {0x3430372a, true}, {2, true}, {2, false}};
  for (size_t i = 0; i < sizeof variants / sizeof *variants; i++) {
    SPROF_AUTO struct sprof_buffer file = {0};
    WRITE_WORDS(&file, AFDO_MAGIC, variants[i].version, 0, AFDO_TAG_NAMES, 0, 2);
    if (variants[i].counts_words)
      sprof_write_bytes(&file, "\1\0\0\0\0\0\0\0\2\0\0\0main\0\0\0\0", 20);
    else
      sprof_write_bytes(&file, "\1\0\0\0\0\5\0\0\0main\0", 14);
    WRITE_WORDS(&file, AFDO_TAG_FUNCTIONS, 0, 1, 3, 0, 1, 2, 0);
    WRITE_WORDS(&file, 0xffff0000, 0, 5, 0, 0x20000, 1, 0, 1, 7, 1, 0, 6, 0);
    CHECK(reads_as(parse(file.items, file.count),
                   "main:4294967301:3\n 2: 4294967296 main:6\n 65535: 5\n"));
  }
  CHECK_ERROR(try_parse("adcg\4\0\0\0\0\0\0\0", 12), "version 4 is not known");
}

static void a_cut_off_file_is_an_error(void) {
  SPROF_AUTO_PROFILE struct sprof_profile *profile = parse_text(plain);
  SPROF_AUTO struct sprof_buffer llvm = encode(profile, SPROF_FORMAT_LLVM_BINARY);
  for (size_t size = 9; size < llvm.count; size++)
    CHECK_ERROR(try_parse(llvm.items, size), "damaged LLVM profile");
  SPROF_AUTO struct sprof_buffer gcc = encode(profile, SPROF_FORMAT_AFDO3);
  const uint32_t tag = AFDO_TAG_MODULES;
  const uint8_t *end = memmem(gcc.items, gcc.count, &tag, sizeof tag);
  for (size_t size = 8; gcc.items + size < end; size++)
    CHECK_ERROR(try_parse(gcc.items, size), "damaged GCC profile");
}

// An extensible file of one section.
static struct sprof_error *try_section(uint64_t type, uint64_t flags, const char *data) {
  SPROF_AUTO struct sprof_buffer file = {0};
  sprof_write_uleb(&file, LLVM_MAGIC | LLVM_EXTENSIBLE);
  sprof_write_uleb(&file, LLVM_VERSION);
  const uint64_t table[5] = {1, type, flags, file.count + sizeof table, strlen(data)};
  sprof_write_bytes(&file, table, sizeof table);
  sprof_write_bytes(&file, data, strlen(data));
  return try_parse(file.items, file.count);
}

static void unusable_sections_are_refused(void) {
  CHECK_ERROR(try_section(LLVM_METADATA, UINT64_C(1) << 32, ""), "pseudo-probe");
  CHECK_ERROR(try_section(LLVM_NAMES, UINT64_C(1) << 35, "\1"), "flags of a newer LLVM");
  CHECK_ERROR(try_section(LLVM_NAMES, LLVM_COMPRESSED, "\xff\xff\xff\x7f\1x"), "100 times");
  CHECK_ERROR(try_section(LLVM_NAMES, LLVM_COMPRESSED, "\5\1x"), "bad compressed data");
  CHECK_ERROR(try_section(77, UINT64_MAX, "anything"), "no samples");
}

// As LLVM 22 writes it: each body, inlined or not, ends with the types seen at its virtual calls.
static struct sprof_buffer with_vtables(uint8_t type_name) {
  static const char names[] = "\3f\0g\0_ZTV1A";
  // clang-format off
  const uint8_t functions[] = {
      2, 0, 9,                     // f: entries, name, total
      1, 1, 0, 4, 1, 1, 4,         // one record, which calls g
      1, 2, 0, 1, 5,               // g, inlined
      1, 3, 0, 5, 0, 0,            //   one record, nothing inlined
      1, 3, 0, 1, 2, 5,            //   one site with one type
      2, 1, 0, 1, type_name, 4, 7, 1, 0, // two sites, the second without types
      1, 1, 6, 1, 0, 0, 6, 0, 0, 0};     // g on its own, without sites
  // clang-format on
  struct sprof_buffer file = {0};
  sprof_write_uleb(&file, LLVM_MAGIC | LLVM_EXTENSIBLE);
  sprof_write_uleb(&file, LLVM_VERSION);
  sprof_write_fixed(&file, 3, 8);
  uint64_t start = file.count + sizeof(uint64_t[3][4]);
  const uint64_t table[3][4] = {{LLVM_SUMMARY, UINT64_C(1) << 37, start, 0},
                                {LLVM_NAMES, 0, start, sizeof names},
                                {LLVM_FUNCTIONS, 0, start + sizeof names, sizeof functions}};
  sprof_write_bytes(&file, table, sizeof table);
  sprof_write_bytes(&file, names, sizeof names);
  sprof_write_bytes(&file, functions, sizeof functions);
  return file;
}

static void binary_vtable_counts_are_skipped(void) {
  SPROF_AUTO struct sprof_buffer file = with_vtables(2), damaged = with_vtables(3);
  const char expected[] = "f:9:2\n 1: 4 g:4\n 2: g:5\n  3: 5\ng:6:1\n 0: 6\n";
  CHECK(reads_as(parse(file.items, file.count), expected));
  CHECK(reads_as(through(SPROF_FORMAT_LLVM_BINARY, parse(file.items, file.count)), expected));
  CHECK_ERROR(try_parse(damaged.items, damaged.count), "damaged LLVM profile");
}

static void copies_join_their_function(void) {
  const char copies[] = "f:1:10\n 1: 10\n 2: f.part.1:6\n  5: 6\n"
                        "f.part.0:1:4\n 3: 4 g.constprop.0.isra.0:4\n"
                        "f.cold:1:1\n 4: 1\n"
                        "f.__uniq.12.llvm.34:1:2\n 1: 2\n"
                        "f._omp_fn.0:1:7\n 9: 7\n";
  CHECK(reads_as(through(SPROF_FORMAT_AFDO3, parse_text(copies)),
                 "f:23:12\n 1: 12\n 3: 4 g:4\n 4: 1\n 5: 6\nf._omp_fn.0:7:7\n 9: 7\n"));
  CHECK(reads_as(through(SPROF_FORMAT_AFDO2, parse_text(copies)),
                 "f:30:19\n 1: 12\n 3: 4 g:4\n 4: 1\n 5: 6\n 9: 7\n"));
}

static void foreign_discriminators_become_ranks(void) {
  const char text[] = "f:1:0\n 1.2: 3\n 1.258: 4\n 1.9: 5\n 1.12: g:1\n  1: 1\n";
  CHECK(reads_as(through(SPROF_FORMAT_AFDO3, parse_text(text)),
                 "f:13:3\n 1: 3\n 1.1: 5\n 1.3: 4\n 1.2: g:1\n  1: 1\n"));
  struct sprof_profile *flow_sensitive = parse_text(text);
  flow_sensitive->llvm_flags = LLVM_FLOW_SENSITIVE;
  CHECK(reads_as(through(SPROF_FORMAT_AFDO3, flow_sensitive),
                 "f:13:7\n 1: 7\n 1.1: 5\n 1.2: g:1\n  1: 1\n"));
}

static void gcc_12_finds_the_largest_count_last_and_every_site(void) {
  SPROF_AUTO_PROFILE struct sprof_profile *profile =
      parse_text("f:1:1\n 1: 3\n 1.1: 9\n 1.2: 4\n 1.3: g:1\n");
  SPROF_AUTO struct sprof_buffer file = encode(profile, SPROF_FORMAT_AFDO2);
  const uint32_t last_position_and_site[] = {0x10001, 0, 9, 0, 0x10000};
  CHECK(memmem(file.items, file.count, last_position_and_site, sizeof last_position_and_site));
}

static void contexts_that_were_calls_become_functions(void) {
  CHECK(reads_as(through(SPROF_FORMAT_AFDO3, parse_text(contexts)),
                 "main:32:1\n 3: 2 foo:2\n 3: foo:30\n  2: bar:30\n   1: 30\n"
                 "bar:10:3\n 1: 10\nother:0:0\n"));
}

static struct sprof_instance *add_root(struct sprof_profile *profile, struct sprof_symbol symbol) {
  return sprof_profile_function(profile, sprof_pool_symbol(profile->pool, &symbol))->root;
}

static struct sprof_profile *namesakes_with_columns(size_t count) {
  struct sprof_profile *profile = sprof_profile_create();
  const char *const paths[] = {"x/util.c", "y/util.c", "main.c"};
  for (size_t i = 0; i < count; i++) {
    struct sprof_instance *root = add_root(
        profile, (struct sprof_symbol){.name = "step", .path = paths[i], .keys = SPROF_KEYS_GCC});
    sprof_instance_record(root, (struct sprof_key){1, 0, 3})->count = 10 << i;
    sprof_instance_record(root, (struct sprof_key){1, 0, 9})->count = 1;
    sprof_instance_sum(root);
  }
  return profile;
}

static void namesakes_add_up_and_lose_their_file(void) {
  CHECK(reads_as(through(SPROF_FORMAT_AFDO2, namesakes_with_columns(3)), "step:70:70\n 1: 70\n"));
  for (size_t count = 2; count <= 3; count++) {
    SPROF_AUTO_PROFILE struct sprof_profile *profile =
        through(SPROF_FORMAT_AFDO3, namesakes_with_columns(count));
    if (CHECK_EQUAL(profile->functions.count, 1))
      CHECK(!strcmp(profile->functions.items[0]->root->symbol->path, count == 2 ? "util.c" : ""));
  }
}

// 1: if (c) g (), h (); else
// 2:   ...;
// 3: return;
static struct sprof_profile *diamond(void) {
  struct sprof_shape shape = {0};
  const int32_t lines[] = {0, 1, 1, 2, 3};
  for (uint32_t block = 0; block < 5; block++) {
    sprof_push(&shape.blocks, {.key.line = lines[block]});
    if (block)
      sprof_push(&shape.lines, {block, lines[block], 1});
  }
  const struct sprof_shape_edge edges[] = {{0, 1, 0}, {1, 2, 0}, {1, 3, 0}, {2, 4, 0}, {3, 4, 0}};
  for (size_t i = 0; i < 5; i++)
    sprof_push(&shape.edges, edges[i]);
  sprof_push(&shape.calls, {{1, 0, 8}, 2, "g"});
  sprof_push(&shape.calls, {{1, 0, 14}, 2, ""});
  sprof_shape_number(&shape);

  struct sprof_profile *profile = sprof_profile_create();
  struct sprof_instance *root = add_root(
      profile, (struct sprof_symbol){.name = "f", .keys = SPROF_KEYS_BLOCK_MAP, .shape = &shape});
  sprof_instance_record(root, shape.blocks.items[1].key)->count = 100;
  sprof_instance_record(root, shape.blocks.items[2].key)->count = 30;
  sprof_record_add_target(sprof_instance_record(root, shape.calls.items[1].key),
                          sprof_pool_symbol(profile->pool, &(struct sprof_symbol){.name = "h"}),
                          30);
  sprof_instance_sum(root);
  sprof_shape_deinit(&shape);
  return profile;
}

static void blocks_become_lines_without_gaps(void) {
  const char lines[] = "f:330:100\n 1: 100\n 1.1: 30\n 1.2: 30 h:30\n 2: 70\n 3: 100\n";
  CHECK(reads_as(diamond(), lines));
  CHECK(reads_as(through(SPROF_FORMAT_AFDO3, diamond()), lines));
}

static void hashed_names_suit_only_llvm(void) {
  SPROF_AUTO_PROFILE struct sprof_profile *named = parse_text("main:1:1\n 1: 1\n");
  struct sprof_profile *hashed = parse_text("15822663052811949562:2:1\n 1: 2\n");
  SPROF_AUTO struct sprof_buffer file = {0};
  CHECK_ERROR(sprof_profile_format(hashed, SPROF_FORMAT_AFDO2, &file), "MD5");
  sprof_profile_add(hashed, named, SPROF_ONE);
  CHECK(reads_as(through(SPROF_FORMAT_LLVM_BINARY, hashed), "15822663052811949562:3:2\n 1: 3\n"));
}

static void a_name_cannot_forge_text(void) {
  const char *const names[] = {"f:9:9\ng",      " f",        "#f",       "[f]",
                               "f:1 @ g",       "f:1 g",     "1 f",      "vtables f",
                               "\xef\xbb\xbfg", "\xff\xfeg", "\xfe\xffg"};
  for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
    SPROF_AUTO_PROFILE struct sprof_profile *profile = sprof_profile_create();
    add_root(profile, (struct sprof_symbol){.name = names[i], .keys = SPROF_KEYS_LLVM})->total = 1;
    SPROF_AUTO struct sprof_buffer file = {0};
    CHECK_ERROR(sprof_profile_format(profile, SPROF_FORMAT_LLVM_TEXT, &file), "cannot hold");
  }
}

static void no_writer_makes_an_empty_profile(void) {
  SPROF_AUTO_PROFILE struct sprof_profile *profile = sprof_profile_create();
  add_root(profile, (struct sprof_symbol){.name = "f", .keys = SPROF_KEYS_GCC})->total = 1;
  for (enum sprof_format format = SPROF_FORMAT_AFDO2; format < SPROF_FORMATS; format++) {
    SPROF_AUTO struct sprof_buffer file = {0};
    CHECK_ERROR(sprof_profile_format(profile, format, &file), "no counts on the lines");
  }
}

int main(void) {
  RUN(llvm_profiles_come_back_unchanged);
  RUN(contexts_count_once);
  RUN(text_may_be_untidy);
  RUN(a_bad_line_is_reported_by_number);
  RUN(nesting_is_limited);
  RUN(every_gcc_version_is_read);
  RUN(a_cut_off_file_is_an_error);
  RUN(unusable_sections_are_refused);
  RUN(binary_vtable_counts_are_skipped);
  RUN(copies_join_their_function);
  RUN(foreign_discriminators_become_ranks);
  RUN(gcc_12_finds_the_largest_count_last_and_every_site);
  RUN(contexts_that_were_calls_become_functions);
  RUN(namesakes_add_up_and_lose_their_file);
  RUN(blocks_become_lines_without_gaps);
  RUN(hashed_names_suit_only_llvm);
  RUN(a_name_cannot_forge_text);
  RUN(no_writer_makes_an_empty_profile);
}
