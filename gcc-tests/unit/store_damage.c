// The native format under damage, under craft, and from later releases.
#include "format/format.h"
#include "native_file.h"
#include "random_profile.h"

static struct sprof_buffer sample(unsigned functions) {
  SPROF_AUTO_PROFILE struct sprof_profile *profile = random_profile(3, functions);
  struct sprof_buffer file = {0};
  sprof_native_write(profile, &file);
  return file;
}

static struct sprof_error *parse(const void *data, size_t size) {
  SPROF_AUTO_PROFILE struct sprof_profile *profile = NULL;
  return sprof_profile_parse(data, size, &profile);
}

static void every_cut_is_noticed(void) {
  SPROF_AUTO struct sprof_buffer file = sample(6);
  for (size_t size = 1; size < file.count; size++)
    CHECK_ERROR(parse(file.items, size), "cut off");
  sprof_push(&file, '\n');
  CHECK_ERROR(parse(file.items, file.count), "data after its end");
}

static void every_changed_byte_is_noticed(void) {
  SPROF_AUTO struct sprof_buffer file = sample(20);
  CHECK(file.count > CHUNK);
  for (size_t at = 0; at < file.count; at++) {
    file.items[at] ^= 1 << at % 8;
    CHECK_ERROR(parse(file.items, file.count), at < TABLE_AT ? "profile" : "wrong checksum");
    file.items[at] ^= 1 << at % 8;
  }
}

static void large_files_are_checked_as_they_are_read(void) {
  SPROF_AUTO_PROFILE struct sprof_profile *profile = sprof_profile_create();
  for (int i = 0; i < 20000; i++) {
    char name[32];
    snprintf(name, sizeof name, "function_%05d", i);
    struct sprof_symbol symbol = {.name = name, .keys = SPROF_KEYS_GCC};
    sprof_profile_function(profile, sprof_pool_symbol(profile->pool, &symbol))->root->total = 1;
  }
  SPROF_AUTO struct sprof_buffer file = {0};
  sprof_native_write(profile, &file);
  *(char *)memmem(file.items, file.count, "function_10000", 14) = 'F';
  struct sprof_store *store = NULL;
  if (!CHECK(file.count > 1 << 20) || !CHECK_OK(open_store(&file, &store)))
    return;
  CHECK(!strcmp(sprof_store_name(store, 5), "function_00005"));
  CHECK_OK(sprof_store_error(store));
  CHECK(!sprof_store_symbol(store, 10000));
  CHECK_ERROR(sprof_store_error(store), "the profile is damaged (a wrong checksum");
  CHECK(!*sprof_store_name(store, 5) && !sprof_store_sum(store, 5, SPROF_ALL_INSTANCES));
  sprof_store_destroy(store);
  file.count--;
  CHECK_ERROR(open_store(&file, &store), "cut off");
}

static void newer_versions_are_refused(void) {
  SPROF_AUTO struct sprof_buffer file = sample(1);
  poke(&file, VERSION_AT, 2, 4);
  CHECK_ERROR(parse(file.items, file.count), "version 2 of the format");
}

static struct sprof_error *parse_with_new_section(bool required) {
  SPROF_AUTO struct sprof_buffer file = sample(1);
  unseal(&file);
  size_t count = peek(&file, SECTION_COUNT_AT, 4), end = TABLE_AT + count * TABLE_ROW;
  sprof_reserve(&file, file.count + TABLE_ROW);
  memmove(file.items + end + TABLE_ROW, file.items + end, file.count - end);
  file.count += TABLE_ROW;
  for (size_t offset = TABLE_AT + 8; offset < end + TABLE_ROW; offset += TABLE_ROW)
    poke(&file, offset, peek(&file, offset, 8) + TABLE_ROW, 8);
  poke(&file, SECTION_COUNT_AT, count + 1, 4);
  poke(&file, end, 99, 4);
  poke(&file, end + 4, required, 4);
  poke(&file, end + 8, file.count, 8);
  poke(&file, end + 16, 4, 8);
  sprof_write_string(&file, "new");
  seal(&file);
  return parse(file.items, file.count);
}

