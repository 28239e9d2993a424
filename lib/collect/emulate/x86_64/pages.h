// A private copy of a thread's memory, read a page at a time on first use.
#ifndef SPROF_COLLECT_EMULATE_X86_64_PAGES_H
#define SPROF_COLLECT_EMULATE_X86_64_PAGES_H

#include "collect/emulate/burst.h"

#define MAX_PAGES 256
#define TLB_SIZE 256

struct pages {
  struct sprof_memory memory;
  // Changes whenever code that was looked up before may no longer be there.
  uint64_t code_version;
  // A sum over all stores, which returns to an earlier value if the memory does.
  uint64_t digest;
  size_t count;
  size_t fresh_count; // pages of zeros that were written, which the kernel likely has yet to supply
  struct tlb_entry {
    // Page numbers plus one, so that 0 is none. Only PAGE_DATA is writable here.
    uint64_t readable, writable;
    uint8_t *data;
  } tlb[TLB_SIZE];
  uint64_t numbers[MAX_PAGES];
  enum __attribute__((packed)) page_kind { PAGE_DATA, PAGE_CODE, PAGE_ZEROS } kinds[MAX_PAGES];
  _Alignas(SPROF_PAGE_SIZE) uint8_t data[MAX_PAGES][SPROF_PAGE_SIZE];
};

// Forgets all pages.
void sprof_pages_reset(struct pages *pages, struct sprof_memory memory);

enum access { ACCESS_READ, ACCESS_WRITE, ACCESS_EXECUTE };

// The copy of the byte at `address` and the rest of its page; NULL if there is none to be had.
uint8_t *sprof_pages_find(struct pages *pages, uint64_t address, enum access access);

// Copies to or from `buffer`. False if any part was left out.
bool sprof_pages_copy(struct pages *pages, uint64_t address, void *buffer, size_t size,
                      enum access access);

static inline size_t rest_of_page(uint64_t address) {
  return SPROF_PAGE_SIZE - address % SPROF_PAGE_SIZE;
}

// The quick way to `size` bytes; NULL means that sprof_pages_copy must be asked.
static inline uint8_t *pages_at_hand(struct pages *pages, uint64_t address, size_t size,
                                     enum access access) {
  uint64_t number = address / SPROF_PAGE_SIZE;
  const struct tlb_entry *entry = &pages->tlb[number % TLB_SIZE];
  uint64_t tag = access == ACCESS_WRITE ? entry->writable : entry->readable;
  if (__builtin_expect(tag != number + 1 || size > rest_of_page(address), 0))
    return NULL;
  return entry->data + address % SPROF_PAGE_SIZE;
}

// What a word at `address` adds to the digest.
static inline uint64_t digest_of(uint64_t address, uint64_t word) {
  return word * (2 * address + 1);
}

#endif
