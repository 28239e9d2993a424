#include "binary/elf_file.h"

#include "check.h"

static void build_ids_allow_for_perfs_twenty_bytes(void) {
  const uint8_t bytes[32] = {1, 2, 3, 4, 5, 6, 7, 8, [25] = 9};
#define ID(size) ((struct sprof_build_id){bytes, (size)})
  CHECK(sprof_build_id_equal(ID(8), ID(20)));
  CHECK(sprof_build_id_equal(ID(32), ID(20)));
  CHECK(!sprof_build_id_equal(ID(4), ID(20)));
  CHECK(!sprof_build_id_equal(ID(8), ID(16)));
  CHECK(!sprof_build_id_equal(ID(0), ID(0)));
}

int main(void) {
  RUN(build_ids_allow_for_perfs_twenty_bytes);
}
