// What decides an object beside its source and its command line, for the sake of build caches.
#ifndef SPROF_APPLY_INPUTS_H
#define SPROF_APPLY_INPUTS_H

#include "support/bytes.h"
#include "support/file.h"

static inline uint64_t sprof_hash_file(const char *path, uint64_t seed) {
  SPROF_CLEANUP(sprof_file_deinit) struct sprof_file file;
  struct sprof_error *error = sprof_file_init(&file, path);
  uint64_t hash = error ? seed : sprof_hash(file.data, file.size, seed);
  sprof_error_destroy(error);
  return hash;
}

// `loader` is sprof.so, which changes with every build of the plugin. `profile` is the store's
// checksum, or 0. `remap` may be NULL.
static inline uint64_t sprof_checksum_inputs(const char *loader, uint64_t profile,
                                             const char *remap) {
  uint64_t checksum = sprof_hash_file(loader, profile);
  return remap ? sprof_hash_file(remap, checksum) : checksum;
}

#endif
