#include "decoder.h"

struct properties sprof_decode_properties(struct container *file) {
  struct sprof_cursor in = sprof_container_section(file, SECTION_PROPERTIES);
  struct properties properties = {.total = sprof_read_uleb(&in)};
  properties.flags = sprof_read_uleb(&in);
  properties.llvm_flags = sprof_read_uleb(&in);
  sprof_container_accept(file, &in);
  return properties;
}

// Each program's units follow those of the one before.
static void read_programs(struct decoder *decoder, struct sprof_profile *profile) {
  struct container *file = decoder->file;
  SPROF_AUTO SPROF_VECTOR(struct sprof_unit) units = {0};
  uint64_t next_unit = 0;
  for (size_t i = 0; i < sprof_container_count(file, SECTION_PROGRAMS); i++) {
    struct sprof_cursor in = sprof_container_entry(file, SECTION_PROGRAMS, i);
    const char *name = sprof_decode_name(decoder, &in);
    units.count = 0;
    for (uint64_t n = sprof_read_uleb(&in); n && !file->damage.failure; n--) {
      struct sprof_cursor unit = sprof_container_entry(file, SECTION_UNITS, next_unit++);
      const char *path = sprof_decode_name(decoder, &unit);
      sprof_push(&units, {path, sprof_decode_name(decoder, &unit)});
    }
    const struct sprof_program *program =
        sprof_profile_program(profile, name, units.items, units.count);
    if (profile->programs.count != i + 1 || profile->programs.items[i] != program)
      sprof_cursor_fail(&in, "programs out of order");
    if (!sprof_container_accept(file, &in))
      return;
  }
}

static void read_shares(struct sprof_cursor *in, const struct sprof_profile *profile,
                        struct sprof_function *function) {
  uint64_t last = 0;
  for (size_t n = sprof_read_count(in, 2); n && !in->failure; n--) {
    size_t program = sprof_read_index(in, profile->programs.count + 1);
    uint64_t id = program < profile->programs.count ? profile->programs.items[program]->id
                                                    : sprof_read_fixed(in, 8);
    if (function->shares.count && id <= last)
      sprof_cursor_fail(in, "shares out of order");
    sprof_push(&function->shares, {last = id, sprof_read_uleb(in)});
  }
}

static void read_functions(struct decoder *decoder, struct sprof_profile *profile) {
  struct sprof_cursor in = sprof_container_section(decoder->file, SECTION_FUNCTIONS);
  while (sprof_cursor_left(&in)) {
    struct sprof_instance *root = sprof_decode_tree(decoder, &in);
    if (!root)
      break;
    size_t known = profile->functions.count;
    struct sprof_function *function = sprof_profile_function(profile, root->symbol);
    if (profile->functions.count == known)
      sprof_cursor_fail(&in, "a function that repeats");
    sprof_instance_destroy(function->root);
    function->root = root;
    function->sources = sprof_read_u32(&in);
    function->grain = sprof_read_uleb(&in);
    function->first_run = sprof_read_uleb(&in);
    read_shares(&in, profile, function);
    if (!in.failure)
      sprof_profile_pass_on(profile, function);
  }
  sprof_container_accept(decoder->file, &in);
}

static void read_listed_names(struct decoder *decoder, struct sprof_profile *profile) {
  struct sprof_cursor in = sprof_container_section(decoder->file, SECTION_LISTED_NAMES);
  while (sprof_cursor_left(&in) && !decoder->file->damage.failure) {
    const char *name = sprof_decode_name(decoder, &in);
    sprof_push(&profile->listed_names, sprof_pool_string(profile->pool, name, strlen(name)));
  }
}

static void read_costs(struct decoder *decoder, struct sprof_profile *profile) {
  struct sprof_cursor in = sprof_container_section(decoder->file, SECTION_COSTS);
  SPROF_AUTO struct sprof_costs costs = {0};
  while (sprof_cursor_left(&in) && !decoder->file->damage.failure) {
    uint64_t kind = sprof_read_uleb(&in);
    const char *file = sprof_decode_name(decoder, &in);
    uint64_t nanoseconds = sprof_read_uleb(&in);
    if (kind < SPROF_COST_KINDS)
      sprof_push(&costs, {(enum sprof_cost_kind)kind, file, nanoseconds});
  }
  sprof_container_accept(decoder->file, &in);
  sprof_profile_add_costs(profile, &costs, SPROF_ONE);
}

static void read_sampling(struct container *file, struct sprof_profile *profile) {
  struct sprof_cursor in = sprof_container_section(file, SECTION_SAMPLING);
  if (!sprof_cursor_left(&in))
    return;
  struct sprof_sampling sampling = {.samples = sprof_read_uleb(&in)};
  sampling.judged_samples = sprof_read_uleb(&in);
  sampling.lone_counts = sprof_read_uleb(&in);
  sprof_container_accept(file, &in);
  if (sampling.samples)
    sprof_profile_add_sampling(profile, sampling);
}

static struct sprof_period read_period(struct container *file) {
  struct sprof_cursor in = sprof_container_section(file, SECTION_PERIOD);
  struct sprof_period period = {0};
  if (sprof_cursor_left(&in)) {
    period.since = sprof_read_uleb(&in);
    period.until = sprof_read_uleb(&in);
  }
  if (!sprof_period_is_possible(period))
    sprof_cursor_fail(&in, "an impossible time of recording");
  return sprof_container_accept(file, &in) ? period : (struct sprof_period){0};
}

static void read_builds(struct container *file, struct sprof_profile *profile) {
  struct sprof_cursor in = sprof_container_section(file, SECTION_BUILDS);
  SPROF_AUTO struct sprof_builds builds = {0};
  while (sprof_cursor_left(&in)) {
    struct sprof_build build = {.name = sprof_read_string(&in)};
    build.id = sprof_read_string(&in);
    build.total = sprof_read_uleb(&in);
    sprof_push(&builds, build);
  }
  sprof_container_accept(file, &in);
  sprof_profile_add_builds(profile, &builds, SPROF_ONE);
}

struct sprof_error *sprof_native_read_period(const void *data, size_t size,
                                             struct sprof_period *ret) {
  SPROF_CLEANUP(sprof_container_deinit) struct container file;
  SPROF_TRY(sprof_container_init(&file, data, size));
  *ret = read_period(&file);
  return sprof_container_error(&file);
}

void sprof_decode_profile(struct container *file, struct sprof_profile *profile) {
  SPROF_CLEANUP(sprof_decoder_deinit) struct decoder decoder;
  sprof_decoder_init(&decoder, file, profile->pool);
  sprof_container_verify_all(file);
  profile->llvm_flags = sprof_decode_properties(file).llvm_flags;
  read_programs(&decoder, profile);
  read_functions(&decoder, profile);
  read_listed_names(&decoder, profile);
  read_costs(&decoder, profile);
  read_sampling(file, profile);
  profile->period = read_period(file);
  read_builds(file, profile);
}

struct sprof_error *sprof_native_read(const void *data, size_t size,
                                      struct sprof_profile *profile) {
  SPROF_CLEANUP(sprof_container_deinit) struct container file;
  SPROF_TRY(sprof_container_init(&file, data, size));
  sprof_decode_profile(&file, profile);
  return sprof_container_error(&file);
}
