// The profile model: shapes, symbols, instances and whole profiles.
#include <libiberty/libiberty.h>

#include "export/export.h"
#include "profile/confidence.h"
#include "random_profile.h"

static void shapes_come_back(void) {
  for (uint64_t seed = 0; seed < 1000;) {
    uint64_t own = seed++;
    SPROF_CLEANUP(sprof_shape_deinit) struct sprof_shape shape = random_shape(&own), back;
    shape.blocks.items[0].key = random_key(&own);
    SPROF_AUTO struct sprof_buffer bytes = {0};
    sprof_shape_write(&shape, &bytes);
    sprof_conditions_write(&shape, &bytes);
    struct sprof_cursor in = sprof_cursor_over(bytes.items, bytes.count);
    sprof_shape_read(&in, &back);
    sprof_conditions_read(&in, &back);
    CHECK_OK(sprof_cursor_error(&in));
    CHECK(SAME_ITEMS(shape.blocks, back.blocks, !memcmp(&x, &y, sizeof x)));
    CHECK(SAME_ITEMS(shape.edges, back.edges, !memcmp(&x, &y, sizeof x)));
    CHECK(SAME_ITEMS(shape.lines, back.lines, !memcmp(&x, &y, sizeof x)));
    CHECK(SAME_ITEMS(shape.uses, back.uses, x.block == y.block && !strcmp(x.variable, y.variable)));
    CHECK(SAME_ITEMS(shape.calls, back.calls,
                     x.block == y.block && !sprof_key_compare(x.key, y.key) &&
                         !strcmp(x.callee, y.callee)));
  }
}

static struct sprof_error *read_shape(const struct sprof_shape *shape) {
  SPROF_AUTO struct sprof_buffer bytes = {0};
  sprof_shape_write(shape, &bytes);
  struct sprof_cursor in = sprof_cursor_over(bytes.items, bytes.count);
  SPROF_CLEANUP(sprof_shape_deinit) struct sprof_shape back;
  sprof_shape_read(&in, &back);
  return sprof_cursor_error(&in);
}

// Blocks 1 and 2 and a call share line 1.
static struct sprof_shape small_shape(void) {
  struct sprof_shape shape = {0};
  for (uint32_t i = 0; i < 3; i++)
    sprof_push(&shape.blocks, {.key.line = i > 0, .exact_hash = i});
  sprof_push(&shape.edges, {0, 1, SPROF_EDGE_PLAIN});
  sprof_push(&shape.edges, {1, 2, SPROF_EDGE_TRUE});
  sprof_push(&shape.calls, {{.line = 1}, 1, "callee"});
  sprof_shape_number(&shape);
  return shape;
}

static void unsound_shapes_are_refused(void) {
  CHECK_ERROR(read_shape(&(struct sprof_shape){0}), "without blocks");
  SPROF_CLEANUP(sprof_shape_deinit) struct sprof_shape shape = small_shape();
  CHECK_OK(read_shape(&shape));
  shape.calls.items[0].block = 3;
  CHECK_ERROR(read_shape(&shape), "out of range");
  for (uint32_t to = 0; to <= 3; to += 3) {
    shape.edges.items[1].to = to;
    CHECK_ERROR(read_shape(&shape), "an edge to no block");
  }
}

static void places_of_a_line_are_numbered(void) {
  SPROF_CLEANUP(sprof_shape_deinit) struct sprof_shape shape = small_shape();
  CHECK_EQUAL(shape.blocks.items[0].key.discriminator, 0);
  CHECK_EQUAL(shape.blocks.items[1].key.discriminator, 0);
  CHECK_EQUAL(shape.blocks.items[2].key.discriminator, 1);
  CHECK_EQUAL(shape.calls.items[0].key.discriminator, 2);
}

