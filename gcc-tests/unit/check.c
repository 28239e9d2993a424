// The sums behind `sprof check`, on block maps written in memory.
#include "inspect/check/check.h"

#include <math.h>

#include "assemble.h"
#include "blockmap/blockmap.h"
#include "check.h"
#include "support/parameter.h"

enum { THIS_PROFILE = 77, ANOTHER_PROFILE = 99, ALL = SPROF_MILLION };

static struct sprof_profile *profile;
static struct sprof_check result;
static struct sprof_buffer directives;

// Its samples are in `records` equal parts.
static struct sprof_function *add_function(const char *name, uint64_t samples, int32_t records) {
  struct sprof_symbol symbol = {.name = name, .keys = SPROF_KEYS_GCC};
  struct sprof_function *function =
      sprof_profile_function(profile, sprof_pool_symbol(profile->pool, &symbol));
  for (int32_t line = 0; line < records; line++)
    sprof_instance_record(function->root, (struct sprof_key){.line = line})->count =
        samples / (uint64_t)records;
  sprof_instance_sum(function->root);
  return function;
}

static uint64_t add_program(const char *name, const char *first, const char *second) {
  const struct sprof_unit units[] = {{first, ""}, {second, ""}};
  return sprof_profile_program(profile, name, units, 2)->id;
}

// Forgets the last check and its profile.
static void new_profile(void) {
  if (profile)
    sprof_check_deinit(&result);
  sprof_profile_destroy(profile);
  profile = sprof_profile_create();
}

static void begin_check(void) {
  sprof_check_init(&result, profile, THIS_PROFILE);
}

static struct sprof_outcome outcome(const struct sprof_function *function,
                                    enum sprof_match_status status, uint32_t placed) {
  return (struct sprof_outcome){function->root->symbol->id, status, placed, placed};
}

static void add_unit(const char *path, uint64_t checksum, struct sprof_outcome only) {
  struct sprof_blockmap_unit unit = {
      .unit = {path, ""}, .profile = checksum, .outcomes = {&only, only.body != 0, 1}};
  sprof_blockmap_write_unit(&unit, &directives);
}

static void add_idle_unit(const char *path, uint64_t checksum) {
  add_unit(path, checksum, (struct sprof_outcome){0});
}

// Of the units added since the last.
static void add_binary(const char *path) {
  SPROF_AUTO struct sprof_buffer section = {0};
  assemble(&directives, &section);
  directives.count = 0;
  CHECK_OK(sprof_check_add(&result, path, sprof_cursor_over(section.items, section.count)));
}

static bool are(const double amounts[SPROF_EFFECTS], double matched, double recovered,
                double dropped) {
  double error = fabs(amounts[SPROF_EFFECT_MATCHED] - matched) +
                 fabs(amounts[SPROF_EFFECT_RECOVERED] - recovered) +
                 fabs(amounts[SPROF_EFFECT_DROPPED] - dropped);
  if (error >= 1e-9)
    printf("got %g, %g and %g\n", amounts[0], amounts[1], amounts[2]);
  return error < 1e-9;
}

static bool ranks(size_t rank, const char *name, const char *reason) {
  return rank < result.bodies.count && !strcmp(result.bodies.items[rank].symbol->name, name) &&
         !strcmp(result.bodies.items[rank].reason, reason);
}

static void samples_and_records_divide_by_outcome(void) {
  new_profile();
  const struct sprof_function *same = add_function("same", 500, 1);
  const struct sprof_function *edited = add_function("edited", 400, 8);
  add_function("gone", 100, 1);
  begin_check();
  add_unit("a.c", THIS_PROFILE, outcome(same, SPROF_MATCHED, ALL));
  struct sprof_outcome partly = outcome(edited, SPROF_RECOVERED, ALL / 4);
  partly.records_placed = ALL / 2;
  add_unit("b.c", THIS_PROFILE, partly);
  add_binary("app");
  sprof_check_finish(&result);
  CHECK(are(result.samples, 50, 10, 40));
  CHECK(are(result.records, 10, 40, 50));
  CHECK(result.total == 1000);
  CHECK(ranks(0, "edited", "changed, and matched again"));
  CHECK(ranks(1, "gone", "not found in the build"));
  CHECK(ranks(2, "same", "unchanged"));
  CHECK(strstr(result.advice, "the source has changed"));
}

static void rounded_percentages_add_to_100(void) {
  new_profile();
  const struct sprof_function *a = add_function("a", 1, 1), *b = add_function("b", 1, 1);
  add_function("c", 1, 1);
  begin_check();
  add_unit("a.c", THIS_PROFILE, outcome(a, SPROF_MATCHED, ALL));
  add_unit("b.c", THIS_PROFILE, outcome(b, SPROF_RENAMED, ALL));
  add_binary("app");
  sprof_check_finish(&result);
  CHECK(are(result.samples, 33.33, 33.34, 33.33));
}

