// Where the time went, and what may help where a compiler cannot.
#ifndef SPROF_INSPECT_ADVICE_H
#define SPROF_INSPECT_ADVICE_H

#include <jansson.h>

#include "profile/profile.h"

struct sprof_advice_row {
  const struct sprof_cost *cost;
  double percent;     // of all costs
  char *title;        // printable
  const char *remedy; // NULL if none is known, or the share is too small to be worth it
};

struct sprof_advice {
  struct sprof_advice_row *items; // the largest first
  size_t count, capacity;
};

// The profile must outlive it.
void sprof_advice_init(struct sprof_advice *advice, const struct sprof_profile *profile);
void sprof_advice_deinit(struct sprof_advice *advice);

// The first `rows` of them.
json_t *sprof_advice_json(const struct sprof_advice *advice, size_t rows);

#endif
