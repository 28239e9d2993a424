// Where the recorded time went, in parts as coarse as a library. No compile reads this: it is for
// advice on what a compiler cannot mend.
#ifndef SPROF_PROFILE_COST_H
#define SPROF_PROFILE_COST_H

#include <stddef.h>
#include <stdint.h>

// Profiles store these numbers.
enum sprof_cost_kind {
  SPROF_COST_PROFILED,    // a file whose counts the profile has
  SPROF_COST_UNPROFILED,  // one that had nothing to map its samples by
  SPROF_COST_RUNTIME,     // a library that compilers link into every program, or code in no file
  SPROF_COST_ALLOCATOR,   // malloc and its kin, which are left out of their file's own cost
  SPROF_COST_PAGE_FAULTS, // the kernel's time for the first use of pages; it has no file
  SPROF_COST_KINDS
};

extern const char *const sprof_cost_words[SPROF_COST_KINDS];

struct sprof_cost {
  enum sprof_cost_kind kind;
  const char *file; // a name without folders, from the profile's pool
  uint64_t nanoseconds;
};

struct sprof_costs {
  struct sprof_cost *items;
  size_t count, capacity;
};

// By kind, then file.
int sprof_cost_order(const void *left, const void *right);

// Sorts them, and adds up those that are equal in that order.
void sprof_costs_settle(struct sprof_costs *costs);

#endif
