#include "flow/loops.h"

#include "check.h"

// Loop 1 holds loop 2, which has two latches; 6 loops by itself; 7 and 8 are both entered from 6.
static void loops_nest(void) {
  struct sprof_arc arcs[] = {{0, 1}, {1, 2}, {2, 3}, {3, 2}, {3, 4}, {4, 2}, {2, 5}, {5, 1},
                             {1, 6}, {6, 6}, {6, 7}, {6, 8}, {7, 8}, {8, 7}, {8, 9}};
  static const uint32_t depths[] = {0, 1, 2, 2, 2, 1, 1, 1, 1, 0};
  SPROF_AUTO struct sprof_nesting *nesting =
      sprof_find_loops(10, &(struct sprof_arcs){arcs, sizeof arcs / sizeof *arcs, 0});
  for (size_t i = 0; i < 10; i++)
    CHECK(nesting[i].depth == depths[i]);
  CHECK(nesting[4].innermost == 2 && nesting[4].outermost == 1 && nesting[2].outer == 1);
  CHECK(nesting[2].latches == 2 && nesting[1].latches == 1 && nesting[1].latch == 5);
}

int main(void) {
  RUN(loops_nest);
}