static void unknown_sections_are_skipped_unless_required(void) {
  CHECK_OK(parse_with_new_section(false));
  CHECK_ERROR(parse_with_new_section(true), "section of kind 99");
}

// With right checksums, only the decoder's own checks stand in the way.
static void crafted_files_are_refused_or_sound(void) {
  unsigned refused = 0, sound = 0;
  for (uint64_t round = 0, seed = 0; round < 3000; round++) {
    SPROF_AUTO struct sprof_buffer file = sample(3);
    unseal(&file);
    size_t at = TABLE_AT + random_below(&seed, file.count - TABLE_AT);
    file.items[at] = (uint8_t)random_below(&seed, 256);
    seal(&file);
    struct sprof_store *store = NULL;
    SPROF_AUTO_PROFILE struct sprof_profile *profile = NULL, *back = NULL;
    sprof_error_destroy(open_store(&file, &store));
    if (store) {
      query_all(store);
      sprof_error_destroy(sprof_store_load(store, &profile));
    }
    sprof_store_destroy(store);
    if (!profile || !sprof_profile_total(profile)) {
      refused++;
      continue;
    }
    sound++;
    file.count = 0;
    sprof_native_write(profile, &file);
    CHECK(CHECK_OK(sprof_profile_parse(file.items, file.count, &back)) &&
          same_profile(profile, back));
  }
  CHECK(refused && sound);
}

static void targets_never_have_bodies(void) {
  SPROF_AUTO_PROFILE struct sprof_profile *profile = sprof_profile_create(), *back = NULL;
  struct sprof_symbol symbol = {.name = "f", .line = 7, .keys = SPROF_KEYS_GCC};
  struct sprof_instance *root =
      sprof_profile_function(profile, sprof_pool_symbol(profile->pool, &symbol))->root;
  root->total = 1;
  sprof_record_add_target(sprof_instance_record(root, (struct sprof_key){0}), root->symbol, 1);
  SPROF_AUTO struct sprof_buffer file = {0};
  sprof_native_write(profile, &file);
  if (CHECK_OK(sprof_profile_parse(file.items, file.count, &back)))
    CHECK(back->functions.items[0]->root->records.items->targets.items->callee ==
          sprof_pool_target(back->pool, &symbol));
}

static struct sprof_error *parse_nested(unsigned depth) {
  SPROF_AUTO_PROFILE struct sprof_profile *profile = random_profile(1, 1);
  struct sprof_instance *instance = profile->functions.items[0]->root;
  while (depth--)
    instance = sprof_instance_child(instance, (struct sprof_key){77, 0, 0}, instance->symbol);
  SPROF_AUTO struct sprof_buffer file = {0};
  sprof_native_write(profile, &file);
  return parse(file.items, file.count);
}

static void nesting_is_limited(void) {
  CHECK_OK(parse_nested(SPROF_MAX_DEPTH));
  CHECK_ERROR(parse_nested(SPROF_MAX_DEPTH + 1), "nested past the limit");
}

// The reader bounds what shared strings expand to, so the writer has to stay within that bound.
static void much_shared_names_come_back(void) {
  SPROF_AUTO_PROFILE struct sprof_profile *profile = random_profile(1, 1);
  SPROF_AUTO char *name = memset(SPROF_NEW(char, 100001), 'n', 100000);
  for (uint32_t line = 0; line < 300; line++) {
    struct sprof_symbol symbol = {.name = name, .line = line, .keys = SPROF_KEYS_GCC};
    sprof_profile_function(profile, sprof_pool_symbol(profile->pool, &symbol));
  }
  SPROF_AUTO struct sprof_buffer file = {0};
  sprof_native_write(profile, &file);
  CHECK(file.count < 500000);
  CHECK_OK(parse(file.items, file.count));
}

int main(void) {
  RUN(every_cut_is_noticed);
  RUN(every_changed_byte_is_noticed);
  RUN(large_files_are_checked_as_they_are_read);
  RUN(newer_versions_are_refused);
  RUN(unknown_sections_are_skipped_unless_required);
  RUN(crafted_files_are_refused_or_sound);
  RUN(targets_never_have_bodies);
  RUN(nesting_is_limited);
  RUN(much_shared_names_come_back);
}
