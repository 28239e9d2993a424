// Lines of /proc/PID/maps, in which a program chooses the paths.
#include <libiberty/libiberty.h>
#include <stdlib.h>
#include <string.h>

#include "collect/emulate/region.h"
#include "collect/live/maps.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  SPROF_AUTO char *line = xmemdup(data, size, size + 1);
  struct sprof_vma vma;
  sprof_vma_parse(line, &vma);
  if (strlen(vma.path) > size)
    abort();
  // The engine has a reader of its own, which must agree on where code lies.
  struct region region = sprof_region_parse(line);
  if (region.kind == REGION_CODE && (region.start != vma.start || region.end != vma.end))
    abort();
  return 0;
}