static void graph_hashes_see_code_but_not_lines(void) {
  SPROF_CLEANUP(sprof_shape_deinit) struct sprof_shape shape = small_shape();
  uint64_t hashes[4] = {sprof_shape_graph_hash(&shape)};
  shape.blocks.items[2].key.line = 7;
  CHECK_EQUAL(sprof_shape_graph_hash(&shape), hashes[0]);
  shape.blocks.items[2].exact_hash++;
  hashes[1] = sprof_shape_graph_hash(&shape);
  shape.edges.items[1].kind = SPROF_EDGE_FALSE;
  hashes[2] = sprof_shape_graph_hash(&shape);
  shape.calls.items[0].callee = "another";
  hashes[3] = sprof_shape_graph_hash(&shape);
  CHECK(hashes[0] != hashes[1] && hashes[1] != hashes[2] && hashes[2] != hashes[3]);
}

static void symbols_are_interned(void) {
  SPROF_AUTO_PROFILE struct sprof_profile *one = sprof_profile_create();
  SPROF_AUTO_PROFILE struct sprof_profile *other = sprof_profile_create();
  SPROF_CLEANUP(sprof_shape_deinit) struct sprof_shape shape = small_shape();
  char name[] = "step";
  struct sprof_symbol draft = {.name = name, .keys = SPROF_KEYS_BLOCK_MAP, .shape = &shape};
  const struct sprof_symbol *symbol = sprof_pool_symbol(one->pool, &draft);
  CHECK(sprof_pool_symbol(one->pool, &draft) == symbol && !*symbol->path && !*symbol->owner);
  CHECK(!sprof_symbol_compare(sprof_pool_symbol(other->pool, symbol), symbol));

  draft.path = "x/util.c";
  draft.line = 9;
  const struct sprof_symbol *moved = sprof_pool_symbol(one->pool, &draft);
  CHECK(moved->id == symbol->id && sprof_symbol_compare(symbol, moved) < 0);
  shape.blocks.items[1].exact_hash++;
  const struct sprof_symbol *edited = sprof_pool_symbol(one->pool, &draft);
  CHECK(edited->id != moved->id && sprof_symbol_compare(edited, moved));
  CHECK(sprof_pool_target(one->pool, edited) == sprof_pool_target(one->pool, moved));
  CHECK(edited->number == 2 && sprof_pool_symbol_count(one->pool) == 4);

  name[0] = 'x';
  CHECK(!strcmp(symbol->name, "step") && symbol->shape->blocks.items[1].exact_hash == 1);
}

static void stems_leave_out_the_marks_of_copies(void) {
  static const char *const cases[][2] = {{"f", "f"},
                                         {"f.part.0", "f"},
                                         {"f.constprop.0.isra.12.cold", "f"},
                                         {"f.__uniq.123.llvm.456", "f"},
                                         {"f._omp_fn.0", "f._omp_fn.0"},
                                         {"f._omp_fn.0.cold", "f._omp_fn.0"},
                                         {"f.1", "f.1"},
                                         {"f.partial", "f.partial"},
                                         {".cold", ".cold"},
                                         {"", ""}};
  for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
    CHECK_EQUAL(sprof_name_stem(cases[i][0]), strlen(cases[i][1]));
}

static void counts_round_and_saturate(void) {
  CHECK_EQUAL(sprof_add(UINT64_MAX - 1, 5), UINT64_MAX);
  CHECK_EQUAL(sprof_scale(10, (struct sprof_ratio){1, 3}), 3);
  CHECK_EQUAL(sprof_scale(11, (struct sprof_ratio){1, 3}), 4);
  CHECK_EQUAL(sprof_scale(UINT64_MAX, (struct sprof_ratio){1000, 3000}), UINT64_MAX / 3);
  CHECK_EQUAL(sprof_scale(UINT64_MAX / 2, (struct sprof_ratio){3, 1}), UINT64_MAX);
}

