// The cache of translated code. It is keyed by content, so it survives exec and serves the same
// library at any address. A block is compared with the thread's code whenever that may have
// changed.
#ifndef SPROF_COLLECT_EMULATE_X86_64_BLOCKS_H
#define SPROF_COLLECT_EMULATE_X86_64_BLOCKS_H

#include "collect/emulate/burst.h"
#include "collect/emulate/pages.h"
#include "stubs.h"

#define BLOCK_GUESSES 4096
#define RETURN_GUESSES 64
#define BLOCK_CHAINS (1 << 16)

struct blocks {
  struct stubs stubs;
  struct block *guesses[BLOCK_GUESSES];          // by address, for the targets of indirect branches
  struct block **return_guesses[RETURN_GUESSES]; // a stack, which wraps around
  unsigned call_depth;
  struct block *chains[BLOCK_CHAINS];
  uint8_t *arena;
  size_t arena_size, arena_used;
  size_t new_code; // bytes translated, and bytes of stubs made, in this burst
};

// Starts afresh if room is short.
void sprof_blocks_begin_burst(struct blocks *blocks);

// NULL if there is no readable, valid instruction at `address`, or if this burst has met too much
// new code. `guess` may be NULL.
struct block *sprof_blocks_find(struct blocks *blocks, struct pages *pages, uint64_t address,
                                struct block *guess);

static inline struct block **guess_for(struct blocks *blocks, uint64_t address) {
  return &blocks->guesses[(address ^ address >> 12) % BLOCK_GUESSES];
}

// A call has no other use for its first successor, so that is for the block that it returns to.
static inline void expect_return(struct blocks *blocks, struct block *caller) {
  blocks->return_guesses[blocks->call_depth++ % RETURN_GUESSES] = &caller->successors[0];
}

static inline struct block **guess_for_return(struct blocks *blocks, uint64_t address) {
  return blocks->call_depth ? blocks->return_guesses[--blocks->call_depth % RETURN_GUESSES]
                            : guess_for(blocks, address);
}

// Corrects *guess, and returns it.
static inline struct block *block_at(struct blocks *blocks, struct pages *pages, uint64_t address,
                                     struct block **guess) {
  const struct block *block = *guess;
  if (__builtin_expect(!block || block->address != address ||
                           (block->version != pages->constant_version &&
                            block->version != pages->variable_version),
                       0))
    *guess = sprof_blocks_find(blocks, pages, address, *guess);
  return *guess;
}

#endif
