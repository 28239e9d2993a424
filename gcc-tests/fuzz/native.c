// The native format, whole and by query. Checksums are made right, so that the decoder is reached.

#include "../unit/native_file.h"
#include "round_trip.h"

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
  return mutate_profile(SPROF_FORMAT_NATIVE, data, size, room, seed);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (!sprof_is_native(data, size))
    return 0;
  SPROF_AUTO struct sprof_buffer file = {0};
  sprof_write_bytes(&file, data, size);
  if (size > TABLE_AT + CHECKSUM) {
    file.count -= (size + CHUNK + CHECKSUM - 1) / (CHUNK + CHECKSUM) * CHECKSUM;
    seal(&file);
  }
  struct sprof_store *store = NULL;
  sprof_error_destroy(open_store(&file, &store));
  if (store)
    query_all(store);
  sprof_store_destroy(store);
  check_round_trips(file.items, file.count);
  return 0;
}
