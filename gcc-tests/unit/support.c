#include <stdlib.h>
#include <unistd.h>

#include "check.h"
#include "support/adjacency.h"
#include "support/bytes.h"
#include "support/file.h"
#include "support/search.h"
#include "support/table.h"

static void numbers_come_back(void) {
  static const int64_t values[] = {0, 1, -1, 127, 128, INT64_MAX, INT64_MIN};
  for (size_t i = 0; i < sizeof values / sizeof *values; i++) {
    SPROF_AUTO struct sprof_buffer out = {0};
    sprof_write_signed(&out, values[i]);
    sprof_write_uleb(&out, (uint64_t)values[i]);
    struct sprof_cursor in = sprof_cursor_over(out.items, out.count);
    CHECK(sprof_read_signed(&in) == values[i]);
    CHECK_EQUAL(sprof_read_uleb(&in), (uint64_t)values[i]);
    CHECK_OK(sprof_cursor_error(&in));
  }
}

static void first_failure_sticks(void) {
  struct sprof_cursor in = sprof_cursor_over("\1\2abc", 5);
  CHECK_EQUAL(sprof_read_fixed(&in, 2), 0x201);
  CHECK(!*sprof_read_string(&in));
  CHECK_EQUAL(sprof_read_fixed(&in, 1), 0);
  CHECK_ERROR(sprof_cursor_error(&in), "cut off at byte 2");
}

static void messages_take_sizes(void) {
  CHECK_ERROR(sprof_error_create("line %zu: %s", (size_t)4, "bad"), "line 4: bad");
}

static void table_keeps_insertion_order(void) {
  struct sprof_table *table = sprof_table_create(sizeof(uint64_t));
  for (uint64_t key = 0; key < 3000; key++)
    *(uint64_t *)sprof_table_get(table, &(uint64_t){key % 1000}, sizeof key, NULL) += key;
  CHECK_EQUAL(sprof_table_count(table), 1000);
  CHECK_EQUAL(*(uint64_t *)sprof_table_value(table, 7), 3021);
  CHECK(!sprof_table_find(table, "absent", 6));
  sprof_table_destroy(table);
}

static void search_finds_every_boundary(void) {
  for (size_t count = 0; count < 40; count++)
    for (size_t boundary = 0; boundary <= count; boundary++)
      CHECK_EQUAL(sprof_search(i, count, CHECK(i < count) && i < boundary), boundary);
  SPROF_VECTOR(const int) numbers = {(const int[]){2, 4, 4, 9}, 4, 4};
  CHECK_EQUAL(sprof_lower_bound(item, &numbers, *item < 4), 1);
  CHECK_EQUAL(sprof_lower_bound(item, &numbers, *item <= 4), 3);
}

static void links_are_grouped_in_order(void) {
  static const uint32_t nodes[] = {2, 0, UINT32_MAX, 2, 3, 0}, expected[] = {1, 5, 0, 3};
  SPROF_AUTO struct sprof_adjacency lists = sprof_adjacency_create(3, link, 6, nodes[link]);
  size_t seen = 0;
  for (uint32_t node = 0; node < 3; node++)
    sprof_foreach_link (link, &lists, node)
      CHECK(seen < 4 && nodes[*link] == node && *link == expected[seen++]);
  CHECK_EQUAL(seen, 4);
  CHECK_EQUAL(sprof_adjacency_degree(&lists, 1), 0);
}

static bool portable_is(const char *path, const char *folder, const char *expected) {
  SPROF_AUTO char *portable = sprof_path_portable(path, folder);
  return !strcmp(portable, expected);
}

static void paths_forget_the_build_folder(void) {
  CHECK(portable_is("./x/../y//util.c", "/a/b", "y/util.c"));
  CHECK(portable_is("../../src/util.c", "/a/b", "src/util.c"));
  CHECK(portable_is("/a/src/util.c", "/a/build", "src/util.c"));
  CHECK(portable_is("/a/bc/util.c", "/a/b", "bc/util.c"));
  CHECK(portable_is("/usr/include/stdio.h", "/a", "usr/include/stdio.h"));
  CHECK_EQUAL(sprof_path_common_tail("a/x/util.c", "x/util.c"), 2);
  CHECK_EQUAL(sprof_path_common_tail("ax/util.c", "x/util.c"), 1);
  CHECK_EQUAL(sprof_path_common_tail("myutil.c", "util.c"), 0);
}

int main(void) {
  RUN(numbers_come_back);
  RUN(first_failure_sticks);
  RUN(messages_take_sizes);
  RUN(table_keeps_insertion_order);
  RUN(search_finds_every_boundary);
  RUN(links_are_grouped_in_order);
  RUN(paths_forget_the_build_folder);
}
