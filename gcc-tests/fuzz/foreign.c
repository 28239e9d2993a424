// GCC's and LLVM's profiles. What is accepted must also survive each writer, and be read again.
#include <stdlib.h>

#include "export/export.h"
#include "format/afdo/afdo.h"
#include "format/llvm/llvm.h"

static bool succeeds(struct sprof_error *error) {
  bool done = !error;
  sprof_error_destroy(error);
  return done;
}

static void write_and_read(struct sprof_profile *profile, enum sprof_format format) {
  SPROF_AUTO struct sprof_buffer file = {0};
  SPROF_AUTO_PROFILE struct sprof_profile *again = NULL;
  if (succeeds(sprof_profile_format(profile, format, &file)) &&
      !succeeds(sprof_profile_parse(file.items, file.count, &again)))
    abort();
}

static void try_file(const uint8_t *data, size_t size) {
  SPROF_AUTO_PROFILE struct sprof_profile *profile = NULL;
  if ((sprof_is_afdo(data, size) || sprof_is_llvm_text(data, size) ||
       sprof_is_llvm_binary(data, size)) &&
      succeeds(sprof_profile_parse(data, size, &profile)))
    for (enum sprof_format format = SPROF_FORMAT_AFDO2; format < SPROF_FORMATS; format++)
      write_and_read(profile, format);
}

// A fuzzer does not guess magic numbers that are encoded.
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  try_file(data, size);
  SPROF_AUTO struct sprof_buffer file = {0};
  sprof_write_uleb(&file, LLVM_MAGIC | (size % 2 ? LLVM_RAW : LLVM_EXTENSIBLE));
  sprof_write_uleb(&file, LLVM_VERSION);
  sprof_write_bytes(&file, data, size);
  try_file(file.items, file.count);
  return 0;
}
