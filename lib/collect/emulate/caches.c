#include "caches.h"

#include <sys/param.h>

#include "support/parameter.h"

#define HALF_LIFE 64 // bursts

static SPROF_PARAMETER(outer_cache, "burst.outer-cache", 12, 0, 1000,
                       "Cycles for a line in a cache beyond the first");
static SPROF_PARAMETER(memory, "burst.memory", 100, 0, 1000, "Cycles for a line in no cache");
static SPROF_PARAMETER(unseen, "burst.unseen-page", 25, 0, 1000,
                       "Cycles for a line in a page that no recent burst touched");
static SPROF_PARAMETER(prefetched, "burst.prefetched", 6, 0, 1000,
                       "Cycles for a line that follows two others");
static SPROF_PARAMETER(
    few_pages, "burst.few-pages", 72, 0, MAX_PAGES,
    "How many pages a burst may touch before it is taken to walk through memory");
static SPROF_PARAMETER(per_page, "burst.walk-per-page", 7, 0, 100,
                       "Cycles for a new page, for each that a walk has touched so far");
static SPROF_PARAMETER(per_line, "burst.walk-per-line", 1, 0, 100, "The same for a new line");

// In pages.
enum { FIRST_LEVEL_SIZE = 12, LAST_LEVEL_SIZE = 16384 };
enum { MOST_PER_PAGE = 300, MOST_PER_LINE = 100 };

void sprof_caches_begin_burst(struct caches *caches, uint64_t process) {
  caches->costs =
      (struct cache_costs){outer_cache, memory, unseen, prefetched, few_pages, per_page, per_line};
  caches->process = top_bits(process, 64);
  caches->page_count = 0;
  caches->salt += 0x9e3779b9;
  if (++caches->burst % HALF_LIFE)
    return;
  caches->total /= 2;
  for (size_t i = 0; i < 1 << PAGE_SLOT_BITS; i++) {
    caches->pages[i].touches /= 2;
    caches->pages[i].earlier_touches /= 2;
  }
}

static const struct touched_page *touch_page(struct caches *caches, uint64_t line) {
  uint64_t place =
      top_bits(line / (SPROF_PAGE_SIZE / LINE_SIZE) + caches->process, PAGE_SLOT_BITS + 16);
  struct touched_page *page = &caches->pages[place >> 16];
  bool is_same = page->tag == (uint16_t)place;
  if (!is_same || page->burst != (uint16_t)caches->burst) {
    *page = (struct touched_page){place, caches->burst, 0,
                                  is_same ? page->earlier_touches + page->touches : 0};
    caches->page_count++;
  }
  page->touches++;
  caches->total++;
  return page;
}

unsigned sprof_caches_miss(struct caches *caches, uint64_t line) {
  const struct cache_costs *costs = &caches->costs;
  *slot_of_line(caches, line) = mark_of(caches, line);
  const struct touched_page *page = touch_page(caches, line);
  if ((was_touched(caches, line - 1) && was_touched(caches, line - 2)) ||
      (was_touched(caches, line + 1) && was_touched(caches, line + 2)))
    return costs->prefetched;

  unsigned walked = caches->page_count - MIN(caches->page_count, costs->few_pages);
  unsigned walking = MIN(walked * costs->per_line, MOST_PER_LINE) +
                     (page->touches == 1 ? MIN(walked * costs->per_page, MOST_PER_PAGE) : 0);
  if (!page->earlier_touches)
    return costs->unseen + walking;
  unsigned in_use = caches->total / page->earlier_touches;
  return walking / 8 + (in_use < FIRST_LEVEL_SIZE  ? 0
                        : in_use < LAST_LEVEL_SIZE ? costs->outer_cache
                                                   : costs->memory);
}
