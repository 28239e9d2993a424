#include "cutoffs.h"

#include <libiberty/libiberty.h>

#include "llvm_flags.h"

// In millionths.
static const uint32_t shares[] = {10000,  100000, 200000, 300000, 400000, 500000, 600000, 700000,
                                  800000, 900000, 950000, 990000, 999000, 999900, 999990, 999999};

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

void sprof_cutoffs_write(const struct sprof_profile *profile, number_writer *write_count,
                         number_writer *write_share, struct sprof_buffer *out) {
  SPROF_AUTO struct counts counts = {0};
  uint64_t total = 0, max_head = 0;
  sprof_foreach (function, &profile->functions) {
    gather((*function)->root, &counts);
    if ((*function)->root->head > max_head)
      max_head = (*function)->root->head;
  }
  sprof_sort_counts(counts.items, counts.count);
  sprof_foreach (count, &counts)
    total = sprof_add(total, *count);
  write_count(out, total);
  write_count(out, counts.count ? counts.items[counts.count - 1] : 0);
  write_count(out, max_head);
  write_count(out, counts.count);
  write_count(out, profile->functions.count);
  write_count(out, ARRAY_SIZE(shares));

  // For each share: the least of the largest counts that hold it, and how many they are.
  uint64_t sum = 0, least = 0;
  size_t left = counts.count;
  for (size_t i = 0; i < ARRAY_SIZE(shares); i++) {
    uint64_t wanted = (uint64_t)((unsigned __int128)total * shares[i] / 1000000);
    // Equal counts are taken together.
    while (left && (sum < wanted || (left < counts.count && counts.items[left - 1] == least)))
      sum = sprof_add(sum, least = counts.items[--left]);
    write_share(out, shares[i]);
    write_count(out, least);
    write_count(out, counts.count - left);
  }
}
