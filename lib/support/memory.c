#include "memory.h"

#include <libiberty/libiberty.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *sprof_allocate(size_t count, size_t size) {
  return xcalloc(count, size);
}

char *sprof_vasprintf(const char *format, va_list arguments) {
  char *text;
  if (vasprintf(&text, format, arguments) < 0)
    xmalloc_failed(0);
  return text;
}

char *sprof_asprintf(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text = sprof_vasprintf(format, arguments);
  va_end(arguments);
  return text;
}

void sprof_free_indirect(void *pointer_to_pointer) {
  void *pointer;
  memcpy(&pointer, pointer_to_pointer, sizeof pointer);
  free(pointer);
}

void *sprof_grow(void *items, size_t *capacity, size_t needed, size_t size) {
  *capacity = needed > 2 * *capacity ? needed : 2 * *capacity;
  size_t bytes;
  if (__builtin_mul_overflow(*capacity, size, &bytes))
    xmalloc_failed(SIZE_MAX);
  return xrealloc(items, bytes);
}

void sprof_sort_items(void *items, size_t count, size_t size,
                      int (*compare)(const void *, const void *)) {
  const char *first = items;
  for (size_t i = 1; i < count; i++)
    if (compare(first + (i - 1) * size, first + i * size) > 0) {
      qsort(items, count, size, compare);
      return;
    }
}

void sprof_sort_counts(uint64_t *counts, size_t size) {
  uint64_t bits = 0;
  for (size_t i = 0; i < size; i++)
    bits |= counts[i];
  SPROF_AUTO uint64_t *spare = SPROF_NEW(uint64_t, size);
  for (unsigned shift = 0; shift < 64 && bits >> shift; shift += 8) {
    size_t starts[UINT8_MAX + 2] = {0};
    for (size_t i = 0; i < size; i++)
      starts[(uint8_t)(counts[i] >> shift) + 1]++;
    for (size_t digit = 1; digit <= UINT8_MAX; digit++)
      starts[digit] += starts[digit - 1];
    for (size_t i = 0; i < size; i++)
      spare[starts[(uint8_t)(counts[i] >> shift)]++] = counts[i];
    memcpy(counts, spare, size * sizeof *counts);
  }
}

bool sprof_is_ascending(const void *items, size_t count, size_t size,
                        int (*compare)(const void *, const void *)) {
  const char *first = items;
  for (size_t i = 1; i < count; i++)
    if (compare(first + (i - 1) * size, first + i * size) >= 0)
      return false;
  return true;
}

size_t sprof_unique(void *items, size_t count, size_t size,
                    int (*compare)(const void *, const void *)) {
  if (sprof_is_ascending(items, count, size, compare))
    return count;
  qsort(items, count, size, compare);
  char *first = items;
  size_t kept = 1;
  for (size_t i = 1; i < count; i++)
    if (compare(first + (kept - 1) * size, first + i * size))
      memmove(first + kept++ * size, first + i * size, size);
  return kept;
}
