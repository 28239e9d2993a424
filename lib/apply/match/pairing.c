#include "pairing.h"

#include <stdlib.h>

#include "support/search.h"

void sprof_placed_add(struct sprof_placed *placed, uint64_t count, bool is_placed) {
  placed->samples = sprof_add(placed->samples, is_placed ? count : 0);
  placed->of_samples = sprof_add(placed->of_samples, count);
  placed->records += is_placed;
  placed->of_records++;
}

void sprof_pairing_deinit(struct sprof_pairing *pairing) {
  free(pairing->origins);
  free(pairing->is_placed);
  free(pairing->new_calls);
  free(pairing->new_sites);
  free(pairing->is_open);
  free(pairing->first_alike);
  free(pairing->callees.items);
  free(pairing->old_calls.items);
  free(pairing->shifts.items);
  free(pairing->lines.items);
  free(pairing->calls.items);
}

uint32_t *sprof_first_alike_calls(const struct sprof_shape *shape) {
  uint32_t *firsts = SPROF_NEW(uint32_t, shape->calls.count);
  SPROF_AUTO struct sprof_shape_calls calls = sprof_shape_calls_by_site(shape);
  for (size_t i = 0, first = 0; i < calls.count; i++) {
    first = sprof_site_compare(calls.items[first], calls.items[i]) ? i : first;
    firsts[calls.items[i] - shape->calls.items] =
        (uint32_t)(calls.items[first] - shape->calls.items);
  }
  return firsts;
}

int64_t sprof_pairing_line(const struct sprof_pairing *pairing, int32_t line) {
  size_t end = sprof_lower_bound(shift, &pairing->shifts, shift->line <= line);
  return (int64_t)line + (pairing->shifts.count ? pairing->shifts.items[end ? end - 1 : 0].by : 0);
}
