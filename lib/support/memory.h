// Allocation, growable arrays and scope-bound cleanup. Running out of memory ends the process, so
// readers must check a size against their input before they allocate for it.
#ifndef SPROF_SUPPORT_MEMORY_H
#define SPROF_SUPPORT_MEMORY_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Zeroed, never NULL.
void *sprof_allocate(size_t count, size_t size) __attribute__((returns_nonnull));
#define SPROF_NEW(type, count) ((type *)sprof_allocate((count), sizeof(type)))

#define SPROF_CLEANUP(function) __attribute__((cleanup(function)))

// The caller frees the text. The like in libiberty sizes its result by a parser of its own, which
// knows neither %zu nor %.*s, and so reads the wrong arguments.
char *sprof_asprintf(const char *format, ...)
    __attribute__((format(printf, 1, 2), returns_nonnull));
char *sprof_vasprintf(const char *format, va_list arguments)
    __attribute__((format(printf, 1, 0), returns_nonnull));

// Frees a pointer, or a vector's items, when it goes out of scope.
#define SPROF_AUTO SPROF_CLEANUP(sprof_free_indirect)
void sprof_free_indirect(void *pointer_to_pointer);

// All zeros is an empty vector. Growth moves the items.
#define SPROF_VECTOR(type)                                                                         \
  struct {                                                                                         \
    type *items;                                                                                   \
    size_t count, capacity;                                                                        \
  }

// Returns `items`, moved if necessary to hold `needed` of them.
void *sprof_grow(void *items, size_t *capacity, size_t needed, size_t size)
    __attribute__((returns_nonnull));

#define sprof_reserve(vector, needed)                                                              \
  ((needed) > (vector)->capacity                                                                   \
       ? (void)((vector)->items = (__typeof__((vector)->items))sprof_grow(                         \
                    (void *)(vector)->items, &(vector)->capacity, (needed),                        \
                    sizeof(__typeof__(*(vector)->items))))                                         \
       : (void)0)

// The value is evaluated first, so it may read the vector.
#define sprof_push(vector, ...)                                                                    \
  do {                                                                                             \
    __typeof__(*(vector)->items) pushed_ = __VA_ARGS__;                                            \
    sprof_reserve((vector), (vector)->count + 1);                                                  \
    (vector)->items[(vector)->count++] = pushed_;                                                  \
  } while (0)

// `item` points to each item in turn. The vector must not grow meanwhile.
#define sprof_foreach(item, vector)                                                                \
  for (__typeof__(&*(vector)->items) item = (vector)->items;                                       \
       item && item < (vector)->items + (vector)->count; item++)

// As qsort, but quick if the items are in order already, as most are.
void sprof_sort_items(void *items, size_t count, size_t size,
                      int (*compare)(const void *, const void *));

#define sprof_sort(vector, compare)                                                                \
  sprof_sort_items((void *)(vector)->items, (vector)->count, sizeof(__typeof__(*(vector)->items)), \
                   (compare))

// Into rising order, in linear time.
void sprof_sort_counts(uint64_t *counts, size_t size);

// Whether each item is greater than the one before.
bool sprof_is_ascending(const void *items, size_t count, size_t size,
                        int (*compare)(const void *, const void *));

// Sorts, keeps one of each run of equal items, and returns how many are left.
size_t sprof_unique(void *items, size_t count, size_t size,
                    int (*compare)(const void *, const void *));

#define sprof_sort_unique(vector, compare)                                                         \
  ((vector)->count = sprof_unique((void *)(vector)->items, (vector)->count,                        \
                                  sizeof(__typeof__(*(vector)->items)), (compare)))

// -1, 0 or 1, for comparison functions.
#define SPROF_ORDER(a, b) (((a) > (b)) - ((a) < (b)))

#endif
