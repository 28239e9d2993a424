// A few terms go into one part. Parts are merged as a binary counter carries, so that each record
// moves only a logarithmic number of times.
#include <stdlib.h>

#include "profile.h"

enum { TERMS_PER_PART = 64 };

static void carry(struct sprof_series *series, struct sprof_instance *sum) {
  struct sprof_instance *part = series->parts.items[--series->parts.count];
  sprof_instance_add(series->parts.count ? series->parts.items[series->parts.count - 1] : sum, part,
                     SPROF_ONE, NULL);
  sprof_instance_destroy(part);
}

void sprof_series_add(struct sprof_series *series, struct sprof_instance *sum,
                      const struct sprof_instance *term, struct sprof_pool *pool) {
  if (series->terms && series->terms % TERMS_PER_PART == 0) {
    for (size_t full = series->terms / TERMS_PER_PART; full % 2 == 0; full /= 2)
      carry(series, sum);
    sprof_push(&series->parts, sprof_instance_create(sum->symbol));
  }
  series->terms++;
  sprof_instance_add(series->parts.count ? series->parts.items[series->parts.count - 1] : sum, term,
                     SPROF_ONE, pool);
}

void sprof_series_end(struct sprof_series *series, struct sprof_instance *sum) {
  while (series->parts.count)
    carry(series, sum);
  free((void *)series->parts.items);
  *series = (struct sprof_series){0};
}
