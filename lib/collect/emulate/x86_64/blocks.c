#include "blocks.h"

#include <string.h>

#include "support/bytes.h"
#include "support/table.h"
#include "translate.h"

#define MAX_STUBS 20000
#define MAX_CHAIN 8 // older blocks are translated again
#define KEY_SIZE 16
#define MAX_NEW_CODE 8192 // bounds the pause while the cache is cold

void sprof_blocks_begin_burst(struct blocks *blocks) {
  blocks->new_code = blocks->call_depth = 0;
  if (blocks->arena_used < blocks->arena_size - blocks->arena_size / 8 &&
      sprof_table_count(blocks->stubs.table) < MAX_STUBS)
    return;
  memset((void *)blocks->chains, 0, sizeof blocks->chains);
  memset((void *)blocks->guesses, 0, sizeof blocks->guesses);
  blocks->arena_used = 0;
  sprof_stubs_clear(&blocks->stubs);
}

static struct block *add_block(struct blocks *blocks, const uint8_t *code, size_t size) {
  struct translation translation;
  size_t stub_code = blocks->stubs.code_used;
  if (blocks->new_code >= MAX_NEW_CODE ||
      !sprof_translate(&blocks->stubs, code, size, &translation))
    return NULL;
  blocks->new_code += translation.size + blocks->stubs.code_used - stub_code;
  size_t ops_size = translation.op_count * sizeof(struct op);
  size_t needed = (sizeof(struct block) + ops_size + translation.size + 7) & ~(size_t)7;
  if (needed > blocks->arena_size - blocks->arena_used)
    return NULL;
  struct block *block = (struct block *)(blocks->arena + blocks->arena_used);
  blocks->arena_used += needed;
  *block = (struct block){.size = translation.size, .op_count = translation.op_count};
  memcpy(block->ops, translation.ops, ops_size);
  memcpy(block->ops + block->op_count, code, block->size);
  return block;
}

static bool starts(const struct block *block, const uint8_t *code, size_t size) {
  return block->size <= size && !memcmp(block->ops + block->op_count, code, block->size);
}

static struct block *find_by_content(struct blocks *blocks, const uint8_t *code, size_t size,
                                     uint64_t address) {
  uint64_t hash = sprof_hash(code, size < KEY_SIZE ? size : KEY_SIZE, address % SPROF_PAGE_SIZE);
  struct block **chain = &blocks->chains[hash % BLOCK_CHAINS], *block = *chain;
  for (int i = 0; block && i < MAX_CHAIN; i++, block = block->next)
    if (starts(block, code, size))
      return block;
  block = add_block(blocks, code, size);
  if (block) {
    block->next = *chain;
    *chain = block;
  }
  return block;
}

struct block *sprof_blocks_find(struct blocks *blocks, struct pages *pages, uint64_t address,
                                struct block *guess) {
  // The upper half of the addresses is the kernel's. Code there could also run on into address 0.
  const struct page *page =
      (int64_t)address > 0 ? sprof_pages_find(pages, address, ACCESS_EXECUTE) : NULL;
  if (!page)
    return NULL;
  const uint8_t *code = page->data + address % SPROF_PAGE_SIZE;
  size_t size = rest_of_page(address) < MAX_BLOCK_SIZE ? rest_of_page(address) : MAX_BLOCK_SIZE;
  struct block *block =
      guess && starts(guess, code, size) ? guess : find_by_content(blocks, code, size, address);

  // The first instruction may go on in the next page.
  uint8_t joined[ZYDIS_MAX_INSTRUCTION_LENGTH];
  if (!block && size < sizeof joined &&
      sprof_pages_copy(pages, address, joined, sizeof joined, ACCESS_EXECUTE))
    block = find_by_content(blocks, joined, sizeof joined, address);
  if (block) {
    block->address = address;
    bool is_constant = page->kind == PAGE_CONSTANT && block->size <= size;
    block->version = is_constant ? pages->constant_version : pages->variable_version;
  }
  return block;
}
