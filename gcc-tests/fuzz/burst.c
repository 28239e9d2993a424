// Runs ahead of a thread whose code is the input. Its tail serves as the XSAVE area too.
#include <stdlib.h>

#include "collect/emulate/burst.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#ifdef __x86_64__

#include "../unit/impostor.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static struct sprof_engine *engine;
  if (!engine && sprof_engine_create(&engine))
    abort();
  struct impostor impostor = impostor_of(data, size);
  impostor.state.xsave = data + size / 4;
  impostor.state.xsave_size = size - size / 4;
  struct own_state before = own_state();
  const struct sprof_burst *burst = impostor_run(engine, &impostor);
  if (!is_well_formed(burst, sprof_engine_nanoseconds(engine)) || !is_unharmed(&before))
    abort();
  return 0;
}

#else

int LLVMFuzzerTestOneInput(const uint8_t *data __attribute__((unused)),
                           size_t size __attribute__((unused))) {
  return 0;
}

#endif
