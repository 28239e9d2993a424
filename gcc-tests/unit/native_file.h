// Handles native profiles by docs/profile-format.md, to craft files that the writer never would.
#ifndef SPROF_TESTS_NATIVE_FILE_H
#define SPROF_TESTS_NATIVE_FILE_H

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "format/store.h"

enum { VERSION_AT = 8, SECTION_COUNT_AT = 12, COVERED_AT = 16, TABLE_AT = 32, TABLE_ROW = 24 };
enum { CHUNK = 4096, CHECKSUM = 8 };

static inline uint64_t peek(const struct sprof_buffer *file, size_t offset, size_t size) {
  uint64_t value = 0;
  memcpy(&value, file->items + offset, size);
  return value;
}

static inline void poke(struct sprof_buffer *file, size_t offset, uint64_t value, size_t size) {
  memcpy(file->items + offset, &value, size);
}

// Removes the checksums of a sound file.
static inline void unseal(struct sprof_buffer *file) {
  file->count = peek(file, COVERED_AT, 8);
}

// Appends the right checksums to at least a header.
static inline void seal(struct sprof_buffer *file) {
  size_t covered = file->count;
  poke(file, COVERED_AT, covered, 8);
  for (size_t at = 0; at < covered; at += CHUNK) {
    size_t size = covered - at < CHUNK ? covered - at : CHUNK;
    sprof_write_fixed(file, sprof_hash(file->items + at, size, at / CHUNK), CHECKSUM);
  }
}

static inline struct sprof_error *open_store(const struct sprof_buffer *file,
                                             struct sprof_store **ret) {
  int fd = memfd_create("profile", 0);
  if (write(fd, file->items, file->count) != (ssize_t)file->count)
    abort();
  char path[32];
  snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
  struct sprof_error *error = sprof_store_open(path, ret);
  close(fd);
  return error;
}

// Asks every kind of question about every body.
static inline void query_all(struct sprof_store *store) {
  SPROF_AUTO struct sprof_bodies found = {0};
  for (uint32_t body = 0; body < sprof_store_body_count(store); body++) {
    found.count = 0;
    sprof_store_find_name(store, sprof_store_name(store, body), &found);
    sprof_store_rank(store, sprof_store_name(store, body));
    sprof_store_unseen_calls(store, sprof_store_name(store, body));
    sprof_store_facts(store, body);
    sprof_store_identity(store, body);
    sprof_instance_destroy(sprof_store_sum(store, body, SPROF_ALL_INSTANCES));
    const struct sprof_symbol *symbol = sprof_store_symbol(store, body);
    if (!symbol)
      return;
    sprof_store_find_file(store, symbol->path, &found);
    sprof_store_find_graph(store, symbol->graph_hash, &found);
    sprof_store_find_id(store, symbol->id, &found);
    SPROF_AUTO struct sprof_units units = {0};
    sprof_store_find_units(store, symbol->path, &units);
  }
}

#endif