static void the_best_unit_counts_in_any_order(void) {
  for (size_t first = 0; first < 3; first++) {
    new_profile();
    const struct sprof_function *shared = add_function("shared", 100, 1);
    const struct sprof_outcome outcomes[] = {outcome(shared, SPROF_TOO_DIFFERENT, 0),
                                             outcome(shared, SPROF_RECOVERED, ALL),
                                             outcome(shared, SPROF_MATCHED, ALL)};
    const char *const paths[] = {"a.c", "b.c", "c.c"};
    begin_check();
    for (size_t i = 0; i < 3; i++)
      add_unit(paths[i], THIS_PROFILE, outcomes[(first + i) % 3]);
    add_binary("app");
    sprof_check_finish(&result);
    CHECK(are(result.samples, 100, 0, 0));
  }
}

static void a_loss_is_traced_to_the_build(void) {
  static const struct {
    uint64_t checksum;
    const char *reason, *advice;
  } cases[] = {{0, "compiled without a profile", "rebuild"},
               {ANOTHER_PROFILE, "compiled with another profile", "rebuild"},
               {THIS_PROFILE, "compiled without optimization", "-O2"}};
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    new_profile();
    const struct sprof_function *hot = add_function("hot", 100, 1);
    begin_check();
    add_unit("a.c", cases[i].checksum, outcome(hot, SPROF_UNOPTIMIZED, 0));
    add_binary("app");
    sprof_check_finish(&result);
    CHECK(are(result.samples, 0, 0, 100));
    CHECK(ranks(0, "hot", cases[i].reason));
    CHECK(strstr(result.advice, cases[i].advice));
  }
}

// Returns a function that both programs ran.
static const struct sprof_function *profile_two_programs(void) {
  new_profile();
  uint64_t client = add_program("client", "client.c", "net.c");
  uint64_t server = add_program("server", "server.c", "disk.c");
  sprof_function_add_share(add_function("ask", 100, 1), client, 100);
  sprof_function_add_share(add_function("serve", 500, 1), server, 500);
  struct sprof_function *both = add_function("both", 400, 1);
  sprof_function_add_share(both, client, 300);
  sprof_function_add_share(both, server, 100);
  begin_check();
  return both;
}

static void only_the_samples_of_the_built_program_count(void) {
  add_unit("net.c", THIS_PROFILE, outcome(profile_two_programs(), SPROF_MATCHED, ALL));
  add_idle_unit("client.c", THIS_PROFILE);
  add_binary("renamed");
  add_idle_unit("tool.c", THIS_PROFILE);
  add_binary("server");
  sprof_check_finish(&result);
  CHECK_EQUAL(result.binaries, 2);
  CHECK_EQUAL(result.sampled_binaries, 1);
  CHECK(result.total == 400);
  CHECK(are(result.samples, 75, 0, 25));
}

// The binary has one of the client's two units, and another of its own.
static void check_a_partly_shared_program(void) {
  add_unit("net.c", THIS_PROFILE, outcome(profile_two_programs(), SPROF_MATCHED, ALL));
  add_idle_unit("tool.c", THIS_PROFILE);
  add_binary("tool");
  sprof_check_finish(&result);
}

static void a_program_with_too_few_of_the_units_is_another(void) {
  check_a_partly_shared_program();
  CHECK(are(result.samples, 0, 0, 100));
  CHECK(ranks(0, "serve", "sampled in another program"));
  CHECK(strstr(result.advice, "no samples of this program"));
  CHECK_OK(sprof_parameters_set("check.min-similarity=0.3"));
  check_a_partly_shared_program();
  CHECK(are(result.samples, 75, 0, 25));
  sprof_parameters_reset();
}

static void a_damaged_map_is_named(void) {
  new_profile();
  begin_check();
  add_idle_unit("a.c", THIS_PROFILE);
  SPROF_AUTO struct sprof_buffer section = {0};
  assemble(&directives, &section);
  directives.count = 0;
  CHECK_ERROR(sprof_check_add(&result, "app", sprof_cursor_over(section.items, section.count - 1)),
              "app: ");
  CHECK_EQUAL(result.binaries, 0);
}

int main(void) {
  RUN(samples_and_records_divide_by_outcome);
  RUN(rounded_percentages_add_to_100);
  RUN(the_best_unit_counts_in_any_order);
  RUN(a_loss_is_traced_to_the_build);
  RUN(only_the_samples_of_the_built_program_count);
  RUN(a_program_with_too_few_of_the_units_is_another);
  RUN(a_damaged_map_is_named);
}
