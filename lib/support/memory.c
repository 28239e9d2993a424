#include "sprof/memory.h"

#include <libiberty/libiberty.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *sprof_allocate(size_t count, size_t size) {
  return xcalloc(count, size);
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

// Takes the place of libiberty's, also for xasprintf. That one sizes its result by a parser of its
// own, which knows neither %zu nor %.*s, and so reads the wrong arguments or past their end.
char *xvasprintf(const char *format, va_list arguments) {
  char *text;
  if (vasprintf(&text, format, arguments) < 0)
    xmalloc_failed(0);
  return text;
}
