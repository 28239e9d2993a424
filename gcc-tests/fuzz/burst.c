// Runs ahead of a thread whose code is the input. Its tail serves as the XSAVE area too; a short
// one leaves the vector registers unknown.
#include <stdlib.h>

#include "collect/emulate/burst.h"
#include "support/bytes.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#ifdef __x86_64__

#include "../unit/impostor.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (!emulator && emulation_start())
    abort();
  struct impostor impostor = impostor_of(data, size);
  impostor.state.xsave = data + size / 4;
  impostor.state.xsave_size = size - size / 4;
  impostor.code_version = size % 3 ? 0 : sprof_hash(data, size, 0);
  assumes_calls = size % 2;
  struct own_state before = own_state();
  impostor_run(&impostor);
  // LeakSanitizer does not look into the emulator's mapping.
  static struct sprof_table *volatile reachable __attribute__((unused));
  reachable = interpreter->blocks.stubs.table;
  if (!is_well_formed() || !is_unharmed(&before))
    abort();
  return 0;
}

#else

int LLVMFuzzerTestOneInput(const uint8_t *data __attribute__((unused)),
                           size_t size __attribute__((unused))) {
  return 0;
}

#endif
