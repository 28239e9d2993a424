#include "summary.h"

#include <stdlib.h>

#include "support/table.h"

// The instances of one function, as a list that runs through one array.
struct link {
  const struct sprof_instance *instance;
  size_t previous; // 1 more than the index; 0 at the end
};

struct summing {
  size_t *last_links; // by the symbol's number; like `previous`
  SPROF_VECTOR(struct link) links;
  SPROF_VECTOR(uint64_t) counts; // none is 0
};

static void list_instances(struct summing *work, const struct sprof_instance *instance) {
  if (instance->records.count) {
    size_t *last = &work->last_links[instance->symbol->number];
    sprof_push(&work->links, (struct link){instance, *last});
    *last = work->links.count;
  }
  sprof_foreach (child, &instance->children)
    list_instances(work, *child);
}

static void take_counts(struct summing *work, const struct sprof_instance *instance) {
  sprof_foreach (record, &instance->records)
    if (record->count)
      sprof_push(&work->counts, record->count);
}

// Adds up the instances on the list that ends at `last`.
static void take_function(struct summing *work, size_t last) {
  const struct link *links = work->links.items;
  if (!links[last - 1].previous) {
    take_counts(work, links[last - 1].instance);
    return;
  }
  struct sprof_table *sums = sprof_table_create(sizeof(uint64_t));
  for (size_t next = last; next; next = links[next - 1].previous)
    sprof_foreach (record, &links[next - 1].instance->records)
      if (record->count) {
        uint64_t *sum = sprof_table_get(sums, &record->key, sizeof record->key, NULL);
        *sum = sprof_add(*sum, record->count);
      }
  for (size_t i = 0; i < sprof_table_count(sums); i++)
    sprof_push(&work->counts, *(uint64_t *)sprof_table_value(sums, i));
  sprof_table_destroy(sums);
}

static void describe(uint64_t *counts, size_t size, struct sprof_summary *summary) {
  unsigned __int128 total = 0;
  for (size_t i = 0; i < size; i++) {
    total += counts[i];
    if (counts[i] > summary->max_count)
      summary->max_count = counts[i];
  }
  summary->total = total > UINT64_MAX ? UINT64_MAX : (uint64_t)total;

  sprof_sort_counts(counts, size);
  unsigned __int128 covered = 0;
  uint64_t least = UINT64_MAX;
  for (unsigned share = 0; share <= SPROF_PERMILLE; share++) {
    while (size && (!covered || covered * SPROF_PERMILLE < total * share)) {
      least = counts[--size];
      covered += least;
    }
    summary->threshold[share] = least;
  }
}

void sprof_summarize(const struct sprof_profile *profile, struct sprof_summary *ret) {
  *ret = (struct sprof_summary){0};
  size_t symbols = sprof_pool_symbol_count(profile->pool);
  struct summing work = {.last_links = SPROF_NEW(size_t, symbols)};
  sprof_foreach (function, &profile->functions) {
    ret->sources |= (*function)->sources;
    if ((*function)->grain > ret->grain)
      ret->grain = (*function)->grain;
    list_instances(&work, (*function)->root);
  }

  for (size_t i = 0; i < symbols; i++)
    if (work.last_links[i])
      take_function(&work, work.last_links[i]);
  describe(work.counts.items, work.counts.count, ret);

  free(work.counts.items);
  free(work.links.items);
  free(work.last_links);
}
