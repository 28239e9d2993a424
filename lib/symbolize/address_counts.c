#include "address_counts.h"

#include "binary/addresses.h"

// Holds from its address up to that of the next step.
struct step {
  uint64_t address, count, first_seen;
  size_t next_used; // the first step from here on with a count, or the number of steps
};

struct taken {
  uint64_t from, count;
};

struct sprof_address_counts {
  SPROF_VECTOR(struct step) steps;
  SPROF_VECTOR(struct sprof_address_call) calls;
  SPROF_VECTOR(struct taken) branches;
  struct sprof_address_notes notes;
};

struct change {
  uint64_t address;
  __int128 count;
};

static void add_steps(struct sprof_address_counts *counted, const struct sprof_tally *ranges,
                      size_t count) {
  SPROF_AUTO SPROF_VECTOR(struct change) changes = {0};
  sprof_reserve(&changes, 2 * count);
  for (const struct sprof_tally *range = ranges; range < ranges + count; range++) {
    sprof_push(&changes, (struct change){range->from, range->count});
    sprof_push(&changes, (struct change){range->to + 1, -(__int128)range->count});
  }
  sprof_sort(&changes, by_address);
  __int128 level = 0;
  for (size_t i = 0; i < changes.count; i++) {
    level += changes.items[i].count;
    if (i + 1 == changes.count || changes.items[i + 1].address != changes.items[i].address)
      sprof_push(&counted->steps,
                 (struct step){.address = changes.items[i].address,
                               .count = level > UINT64_MAX ? UINT64_MAX : (uint64_t)level});
  }
}

static int by_first_seen(const void *left, const void *right) {
  const struct sprof_tally *a = left, *b = right;
  return SPROF_ORDER(a->first_seen, b->first_seen);
}

// Follows `skip`, where each step that has a date leads to a later one, and shortens the way.
static size_t next_undated(size_t *skip, size_t step) {
  while (skip[step] != step)
    step = skip[step] = skip[skip[step]];
  return step;
}

// The earliest range goes first, so each step is dated once.
static void date_steps(struct sprof_address_counts *counted, struct sprof_tally *ranges,
                       size_t count) {
  qsort(ranges, count, sizeof *ranges, by_first_seen);
  SPROF_AUTO size_t *skip = SPROF_NEW(size_t, counted->steps.count);
  for (size_t i = 0; i < counted->steps.count; i++)
    skip[i] = i;
  struct step *steps = counted->steps.items;
  for (const struct sprof_tally *range = ranges; range < ranges + count; range++) {
    size_t i = count_below(&counted->steps, range->from);
    for (; steps[i = next_undated(skip, i)].address <= range->to; skip[i] = i + 1)
      steps[i].first_seen = range->first_seen;
  }
}

struct sprof_address_counts *sprof_address_counts_create(const struct sprof_tally *ranges,
                                                         size_t count) {
  struct sprof_address_counts *counted = SPROF_NEW(struct sprof_address_counts, 1);
  SPROF_AUTO SPROF_VECTOR(struct sprof_tally) valid = {0};
  for (size_t i = 0; i < count; i++)
    if (ranges[i].count && ranges[i].from <= ranges[i].to && ranges[i].to < UINT64_MAX)
      sprof_push(&valid, ranges[i]);
  if (!valid.count)
    return counted;
  add_steps(counted, valid.items, valid.count);
  date_steps(counted, valid.items, valid.count);
  for (size_t i = counted->steps.count, used = i; i--;)
    counted->steps.items[i].next_used = used = counted->steps.items[i].count ? i : used;
  return counted;
}

void sprof_address_counts_destroy(struct sprof_address_counts *counted) {
  if (!counted)
    return;
  free(counted->steps.items);
  free(counted->calls.items);
  free(counted->branches.items);
  free(counted->notes.items);
  free(counted);
}

static int by_site(const void *left, const void *right) {
  const struct sprof_address_call *a = left, *b = right;
  return a->from != b->from ? by_address(a, b) : sprof_symbol_compare(a->callee, b->callee);
}

void sprof_address_counts_set_calls(struct sprof_address_counts *counted,
                                    const struct sprof_address_call *calls, size_t count) {
  counted->calls.count = 0;
  for (size_t i = 0; i < count; i++)
    sprof_push(&counted->calls, calls[i]);
  sprof_sort(&counted->calls, by_site);
}

uint64_t sprof_address_count(const struct sprof_address_counts *counted, uint64_t address) {
  const struct step *step = last_up_to(&counted->steps, address);
  return step ? step->count : 0;
}

void sprof_address_counts_add_taken(struct sprof_address_counts *counted, uint64_t address,
                                    uint64_t count) {
  sprof_push(&counted->branches, {address, count});
}

bool sprof_address_counts_taken(const struct sprof_address_counts *counted, uint64_t address,
                                uint64_t *ret) {
  *ret = 0;
  for (size_t i = count_below(&counted->branches, address);
       i < counted->branches.count && counted->branches.items[i].from == address; i++)
    *ret = sprof_add(*ret, counted->branches.items[i].count);
  return counted->branches.count;
}

void sprof_address_counts_set_notes(struct sprof_address_counts *counted,
                                    struct sprof_address_notes notes) {
  counted->notes = notes;
  sprof_sort(&counted->notes, by_address);
}

struct sprof_address_notes sprof_address_counts_notes(const struct sprof_address_counts *counted,
                                                      uint64_t begin, uint64_t end) {
  size_t first = count_below(&counted->notes, begin), last = count_below(&counted->notes, end);
  return first < last ? (struct sprof_address_notes){counted->notes.items + first, last - first, 0}
                      : (struct sprof_address_notes){0};
}

// The first step with a count that ends above `address`, or the number of steps.
static size_t first_used(const struct sprof_address_counts *counted, uint64_t address) {
  const struct step *step = last_up_to(&counted->steps, address);
  return step ? step->next_used : 0;
}

bool sprof_address_counts_touches(const struct sprof_address_counts *counted, uint64_t begin,
                                  uint64_t end, uint64_t *first_seen) {
  const struct step *steps = counted->steps.items;
  bool touched = false;
  for (size_t i = first_used(counted, begin);
       begin < end && i < counted->steps.count && steps[i].address < end;
       i = steps[i + 1].next_used) {
    if (!first_seen)
      return true;
    if (!touched || steps[i].first_seen < *first_seen)
      *first_seen = steps[i].first_seen;
    touched = true;
  }
  return touched;
}

size_t sprof_address_counts_calls(const struct sprof_address_counts *counted, uint64_t begin,
                                  uint64_t end, const struct sprof_address_call **ret) {
  size_t first = count_below(&counted->calls, begin), last = count_below(&counted->calls, end);
  *ret = first < last ? &counted->calls.items[first] : NULL;
  return first < last ? last - first : 0;
}
