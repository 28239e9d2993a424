// The contents of a raw recording, in a sound frame.
#include "collect/raw/raw.h"

#include <zstd.h>

#include "collect/raw/layout.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  SPROF_AUTO struct sprof_buffer file = {0};
  sprof_write_bytes(&file, RAW_MAGIC, RAW_MAGIC_SIZE);
  sprof_write_fixed(&file, RAW_VERSION, RAW_VERSION_SIZE);
  sprof_reserve(&file, file.count + ZSTD_compressBound(size));
  file.count += ZSTD_compress(file.items + file.count, ZSTD_compressBound(size), data, size, 1);
  sprof_write_fixed(&file, sprof_hash(file.items, file.count, 0), sizeof(uint64_t));
  SPROF_CLEANUP(sprof_sum_deinit) struct sprof_sum sum = {0}, total = {0};
  sprof_error_destroy(sprof_raw_read(file.items, file.count, &sum));
  sprof_error_destroy(sprof_raw_read(file.items, file.count, &total));
  sprof_error_destroy(sprof_raw_read(data, size, &sum));
  sprof_sum_move(&total, &sum);
  return 0;
}
