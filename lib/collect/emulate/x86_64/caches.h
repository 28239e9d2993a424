// Guesses which cache holds a line that a burst touches for the first time. A page that gets one
// part in n of such first touches, over the recent bursts, is taken to be one of n pages in use.
#ifndef SPROF_COLLECT_EMULATE_X86_64_CACHES_H
#define SPROF_COLLECT_EMULATE_X86_64_CACHES_H

#include "collect/emulate/burst.h"
#include "predictor.h"

#define LINE_SIZE 64
#define LINE_SLOTS 4096
#define PAGE_SLOT_BITS 14
#define HALF_LIFE 64 // bursts

struct caches {
  uint32_t burst;
  uint32_t lines[LINE_SLOTS]; // the marks of those that this burst has touched
  uint32_t total;
  uint16_t touches[1 << PAGE_SLOT_BITS];
};

static inline void caches_begin_burst(struct caches *caches) {
  if (++caches->burst % HALF_LIFE)
    return;
  caches->total /= 2;
  for (size_t i = 0; i < 1 << PAGE_SLOT_BITS; i++)
    caches->touches[i] /= 2;
}

static inline uint32_t mark_of(const struct caches *caches, uint64_t line) {
  return (uint32_t)(line / LINE_SLOTS) ^ caches->burst * 0x9e3779b9;
}

static inline uint32_t *slot_of_line(struct caches *caches, uint64_t line) {
  return &caches->lines[(line + 1021 * (line / LINE_SLOTS)) % LINE_SLOTS];
}

static inline bool was_touched(struct caches *caches, uint64_t line) {
  return *slot_of_line(caches, line) == mark_of(caches, line);
}

// Cycles beyond those of a hit in the first cache.
static inline unsigned miss_cycles(struct caches *caches, uint64_t address) {
  enum { PREFETCHED = 10, MEMORY = 300 };
  static const struct {
    uint32_t pages, cycles;
  } levels[] = {{(48 << 10) / SPROF_PAGE_SIZE, 0},
                {(1 << 20) / SPROF_PAGE_SIZE, 10},
                {(64 << 20) / SPROF_PAGE_SIZE, 25}};

  uint64_t line = address / LINE_SIZE;
  if (was_touched(caches, line))
    return 0;
  *slot_of_line(caches, line) = mark_of(caches, line);
  uint64_t touches = ++caches->touches[top_bits(address / SPROF_PAGE_SIZE, PAGE_SLOT_BITS)];
  caches->total++;
  if ((was_touched(caches, line - 1) && was_touched(caches, line - 2)) ||
      (was_touched(caches, line + 1) && was_touched(caches, line + 2)))
    return PREFETCHED;
  for (size_t i = 0; i < sizeof levels / sizeof *levels; i++)
    if (caches->total < touches * levels[i].pages)
      return levels[i].cycles;
  return MEMORY;
}

#endif
