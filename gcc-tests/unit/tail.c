#include "flow/tail.h"

#include "check.h"

static size_t length(const struct sprof_tail_block *blocks, size_t count, double runs) {
  double saved;
  return sprof_tail_length(&(struct sprof_tail){blocks, count, runs, 0}, &saved);
}

static void dispatch_is_copied_whole_where_it_is_hot(void) {
  const struct sprof_tail_block blocks[] = {{14, 1, 0, SPROF_TAIL_DIRECT},
                                            {12, 0, 0, SPROF_TAIL_DISPATCH}};
  CHECK(length(blocks, 2, 0.01) == 2);
  CHECK(length(blocks, 2, 1e-5) == 0);
}

static void a_copy_that_ends_in_a_new_jump_saves_nothing(void) {
  const struct sprof_tail_block falls_through = {8, 1, 0, SPROF_TAIL_DIRECT};
  const struct sprof_tail_block jumps = {8, 1, 1, SPROF_TAIL_DIRECT};
  CHECK(length(&falls_through, 1, 0.1) == 0);
  CHECK(length(&jumps, 1, 0.1) == 1);
}

int main(void) {
  RUN(dispatch_is_copied_whole_where_it_is_hot);
  RUN(a_copy_that_ends_in_a_new_jump_saves_nothing);
}
