#include "pages.h"

#include <string.h>
#include <sys/param.h>

void sprof_pages_begin_burst(struct pages *pages, struct page_reader reader) {
  for (size_t i = 0; i < pages->count; i++)
    pages->tlb[pages->numbers[i] % TLB_SIZE] = (struct tlb_entry){0};
  pages->reader = reader;
  pages->count = pages->copy_count = pages->unknown_count = 0;
  pages->read_count = pages->fault_count = 0;
  pages->wrote_constant = false;
  pages->constant_version = reader.version << 1 | 1;
  pages->variable_version += 2;
  pages->burst++;
}

// The slot that holds the page, or else the one that was used longest ago.
static struct constant_page *slot_for(struct pages *pages, uint64_t number) {
  struct constant_page *set = pages->constants[(number + pages->reader.version) % CONSTANT_SETS];
  struct constant_page *oldest = set;
  for (struct constant_page *slot = set; slot < set + CONSTANT_WAYS; slot++) {
    if (slot->number == number && slot->version == pages->constant_version)
      return slot;
    if (slot->last_burst < oldest->last_burst)
      oldest = slot;
  }
  return oldest;
}

static struct page read_page(struct pages *pages, uint64_t number, enum access access) {
  struct constant_page *slot = slot_for(pages, number);
  if (slot->number != number || slot->version != pages->constant_version) {
    uint8_t *copy = pages->copies[pages->copy_count];
    enum page_kind kind =
        pages->reader.read(pages->reader.context, number * SPROF_PAGE_SIZE, access, copy);
    pages->read_count++;
    pages->fault_count += kind == PAGE_UNTOUCHED;
    if (kind != PAGE_CONSTANT || slot->last_burst == pages->burst) {
      pages->copy_count += kind != PAGE_UNREADABLE;
      return (struct page){.data = copy, .kind = kind};
    }
    if (!slot->data)
      slot->data = pages->constant_data[pages->constant_count++];
    memcpy(slot->data, copy, SPROF_PAGE_SIZE);
    slot->number = number;
    slot->version = pages->constant_version;
  }
  slot->last_burst = pages->burst;
  return (struct page){.data = slot->data, .kind = PAGE_CONSTANT};
}

static struct page *find_used(struct pages *pages, uint64_t number) {
  struct page *recent = pages->tlb[number % TLB_SIZE].page;
  if (recent && pages->numbers[recent - pages->used] == number)
    return recent;
  for (size_t i = 0; recent && i < pages->count; i++)
    if (pages->numbers[i] == number)
      return &pages->used[i];
  return NULL;
}

const uint8_t *sprof_pages_peek(struct pages *pages, uint64_t address, size_t size) {
  const struct page *page = find_used(pages, address / SPROF_PAGE_SIZE);
  size_t offset = address % SPROF_PAGE_SIZE;
  if (!page || size > rest_of_page(address) ||
      (page->unknown && memchr(page->unknown + offset, true, size)))
    return NULL;
  return page->data + offset;
}

static struct page *look_up(struct pages *pages, uint64_t number, enum access access) {
  struct page *used = find_used(pages, number);
  if (used)
    return used;
  if (pages->count == MAX_PAGES)
    return NULL;
  struct page *page = &pages->used[pages->count];
  *page = read_page(pages, number, access);
  if (page->kind == PAGE_UNREADABLE)
    return NULL;
  pages->numbers[pages->count++] = number;
  return page;
}

static void fill_tlb(struct pages *pages, uint64_t number, struct page *page) {
  bool is_writable = !page->unknown && !page->has_run && page->kind != PAGE_CONSTANT;
  pages->tlb[number % TLB_SIZE] = (struct tlb_entry){
      page->unknown ? 0 : number + 1, is_writable ? number + 1 : 0, page->data, page};
}

struct page *sprof_pages_find(struct pages *pages, uint64_t address, enum access access) {
  uint64_t number = address / SPROF_PAGE_SIZE;
  struct page *page = look_up(pages, number, access);
  if (!page)
    return NULL;
  bool is_allowed = access == ACCESS_WRITE ? page->kind != PAGE_CONSTANT
                                           : access == ACCESS_READ || !page->unknown;
  pages->wrote_constant |= access == ACCESS_WRITE && !is_allowed;
  if (access == ACCESS_WRITE && page->has_run)
    pages->variable_version += 2;
  if (access != ACCESS_READ)
    page->has_run = access == ACCESS_EXECUTE;
  fill_tlb(pages, number, page);
  return is_allowed ? page : NULL;
}

static void write_bytes(struct pages *pages, uint64_t address, uint8_t *data, const uint8_t *bytes,
                        size_t size) {
  uint64_t old, new;
  size_t i = 0;
  for (; i + sizeof old <= size; i += sizeof old) {
    memcpy(&old, data + i, sizeof old);
    memcpy(&new, bytes + i, sizeof new);
    memcpy(data + i, &new, sizeof new);
    pages->digest += digest_of(address + i, new - old);
  }
  for (size_t word = i; i < size; i++) {
    pages->digest += digest_of(address + word, (uint64_t)(bytes[i] - data[i]) << 8 * (i - word));
    data[i] = bytes[i];
  }
}

// Lowers *known to the first unknown byte that is read.
static bool transfer(struct pages *pages, uint64_t address, uint8_t *bytes, size_t size,
                     enum access access, size_t *known) {
  bool whole = true;
  for (size_t done = 0, part; done < size; done += part, address += part) {
    size_t offset = address % SPROF_PAGE_SIZE;
    part = MIN(size - done, rest_of_page(address));
    const struct page *page = sprof_pages_find(pages, address, access);
    if (!page) {
      whole = false;
    } else if (access == ACCESS_WRITE) {
      write_bytes(pages, address, page->data + offset, bytes + done, part);
      if (page->unknown)
        memset(page->unknown + offset, false, part);
    } else {
      memcpy(bytes + done, page->data + offset, part);
      const uint8_t *first = page->unknown ? memchr(page->unknown + offset, true, part) : NULL;
      if (first)
        *known = MIN(*known, done + (size_t)(first - page->unknown) - offset);
    }
  }
  return whole;
}

bool sprof_pages_copy(struct pages *pages, uint64_t address, void *buffer, size_t size,
                      enum access access) {
  size_t known = size;
  return transfer(pages, address, buffer, size, access, &known) && known == size;
}

bool sprof_pages_read_partly_known(struct pages *pages, uint64_t address, void *buffer, size_t size,
                                   uint8_t *known) {
  size_t prefix = *known;
  bool whole = transfer(pages, address, buffer, size, ACCESS_READ, &prefix);
  *known = (uint8_t)prefix;
  return whole;
}

bool sprof_pages_mark_unknown(struct pages *pages, uint64_t address, size_t size) {
  for (size_t part; size; size -= part, address += part) {
    part = MIN(size, rest_of_page(address));
    struct page *page = sprof_pages_find(pages, address, ACCESS_WRITE);
    if (!page)
      continue;
    if (!page->unknown && pages->unknown_count == MAX_UNKNOWN_PAGES)
      return false;
    if (!page->unknown)
      page->unknown = memset(pages->unknown[pages->unknown_count++], false, SPROF_PAGE_SIZE);
    memset(page->unknown + address % SPROF_PAGE_SIZE, true, part);
    fill_tlb(pages, address / SPROF_PAGE_SIZE, page);
  }
  return true;
}
