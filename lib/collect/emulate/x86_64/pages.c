#include "pages.h"

#include <string.h>

void sprof_pages_reset(struct pages *pages, struct sprof_memory memory) {
  for (size_t i = 0; i < pages->count; i++)
    pages->tlb[pages->numbers[i] % TLB_SIZE] = (struct tlb_entry){0};
  pages->memory = memory;
  pages->count = pages->fresh_count = 0;
  pages->code_version++;
}

static bool read_page(struct pages *pages, uint64_t number) {
  size_t index = pages->count;
  if (index == MAX_PAGES ||
      !pages->memory.read_page(pages->memory.context, number * SPROF_PAGE_SIZE, pages->data[index]))
    return false;
  pages->numbers[index] = number;
  const uint8_t *data = pages->data[index];
  pages->kinds[index] =
      !*data && !memcmp(data, data + 1, SPROF_PAGE_SIZE - 1) ? PAGE_ZEROS : PAGE_DATA;
  pages->count++;
  return true;
}

static size_t index_of(const struct pages *pages, uint64_t number) {
  const struct tlb_entry *entry = &pages->tlb[number % TLB_SIZE];
  if (entry->readable == number + 1)
    return (size_t)(entry->data - (const uint8_t *)pages->data) / SPROF_PAGE_SIZE;
  size_t index = entry->readable ? 0 : pages->count;
  while (index < pages->count && pages->numbers[index] != number)
    index++;
  return index;
}

uint8_t *sprof_pages_find(struct pages *pages, uint64_t address, enum access access) {
  uint64_t number = address / SPROF_PAGE_SIZE;
  size_t index = index_of(pages, number);
  if (index == pages->count && !read_page(pages, number))
    return NULL;

  enum page_kind *kind = &pages->kinds[index];
  if (access == ACCESS_WRITE) {
    pages->code_version += *kind == PAGE_CODE;
    pages->fresh_count += *kind == PAGE_ZEROS;
    *kind = PAGE_DATA;
  } else if (access == ACCESS_EXECUTE) {
    *kind = PAGE_CODE;
  }
  pages->tlb[number % TLB_SIZE] =
      (struct tlb_entry){number + 1, *kind == PAGE_DATA ? number + 1 : 0, pages->data[index]};
  return pages->data[index] + address % SPROF_PAGE_SIZE;
}

static void write_bytes(struct pages *pages, uint64_t address, uint8_t *data, const uint8_t *bytes,
                        size_t size) {
  for (size_t i = 0; i < size; i += sizeof(uint64_t)) {
    uint64_t old = 0, new = 0;
    size_t part = size - i < sizeof old ? size - i : sizeof old;
    memcpy(&old, data + i, part);
    memcpy(&new, bytes + i, part);
    pages->digest += digest_of(address + i, new - old);
  }
  memcpy(data, bytes, size);
}

bool sprof_pages_copy(struct pages *pages, uint64_t address, void *buffer, size_t size,
                      enum access access) {
  bool whole = true;
  for (uint8_t *bytes = buffer; size;) {
    size_t part = size < rest_of_page(address) ? size : rest_of_page(address);
    uint8_t *data = sprof_pages_find(pages, address, access);
    if (!data)
      whole = false;
    else if (access == ACCESS_WRITE)
      write_bytes(pages, address, data, bytes, part);
    else
      memcpy(bytes, data, part);
    address += part;
    bytes += part;
    size -= part;
  }
  return whole;
}
