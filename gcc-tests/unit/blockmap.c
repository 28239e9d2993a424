#include <stdlib.h>

#include "assemble.h"
#include "check.h"
#include "symbolize/map/count.h"

enum { ENTRY = 0, EXIT, TEST, YES, NO, NODES };

static bool has_leb128 = true;

// `if (...) yes; else no;`, whose arms have the given copies. The test is at label 0.
static void write_map(const struct sprof_blockmap_copy *copies, size_t count,
                      struct sprof_buffer *section) {
  SPROF_CLEANUP(sprof_shape_deinit) struct sprof_shape shape = {0};
  SPROF_CLEANUP(sprof_blockmap_code_deinit) struct sprof_blockmap_code code = {0};
  for (uint32_t block = 0; block < 4; block++) {
    sprof_push(&shape.blocks, {.key.line = (int32_t)block});
    if (block) {
      sprof_push(&shape.edges, {block > 1, block, SPROF_EDGE_PLAIN});
      sprof_push(&code.view.probes, {.node = block + 1, .block = block});
    }
  }
  struct sprof_pool *pool = sprof_pool_create();
  const struct sprof_symbol *symbol = sprof_pool_symbol(
      pool,
      &(struct sprof_symbol){.name = "a \"name\\", .keys = SPROF_KEYS_BLOCK_MAP, .shape = &shape});
  static const uint32_t edges[][2] = {
      {ENTRY, TEST}, {TEST, YES}, {TEST, NO}, {YES, EXIT}, {NO, EXIT}};
  for (size_t i = 0; i < sizeof edges / sizeof *edges; i++)
    sprof_push(&code.view.flow.edges, {.from = edges[i][0], .to = edges[i][1], .prior = 0.5});
  for (uint32_t node = 0; node < NODES; node++)
    sprof_push(&code.view.flow.blocks, {.confidence = 1, .has_count = node == TEST});
  sprof_push(&code.view.contexts, {.body = symbol->id, .parent = SPROF_NONE});
  sprof_push(&code.fragments, 4);
  sprof_push(&code.copies, {TEST, 0, SPROF_COPY_BLOCK, 1});
  for (size_t i = 0; i < count; i++) {
    sprof_push(&code.copies, copies[i]);
    code.view.flow.blocks.items[copies[i].node].has_count = true;
  }

  SPROF_AUTO struct sprof_buffer text = {0};
  struct sprof_blockmap_body body = {.symbol = symbol};
  sprof_blockmap_write_unit(
      &(struct sprof_blockmap_unit){.unit = {"a.c", ""}, .bodies = {&body, 1, 1}}, &text);
  struct sprof_blockmap_batch batch = {"L", 8, .has_leb128 = has_leb128};
  sprof_blockmap_add_code(&batch, &code, 0);
  sprof_blockmap_write_batch(&batch, &text);
  assemble(&text, section);
  sprof_pool_destroy(pool);
}

// The labels' instructions ran 10000, 9990 and 100 times, and the last branched 30 times.
static struct sprof_record count_yes(struct sprof_blockmap_copy copy, bool exact) {
  SPROF_AUTO struct sprof_buffer section = {0};
  write_map(&copy, 1, &section);
  SPROF_AUTO_PROFILE struct sprof_profile *profile = sprof_profile_create();
  struct sprof_blockmap *map;
  if (!CHECK_OK(sprof_blockmap_read(sprof_cursor_over(section.items, section.count), profile->pool,
                                    &map)))
    return (struct sprof_record){0};
  const struct sprof_tally ranges[] = {
      {ADDRESS, ADDRESS, 10000, 1, 1},
      {ADDRESS + LABEL_STEP, ADDRESS + LABEL_STEP, 9990, 1, 1},
      {ADDRESS + 2 * LABEL_STEP, ADDRESS + 2 * LABEL_STEP, 100, 1, 1}};
  struct sprof_address_counts *counted = sprof_address_counts_create(ranges, 3);
  sprof_address_counts_add_taken(counted, ADDRESS + 2 * LABEL_STEP, 30);
  sprof_map_count(map, counted, exact, profile);
  sprof_address_counts_destroy(counted);
  sprof_blockmap_destroy(map);
  const struct sprof_instance *root = profile->functions.items[0]->root;
  CHECK(!strcmp(root->symbol->name, "a \"name\\"));
  return *sprof_block_record(root, 2);
}

static void copies_count_their_node(void) {
  CHECK_EQUAL(count_yes((struct sprof_blockmap_copy){YES, 2, SPROF_COPY_BLOCK, 1}, true).count,
              100);
  CHECK_EQUAL(count_yes((struct sprof_blockmap_copy){YES, 2, SPROF_COPY_BLOCK, 4}, true).count,
              400);
  CHECK_EQUAL(count_yes((struct sprof_blockmap_copy){YES, 2, SPROF_COPY_TAKEN, 1}, true).count, 30);
  CHECK_EQUAL(count_yes((struct sprof_blockmap_copy){YES, 2, SPROF_COPY_NOT_TAKEN, 1}, true).count,
              70);
}

static void a_merged_branch_lends_its_shares_as_doubt(void) {
  struct sprof_record yes =
      count_yes((struct sprof_blockmap_copy){TEST, 2, SPROF_COPY_FIRST_IF_TAKEN, 1}, true);
  CHECK(yes.count > 2900 && yes.count < 3100);
  CHECK_EQUAL(yes.doubt, yes.count);
}

static void a_tiny_difference_is_noise_unless_exact(void) {
  struct sprof_blockmap_copy other_arm = {NO, 1, SPROF_COPY_BLOCK, 1};
  CHECK_EQUAL(count_yes(other_arm, true).count, 10);
  CHECK_EQUAL(count_yes(other_arm, false).count, 0);
}

static struct sprof_error *read_only(const uint8_t *data, size_t size) {
  struct sprof_pool *pool = sprof_pool_create();
  struct sprof_blockmap *map = NULL;
  struct sprof_error *error = sprof_blockmap_read(sprof_cursor_over(data, size), pool, &map);
  sprof_blockmap_destroy(map);
  sprof_pool_destroy(pool);
  return error;
}

static void damage_is_an_error(void) {
  SPROF_AUTO struct sprof_buffer section = {0};
  write_map(NULL, 0, &section);
  CHECK_ERROR(read_only(section.items, section.count - 1), "cut off");
  section.items[20]++;
  CHECK_ERROR(read_only(section.items, section.count), "wrong checksum");
  section.items[2]++;
  CHECK_ERROR(read_only(section.items, section.count), "another release");
}

static void an_assembler_may_lack_leb128(void) {
  has_leb128 = false;
  copies_count_their_node();
  has_leb128 = true;
}

int main(void) {
  RUN(copies_count_their_node);
  RUN(a_merged_branch_lends_its_shares_as_doubt);
  RUN(a_tiny_difference_is_noise_unless_exact);
  RUN(damage_is_an_error);
  RUN(an_assembler_may_lack_leb128);
}
