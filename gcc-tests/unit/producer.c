#include "symbolize/dwarf/producer.h"

#include "check.h"

static bool unpacks_to(const char *producer, uint32_t packed, uint32_t base, uint32_t factor) {
  struct sprof_discriminator found = sprof_discriminator_decode(
      sprof_producer_parse(producer, SPROF_PREFIX_CODED).discriminators, packed);
  return equal(found.base, base) && equal(found.factor, factor);
}

static void discriminators_follow_the_producer(void) {
  CHECK(unpacks_to("GNU C++17 16.2.0 -O2", 66561, 1, 4));
  CHECK(unpacks_to("GNU Fortran2008 14.1.0", 66561, 66561, 1));
  CHECK(unpacks_to("Debian clang version 19.1.7", 2050, 1, 8));
  CHECK(unpacks_to("clang version 14", 1 << 7 | 1 << 6 | 8 << 1, 40, 1));
  CHECK(unpacks_to("clang version 14", 4 << 2 | 1, 0, 4));
  CHECK_EQUAL(sprof_discriminator_decode(SPROF_FLOW_SENSITIVE, 0x4103).base, 3);
}

int main(void) {
  RUN(discriminators_follow_the_producer);
}
