#include "advice.h"

#include <libiberty/libiberty.h>
#include <stdlib.h>

#include "printable.h"
#include "support/parameter.h"

static SPROF_PARAMETER(least_percent, "advice.least-percent", 5, 0, 100,
                       "The share of the time from which a remedy is named");

static bool is_in_c_library(const struct sprof_cost *cost) {
  return !strncmp(cost->file, "libc.so", strlen("libc.so"));
}

// docs/profiles.md has what each was measured to gain.
static const char *remedy_for(const struct sprof_cost *cost) {
  switch (cost->kind) {
  case SPROF_COST_PAGE_FAULTS:
    return "put the heap on huge pages: run with GLIBC_TUNABLES=glibc.malloc.hugetlb=1";
  case SPROF_COST_ALLOCATOR:
    return is_in_c_library(cost)
               ? "time the program with another allocator, such as mimalloc; it may win or lose"
               : NULL;
  case SPROF_COST_UNPROFILED:
    return "build it too with the flags that `sprof flags` prints, and record again";
  default:
    return NULL;
  }
}

static char *title_of(const struct sprof_cost *cost) {
  SPROF_AUTO char *file = sprof_printable(cost->file);
  switch (cost->kind) {
  case SPROF_COST_PAGE_FAULTS:
    return xstrdup("page faults (estimated)");
  case SPROF_COST_ALLOCATOR:
    return sprof_asprintf("the allocator in %s", file);
  case SPROF_COST_UNPROFILED:
    return sprof_asprintf("%s (not profiled)", file);
  default:
    return xstrdup(file);
  }
}

static int by_time(const void *left, const void *right) {
  const struct sprof_cost *a = ((const struct sprof_advice_row *)left)->cost,
                          *b = ((const struct sprof_advice_row *)right)->cost;
  return a->nanoseconds != b->nanoseconds ? SPROF_ORDER(b->nanoseconds, a->nanoseconds)
                                          : sprof_cost_order(a, b);
}

void sprof_advice_init(struct sprof_advice *advice, const struct sprof_profile *profile) {
  *advice = (struct sprof_advice){0};
  double total = 0;
  sprof_foreach (cost, &profile->costs)
    total += (double)cost->nanoseconds;
  sprof_foreach (cost, &profile->costs) {
    if (!cost->nanoseconds)
      continue;
    double percent = 100 * (double)cost->nanoseconds / total;
    sprof_push(advice,
               {cost, percent, title_of(cost), percent >= least_percent ? remedy_for(cost) : NULL});
  }
  sprof_sort(advice, by_time);
}

void sprof_advice_deinit(struct sprof_advice *advice) {
  sprof_foreach (row, advice)
    free(row->title);
  free(advice->items);
}

json_t *sprof_advice_json(const struct sprof_advice *advice, size_t rows) {
  json_t *list = json_array();
  for (size_t i = 0; i < rows && i < advice->count; i++) {
    const struct sprof_advice_row *row = &advice->items[i];
    json_array_append_new(
        list, json_pack("{ss so ss sf ss*}", "kind", sprof_cost_words[row->cost->kind], "file",
                        sprof_json_text(sprof_as_utf8, row->cost->file), "title", row->title,
                        "percent", row->percent, "remedy", row->remedy));
  }
  return list;
}