static void confidence_is_kept_as_doubt(void) {
  struct sprof_record record = {0};
  CHECK(sprof_record_confidence(&record) == 1);
  record.count = 800;
  sprof_record_set_confidence(&record, 0.75);
  CHECK(record.doubt == 200 && sprof_record_confidence(&record) == 0.75);
  sprof_record_discount(&record, 0.5);
  CHECK(record.doubt == 500 && sprof_record_confidence(&record) == 0.375);
  record.doubt = 900; // as a text profile may say
  CHECK(sprof_record_confidence(&record) == 0);
  sprof_record_discount(&record, 0.5);
  CHECK(record.count == 800 && record.doubt == 800);
}

static void entries_come_from_the_first_place(void) {
  const struct sprof_symbol symbol = {.name = "f", .path = "", .owner = ""};
  struct sprof_instance *root = sprof_instance_create(&symbol);
  CHECK_EQUAL(sprof_instance_entries(root), 0);
  sprof_instance_record(root, (struct sprof_key){.line = 5})->count = 50;
  sprof_instance_record(root, (struct sprof_key){.line = 3})->count = 30;
  CHECK_EQUAL(sprof_instance_entries(root), 30);
  struct sprof_instance *child = sprof_instance_child(root, (struct sprof_key){.line = 1}, &symbol);
  sprof_instance_record(child, (struct sprof_key){0})->count = 7;
  CHECK_EQUAL(sprof_instance_entries(root), 7);
  root->head = 2;
  CHECK_EQUAL(sprof_instance_entries(root), 2);
  CHECK(sprof_instance_sum(root) == 87 && child->total == 7 && sprof_instance_samples(root) == 80);
  CHECK(!sprof_instance_find(root, (struct sprof_key){.line = 4}));
  CHECK(sprof_instance_find_child(root, child->site, &symbol) == child);
  sprof_instance_destroy(root);
}

// sprof_instance_add, one insertion at a time.
static void add_slowly(struct sprof_instance *into, const struct sprof_instance *from) {
  into->flags |= from->flags;
  into->llvm_attributes |= from->llvm_attributes;
  into->head = sprof_add(into->head, from->head);
  into->total = sprof_add(into->total, from->total);
  sprof_foreach (record, &from->records) {
    struct sprof_record *sum = sprof_instance_record(into, record->key);
    sum->count = sprof_add(sum->count, record->count);
    sum->doubt = sprof_add(sum->doubt, record->doubt);
    sprof_foreach (target, &record->targets)
      sprof_record_add_target(sum, target->callee, target->count);
    sprof_foreach (note, &record->notes)
      sprof_record_add_note(sum, *note);
  }
  sprof_foreach (child, &from->children)
    add_slowly(sprof_instance_child(into, (*child)->site, (*child)->symbol), *child);
}

static void instances_add_place_by_place(void) {
  for (uint64_t seed = 0; seed < 20; seed++) {
    SPROF_AUTO_PROFILE struct sprof_profile *parts = random_profile(seed, 60);
    const struct sprof_symbol *symbol = parts->functions.items[0]->root->symbol;
    struct sprof_instance *sum = sprof_instance_create(symbol);
    struct sprof_instance *expected = sprof_instance_create(symbol);
    sprof_foreach (part, &parts->functions) {
      sprof_instance_add(sum, (*part)->root, SPROF_ONE, NULL);
      add_slowly(expected, (*part)->root);
    }
    CHECK(same_instance(sum, expected));
    sprof_instance_destroy(sum);
    sprof_instance_destroy(expected);
  }
}

static void adding_ignores_order_and_grouping(void) {
  for (uint64_t seed = 0; seed < 150; seed += 3) {
    SPROF_AUTO_PROFILE struct sprof_profile *a = random_profile(seed, 15),
                                            *b = random_profile(seed + 1, 15),
                                            *c = random_profile(seed + 2, 15),
                                            *sum = sprof_profile_create();
    sprof_profile_add(sum, c, SPROF_ONE);
    sprof_profile_add(sum, a, SPROF_ONE);
    sprof_profile_add(sum, b, SPROF_ONE);
    sprof_profile_add(b, c, SPROF_ONE);
    sprof_profile_add(a, b, SPROF_ONE);
    CHECK(same_profile(sum, a));
  }
}

