// A private copy of a thread's memory, read a page at a time on first use. Constant pages, which
// hold the code and read-only data of programs and libraries, are kept from burst to burst.
#ifndef SPROF_COLLECT_EMULATE_PAGES_H
#define SPROF_COLLECT_EMULATE_PAGES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SPROF_PAGE_SIZE 4096
#define MAX_PAGES 256 // that a burst uses
#define MAX_UNKNOWN_PAGES 32
#define TLB_SIZE 256
#define CONSTANT_SETS 512
#define CONSTANT_WAYS 4

enum access { ACCESS_READ, ACCESS_WRITE, ACCESS_EXECUTE };

enum __attribute__((packed)) page_kind {
  PAGE_UNREADABLE,
  PAGE_VARIABLE,
  PAGE_CONSTANT,
  PAGE_UNTOUCHED, // zeros, which the kernel has yet to supply
};

struct page_reader {
  // Copies the page at `address`, a multiple of SPROF_PAGE_SIZE, which is wanted for `access`.
  enum page_kind (*read)(void *context, uint64_t address, enum access access, uint8_t *data);
  void *context;
  uint64_t version; // readers of the same version have the same constant pages
};

struct page {
  uint8_t *data;
  uint8_t *unknown; // NULL, or for each byte whether an unknown value was stored in it
  enum page_kind kind;
  bool has_run; // as code, since it was last written
};

struct pages {
  struct page_reader reader;
  // What was found in a constant page holds as long as the first stays the same, and what was found
  // in another page as long as the second does. One is odd and the other even.
  uint64_t constant_version, variable_version;
  // A sum over all stores, which returns to an earlier value if the memory does.
  uint64_t digest;
  uint64_t burst;
  size_t count, copy_count, unknown_count;
  size_t read_count;   // of pages that had to be read in this burst
  size_t fault_count;  // of untouched pages that it used
  bool wrote_constant; // it tried to, so that page has been mapped again or made writable
  struct tlb_entry {
    uint64_t readable, writable; // page numbers plus one, so that 0 is none
    uint8_t *data;
    struct page *page;
  } tlb[TLB_SIZE];
  uint64_t numbers[MAX_PAGES];
  struct page used[MAX_PAGES];
  struct constant_page {
    uint64_t number, version, last_burst;
    uint8_t *data;
  } constants[CONSTANT_SETS][CONSTANT_WAYS];
  size_t constant_count;
  _Alignas(SPROF_PAGE_SIZE) uint8_t unknown[MAX_UNKNOWN_PAGES][SPROF_PAGE_SIZE];
  uint8_t copies[MAX_PAGES][SPROF_PAGE_SIZE];
  uint8_t constant_data[CONSTANT_SETS * CONSTANT_WAYS][SPROF_PAGE_SIZE];
};

// Forgets all pages but the constant ones. `pages` starts as all zeros.
void sprof_pages_begin_burst(struct pages *pages, struct page_reader reader);

// The page that holds `address`; NULL if it cannot be had for this access.
struct page *sprof_pages_find(struct pages *pages, uint64_t address, enum access access);

// Known bytes within one page that the burst has already used, or NULL. Changes nothing.
const uint8_t *sprof_pages_peek(struct pages *pages, uint64_t address, size_t size);

// Copies to or from `buffer`. False if any part was left out, or was read and is unknown.
bool sprof_pages_copy(struct pages *pages, uint64_t address, void *buffer, size_t size,
                      enum access access);

// Reads like sprof_pages_copy, but accepts unknown bytes, and lowers *known to the first of them.
bool sprof_pages_read_partly_known(struct pages *pages, uint64_t address, void *buffer, size_t size,
                                   uint8_t *known);

// Makes bytes unknown. False if too many pages have such bytes.
bool sprof_pages_mark_unknown(struct pages *pages, uint64_t address, size_t size);

static inline size_t rest_of_page(uint64_t address) {
  return SPROF_PAGE_SIZE - address % SPROF_PAGE_SIZE;
}

// The quick way to `size` bytes; NULL means that sprof_pages_copy must be asked.
static inline uint8_t *pages_at_hand(struct pages *pages, uint64_t address, size_t size,
                                     enum access access) {
  // Bytes that go on in the next page have another number than their entry can hold.
  const struct tlb_entry *entry = &pages->tlb[address / SPROF_PAGE_SIZE % TLB_SIZE];
  uint64_t tag = access == ACCESS_WRITE ? entry->writable : entry->readable;
  if (__builtin_expect(tag != (address + size - 1) / SPROF_PAGE_SIZE + 1, 0))
    return NULL;
  uint8_t *data = entry->data + address % SPROF_PAGE_SIZE;
  if (!data)
    __builtin_unreachable();
  return data;
}

// What a word at `address` adds to the digest.
static inline uint64_t digest_of(uint64_t address, uint64_t word) {
  return word * (2 * address + 1);
}

#endif
