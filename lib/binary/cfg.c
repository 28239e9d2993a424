#include "cfg.h"

#include "addresses.h"
#include "support/parameter.h"

static SPROF_PARAMETER(undecoded_block_size, "cfg.undecoded-block-size", 32, 4, 4096,
                       "bytes that are taken to run together where code cannot be decoded");

struct builder {
  struct sprof_cfg *cfg;
  const struct sprof_branches *branches;
  SPROF_VECTOR(struct sprof_instruction) instructions;
  bool *leads; // for each instruction, whether a block begins with it
};

static void decode_span(struct builder *builder, const struct sprof_binary *binary,
                        struct sprof_span span) {
  struct sprof_instructions decoded = sprof_binary_instructions(binary, span.address, span.end);
  sprof_reserve(&builder->instructions, builder->instructions.count + decoded.count);
  sprof_foreach (instruction, &decoded)
    sprof_push(&builder->instructions, *instruction);
}

struct sprof_branches sprof_branches_from(const struct sprof_branches *branches,
                                          const struct sprof_instruction *instruction) {
  size_t first = count_below(branches, instruction->address), end = first;
  while (end < branches->count &&
         branches->items[end].from < instruction->address + instruction->size)
    end++;
  return (struct sprof_branches){first < end ? &branches->items[first] : NULL, end - first, 0};
}

static void mark_target(struct builder *builder, uint64_t address) {
  const struct sprof_instruction *target = last_up_to(&builder->instructions, address);
  if (target && address - target->address < target->size)
    builder->leads[target - builder->instructions.items] = true;
}

// Whether the next instruction begins a block.
static bool mark_targets(struct builder *builder, const struct sprof_instruction *instruction) {
  if (instruction->control == SPROF_GOES_ON || instruction->control == SPROF_CALLS)
    return false;
  if (instruction->control == SPROF_LEAVES)
    return true;
  if (instruction->target)
    mark_target(builder, instruction->target);
  struct sprof_branches taken = sprof_branches_from(builder->branches, instruction);
  sprof_foreach (branch, &taken)
    if (branch->stays)
      mark_target(builder, branch->to);
  return taken.count || instruction->control != SPROF_UNDECODED ||
         (instruction->address + instruction->size) % (unsigned)undecoded_block_size == 0;
}

static void make_blocks(struct builder *builder) {
  struct sprof_cfg *cfg = builder->cfg;
  const struct sprof_instruction *instructions = builder->instructions.items;
  for (size_t i = 0; i < builder->instructions.count; i++)
    builder->leads[i + 1] |= mark_targets(builder, &instructions[i]);
  struct sprof_cfg_block *block = NULL;
  for (size_t i = 0; i < builder->instructions.count; i++) {
    // What follows mere padding is reached by a jump, if only through a table.
    if (!block || builder->leads[i] || instructions[i].address != sprof_cfg_block_end(block) ||
        (block->is_padding && !instructions[i].is_padding)) {
      sprof_push(&cfg->blocks,
                 (struct sprof_cfg_block){.address = instructions[i].address, .is_padding = true});
      block = &cfg->blocks.items[cfg->blocks.count - 1];
    }
    block->last = instructions[i];
    block->cost += instructions[i].cost;
    block->indexes |= instructions[i].indexes;
    block->is_padding &= instructions[i].is_padding;
  }
}

const struct sprof_cfg_block *sprof_cfg_block_at(const struct sprof_cfg *cfg, uint64_t address) {
  const struct sprof_cfg_block *block = last_up_to(&cfg->blocks, address);
  return block && address < sprof_cfg_block_end(block) ? block : NULL;
}

static void add_edge(struct sprof_cfg *cfg, const struct sprof_cfg_block *from, uint64_t address,
                     bool falls, uint64_t count) {
  const struct sprof_cfg_block *to = sprof_cfg_block_at(cfg, address), *blocks = cfg->blocks.items;
  if (to)
    sprof_push(&cfg->edges, (struct sprof_cfg_edge){(uint32_t)(from - blocks),
                                                    (uint32_t)(to - blocks), falls, count});
}

static void add_edges(struct builder *builder, struct sprof_cfg_block *block) {
  struct sprof_cfg *cfg = builder->cfg;
  const struct sprof_instruction *last = &block->last;
  block->first_edge = (uint32_t)cfg->edges.count;
  if (last->control != SPROF_GOES_ON && last->control != SPROF_CALLS &&
      last->control != SPROF_LEAVES) {
    struct sprof_branches taken = sprof_branches_from(builder->branches, last);
    if (!taken.count && last->target)
      add_edge(cfg, block, last->target, false, 0);
    sprof_foreach (branch, &taken)
      if (branch->stays)
        add_edge(cfg, block, branch->to, false, branch->count);
  }
  if (last->control != SPROF_JUMPS && last->control != SPROF_LEAVES)
    add_edge(cfg, block, sprof_cfg_block_end(block), true, 0);
  block->end_edge = (uint32_t)cfg->edges.count;
}

static bool may_call(const struct sprof_cfg *cfg, const struct sprof_instruction *instruction) {
  bool jumps = instruction->control == SPROF_JUMPS || instruction->control == SPROF_BRANCHES;
  return instruction->control == SPROF_CALLS ||
         (jumps && !sprof_cfg_block_at(cfg, instruction->target));
}

void sprof_cfg_init(struct sprof_cfg *cfg, const struct sprof_binary *binary,
                    const struct sprof_spans *spans, const struct sprof_branches *branches) {
  *cfg = (struct sprof_cfg){0};
  struct builder builder = {.cfg = cfg, .branches = branches};
  sprof_foreach (span, spans)
    if (span == spans->items || span->address >= span[-1].end)
      decode_span(&builder, binary, *span);
  builder.leads = SPROF_NEW(bool, builder.instructions.count + 1);
  make_blocks(&builder);
  sprof_foreach (block, &cfg->blocks)
    add_edges(&builder, block);
  sprof_foreach (instruction, &builder.instructions)
    if (may_call(cfg, instruction))
      sprof_push(&cfg->calls, *instruction);
  free(builder.leads);
  free(builder.instructions.items);
}

void sprof_cfg_deinit(struct sprof_cfg *cfg) {
  free(cfg->blocks.items);
  free(cfg->edges.items);
  free(cfg->calls.items);
}

struct sprof_nesting *sprof_cfg_loops(const struct sprof_cfg *cfg, uint64_t entry) {
  const struct sprof_cfg_block *first = sprof_cfg_block_at(cfg, entry);
  SPROF_AUTO struct sprof_arcs arcs = {0};
  if (first)
    sprof_push(&arcs, {0, (uint32_t)(first - cfg->blocks.items) + 1});
  sprof_foreach (edge, &cfg->edges)
    sprof_push(&arcs, {edge->from + 1, edge->to + 1});
  return sprof_find_loops(cfg->blocks.count + 1, &arcs);
}