static void a_series_adds_as_its_terms_do(void) {
  const size_t lengths[] = {0, 1, 64, 65, 128, 129, 700};
  for (size_t i = 0; i < sizeof lengths / sizeof *lengths; i++) {
    SPROF_AUTO_PROFILE struct sprof_profile *terms = random_profile(i, 20);
    const struct sprof_symbol *symbol = terms->functions.items[0]->root->symbol;
    struct sprof_instance *sum = sprof_instance_create(symbol),
                          *expected = sprof_instance_create(symbol);
    struct sprof_series series = {0};
    for (size_t n = 0; n < lengths[i]; n++) {
      const struct sprof_instance *term = terms->functions.items[n % terms->functions.count]->root;
      sprof_series_add(&series, sum, term, NULL);
      sprof_instance_add(expected, term, SPROF_ONE, NULL);
    }
    sprof_series_end(&series, sum);
    CHECK(same_instance(sum, expected));
    sprof_instance_destroy(sum);
    sprof_instance_destroy(expected);
  }
}

static void a_file_adds_as_its_profile_does(void) {
  const struct sprof_ratio weight = {7, 3};
  SPROF_AUTO_PROFILE struct sprof_profile *sum = sprof_profile_create();
  SPROF_AUTO_PROFILE struct sprof_profile *expected = sprof_profile_create();
  // The others cannot hold the random names.
  const enum sprof_format formats[] = {SPROF_FORMAT_NATIVE, SPROF_FORMAT_TEXT,
                                       SPROF_FORMAT_LLVM_BINARY};
  for (uint64_t seed = 0; seed < 9; seed++) {
    enum sprof_format format = formats[seed % ARRAY_SIZE(formats)];
    SPROF_AUTO_PROFILE struct sprof_profile *profile = random_profile(seed, 15), *back = NULL;
    if (!CHECK_OK(sprof_profile_write(profile, format, "part")) ||
        !CHECK_OK(sprof_profile_read("part", &back)))
      return;
    sprof_profile_add(expected, back, weight);
    CHECK_OK(sprof_profile_add_file(sum, "part", weight));
    CHECK(same_profile(sum, expected));
  }
}

static void programs_are_known_by_their_units(void) {
  SPROF_AUTO_PROFILE struct sprof_profile *profile = sprof_profile_create();
  const struct sprof_unit units[] = {{"b.c", "b"}, {"a.c", "main"}, {"b.c", "b"}};
  const struct sprof_program *program = sprof_profile_program(profile, "tool-2", units, 3);
  CHECK(sprof_profile_program(profile, "tool-1", units + 1, 2) == program);
  CHECK(program->units.count == 2 && !strcmp(program->name, "tool-1"));
  CHECK(sprof_profile_program(profile, "tool-1", units, 1) != program);
  CHECK(profile->programs.items[sprof_profile_find_program(profile, program->id)] == program);
  CHECK_EQUAL(sprof_profile_find_program(profile, program->id + 1), 2);
}

int main(void) {
  RUN(shapes_come_back);
  RUN(unsound_shapes_are_refused);
  RUN(places_of_a_line_are_numbered);
  RUN(graph_hashes_see_code_but_not_lines);
  RUN(symbols_are_interned);
  RUN(stems_leave_out_the_marks_of_copies);
  RUN(counts_round_and_saturate);
  RUN(confidence_is_kept_as_doubt);
  RUN(entries_come_from_the_first_place);
  RUN(instances_add_place_by_place);
  RUN(adding_ignores_order_and_grouping);
  RUN(a_series_adds_as_its_terms_do);
  RUN(a_file_adds_as_its_profile_does);
  RUN(programs_are_known_by_their_units);
}
