// Guesses how long a line takes to arrive that a burst touches for the first time.
//
// A page that got one part in n of the first touches of recent bursts is taken to be one of n pages
// in use, which tells what cache holds it. And a burst that goes from page to page, far beyond the
// few that any code needs, is walking through more memory than the caches and the TLB hold.
#ifndef SPROF_COLLECT_EMULATE_CACHES_H
#define SPROF_COLLECT_EMULATE_CACHES_H

#include "pages.h"
#include "predictor.h"

#define LINE_SIZE 64
#define LINE_SLOTS 4096
#define PAGE_SLOT_BITS 14

// Starts as all zeros.
struct caches {
  // The parameters of the same names, as integers.
  struct cache_costs {
    unsigned outer_cache, memory, unseen, prefetched, few_pages, per_page, per_line;
  } costs;
  uint64_t process;
  uint32_t burst;
  uint32_t salt;              // makes the marks of this burst differ from earlier ones
  uint32_t page_count;        // that this burst has touched
  uint32_t total;             // of first touches, which fade as the pages' do
  uint32_t lines[LINE_SLOTS]; // the marks of those that this burst has touched
  struct touched_page {
    uint16_t tag, burst;
    uint16_t touches, earlier_touches; // in that burst, and before it
  } pages[1 << PAGE_SLOT_BITS];
};

void sprof_caches_begin_burst(struct caches *caches, uint64_t process);

// For a line that this burst has not touched.
unsigned sprof_caches_miss(struct caches *caches, uint64_t line);

static inline uint32_t mark_of(const struct caches *caches, uint64_t line) {
  return (uint32_t)line + caches->salt;
}

static inline uint32_t *slot_of_line(struct caches *caches, uint64_t line) {
  return &caches->lines[(line ^ line / LINE_SLOTS) % LINE_SLOTS];
}

static inline bool was_touched(struct caches *caches, uint64_t line) {
  return *slot_of_line(caches, line) == mark_of(caches, line);
}

// Cycles beyond those of a hit in the first cache.
static inline unsigned miss_cycles(struct caches *caches, uint64_t address) {
  uint64_t line = address / LINE_SIZE;
  return __builtin_expect(was_touched(caches, line), 1) ? 0 : sprof_caches_miss(caches, line);
}

#endif
