#include "binary/addresses.h"

#include "check.h"

static void items_are_found_by_address(void) {
  uint64_t items[] = {3, 5, 5, UINT64_MAX};
  SPROF_VECTOR(uint64_t) all = {items, 4, 0}, none = {0};
  CHECK_EQUAL(count_below(&all, 5), 1);
  CHECK(!last_up_to(&all, 2) && !last_up_to(&none, 2));
  CHECK(last_up_to(&all, 6) == &items[2] && last_up_to(&all, UINT64_MAX) == &items[3]);
  CHECK(item_at(&all, 5) == &items[2] && !item_at(&all, 4));
}

int main(void) {
  RUN(items_are_found_by_address);
}
