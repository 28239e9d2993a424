// The distribution of a profile's counts.
#include <stdlib.h>

#include "hotness.h"
#include "support/table.h"

// The instances of one function, as a list that runs through one array.
struct link {
  const struct sprof_instance *instance;
  size_t previous; // 1 more than the index; 0 at the end
};

struct census {
  size_t *last_links; // by the symbol's number; like `previous`
  SPROF_VECTOR(struct link) links;
  SPROF_VECTOR(uint64_t) counts; // none is 0
};

static void list_instances(struct census *census, const struct sprof_instance *instance) {
  if (instance->records.count) {
    size_t *last = &census->last_links[instance->symbol->number];
    sprof_push(&census->links, (struct link){instance, *last});
    *last = census->links.count;
  }
  sprof_foreach (child, &instance->children)
    list_instances(census, *child);
}

static void take_counts(struct census *census, const struct sprof_instance *instance) {
  sprof_foreach (record, &instance->records)
    if (record->count)
      sprof_push(&census->counts, record->count);
}

// Adds up the instances on the list that ends at `last`.
static void take_function(struct census *census, size_t last) {
  const struct link *links = census->links.items;
  if (!links[last - 1].previous) {
    take_counts(census, links[last - 1].instance);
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
    sprof_push(&census->counts, *(uint64_t *)sprof_table_value(sums, i));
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
  struct census census = {.last_links = SPROF_NEW(size_t, symbols)};
  sprof_foreach (function, &profile->functions) {
    ret->sources |= (*function)->sources;
    if ((*function)->grain > ret->grain)
      ret->grain = (*function)->grain;
    list_instances(&census, (*function)->root);
  }

  for (size_t i = 0; i < symbols; i++)
    if (census.last_links[i])
      take_function(&census, census.last_links[i]);
  describe(census.counts.items, census.counts.count, ret);

  free(census.counts.items);
  free(census.links.items);
  free(census.last_links);
}
