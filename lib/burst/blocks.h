// The cache of translated code. It is keyed by content, so it survives exec and serves the same
// library at any address, and no block is used before it is compared with the thread's code.
#ifndef SPROF_BURST_BLOCKS_H
#define SPROF_BURST_BLOCKS_H

#include "pages.h"
#include "stubs.h"

#define RECENT_BLOCKS 2048
#define BLOCK_CHAINS (1 << 16)

struct blocks {
  struct recent_block {
    uint64_t address, code_version;
    const struct block *block;
  } recent[RECENT_BLOCKS];
  struct block *chains[BLOCK_CHAINS];
  uint8_t *arena;
  size_t arena_used;
  struct stubs stubs;
};

// `blocks` starts as all zeros.
struct sprof_error *sprof_blocks_init(struct blocks *blocks);
void sprof_blocks_deinit(struct blocks *blocks);

// Starts afresh if room is short. Call it only before sprof_pages_reset.
void sprof_blocks_make_room(struct blocks *blocks);

// NULL if there is no readable, valid instruction at `address`, or no room.
const struct block *sprof_blocks_find(struct blocks *blocks, struct pages *pages, uint64_t address);

static inline const struct block *block_at(struct blocks *blocks, struct pages *pages,
                                           uint64_t address) {
  struct recent_block *recent = &blocks->recent[(address ^ address >> 11) % RECENT_BLOCKS];
  if (recent->address != address || recent->code_version != pages->code_version)
    *recent = (struct recent_block){address, pages->code_version,
                                    sprof_blocks_find(blocks, pages, address)};
  return recent->block;
}

#endif
