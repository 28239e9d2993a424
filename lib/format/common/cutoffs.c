#include "cutoffs.h"

#include <stdlib.h>

#include "llvm_flags.h"

static const uint32_t shares[CUTOFF_COUNT] = {10000,  100000, 200000, 300000, 400000, 500000,
                                              600000, 700000, 800000, 900000, 950000, 990000,
                                              999000, 999900, 999990, 999999};

struct counts {
  uint64_t *items;
  size_t count, capacity;
};

static void gather(const struct sprof_instance *instance, struct counts *counts) {
  sprof_foreach (record, &instance->records)
    sprof_push(counts, record->count);
  sprof_foreach (child, &instance->children)
    if (!((*child)->llvm_attributes & LLVM_DUPLICATED_INTO_BASE))
      gather(*child, counts);
}

struct cutoffs sprof_cutoffs_of(const struct sprof_profile *profile) {
  struct cutoffs cutoffs = {.function_count = profile->functions.count};
  SPROF_AUTO struct counts counts = {0};
  sprof_foreach (function, &profile->functions) {
    gather((*function)->root, &counts);
    if ((*function)->root->head > cutoffs.max_head)
      cutoffs.max_head = (*function)->root->head;
  }
  sprof_sort_counts(counts.items, counts.count);
  cutoffs.record_count = counts.count;
  cutoffs.max_count = counts.count ? counts.items[counts.count - 1] : 0;
  sprof_foreach (count, &counts)
    cutoffs.total = sprof_add(cutoffs.total, *count);

  uint64_t sum = 0, least = 0;
  size_t left = counts.count;
  for (size_t i = 0; i < CUTOFF_COUNT; i++) {
    uint64_t wanted = (uint64_t)((unsigned __int128)cutoffs.total * shares[i] / 1000000);
    // Equal counts are taken together.
    while (left && (sum < wanted || (left < counts.count && counts.items[left - 1] == least)))
      sum = sprof_add(sum, least = counts.items[--left]);
    cutoffs.at[i] = (struct cutoff){shares[i], least, counts.count - left};
  }
  return cutoffs;
}

void sprof_cutoffs_write(const struct cutoffs *cutoffs, number_writer *write_count,
                         number_writer *write_share, struct sprof_buffer *out) {
  write_count(out, cutoffs->total);
  write_count(out, cutoffs->max_count);
  write_count(out, cutoffs->max_head);
  write_count(out, cutoffs->record_count);
  write_count(out, cutoffs->function_count);
  write_count(out, CUTOFF_COUNT);
  for (const struct cutoff *cutoff = cutoffs->at; cutoff < cutoffs->at + CUTOFF_COUNT; cutoff++) {
    write_share(out, cutoff->millionths);
    write_count(out, cutoff->min_count);
    write_count(out, cutoff->records);
  }
}
