// The control-flow graph of one function's machine code.
#ifndef SPROF_BINARY_CFG_H
#define SPROF_BINARY_CFG_H

#include "binary.h"
#include "flow/loops.h"

struct sprof_span {
  uint64_t address, end;
};

struct sprof_spans {
  struct sprof_span *items;
  size_t count, capacity;
};

// A taken branch, between ELF addresses.
struct sprof_branch {
  uint64_t from, to, count;
  uint32_t object; // that `to` is in; 0 if unknown
  bool stays;      // in the object of `from`
};

// By `from`.
struct sprof_branches {
  struct sprof_branch *items;
  size_t count, capacity;
};

// Those that leave `instruction`. They are not copied.
struct sprof_branches sprof_branches_from(const struct sprof_branches *branches,
                                          const struct sprof_instruction *instruction);

// A call does not end a block.
struct sprof_cfg_block {
  uint64_t address;
  struct sprof_instruction last;
  uint32_t cost;
  bool is_padding;
  bool indexes;                  // as one of its instructions does
  uint32_t first_edge, end_edge; // those that leave it
};

struct sprof_cfg_edge {
  uint32_t from, to;
  bool falls;     // through, without a jump
  uint64_t count; // of a jump, as the branches show; of falling through, the caller's to set
};

// Every list is by address.
struct sprof_cfg {
  SPROF_VECTOR(struct sprof_cfg_block) blocks;
  SPROF_VECTOR(struct sprof_cfg_edge) edges;
  SPROF_VECTOR(struct sprof_instruction) calls; // with the jumps that may leave the function
};

// `spans` are in order. Jumps through a table have the edges that `branches` shows.
void sprof_cfg_init(struct sprof_cfg *cfg, const struct sprof_binary *binary,
                    const struct sprof_spans *spans, const struct sprof_branches *branches);
void sprof_cfg_deinit(struct sprof_cfg *cfg);

// Block b is node b + 1, since node 0 leads to the entry. The caller frees the result.
struct sprof_nesting *sprof_cfg_loops(const struct sprof_cfg *cfg, uint64_t entry);

// NULL if `address` is not in the function.
const struct sprof_cfg_block *sprof_cfg_block_at(const struct sprof_cfg *cfg, uint64_t address);

static inline uint64_t sprof_cfg_block_end(const struct sprof_cfg_block *block) {
  return block->last.address + block->last.size;
}

#endif
