// A timer measures time. Here its ticks become the ranges and branches that would have been
// recorded if executions had been counted.
#include <math.h>

#include "addresses.h"
#include "module.h"
#include "timing.h"

// The count of a simple instruction with one tick, and the cost of a usual block.
enum { COUNT_PER_TICK = 1024, USUAL_COST = 8 };

struct spreader {
  struct sprof_module *module;
  struct sprof_tallies *ranges;
  double grain;
  struct sprof_machine machine;
  struct sprof_timed_graph graph; // the machine's blocks and edges come first
  uint64_t first_seen;
};

uint64_t sprof_tick_grain(uint64_t grain) {
  return sprof_scale(grain, (struct sprof_ratio){COUNT_PER_TICK, USUAL_COST});
}

static void add_edge(struct spreader *spreader, uint32_t from, uint32_t to) {
  sprof_push(&spreader->graph.edges, (struct sprof_timed_edge){from, to, 0});
}

static bool jumps_by_table(const struct sprof_machine_block *block) {
  return block->last.control == SPROF_JUMPS && !block->last.target && block->indexes;
}

static bool may_leave(const struct sprof_machine_block *block) {
  unsigned ways = block->last.control == SPROF_BRANCHES ? 2 : 1;
  return block->end_edge - block->first_edge < ways;
}

// One more block stands for all jump tables, and leads to the blocks that nothing else leads to.
// Nothing is known of the paths through code that is not decoded.
static void add_edges(struct spreader *spreader) {
  const struct sprof_machine *machine = &spreader->machine;
  const struct sprof_machine_block *blocks = machine->blocks.items;
  SPROF_AUTO bool *reached = SPROF_NEW(bool, machine->blocks.count);
  uint32_t table = SPROF_OUTSIDE;
  bool has_cases = false;
  sprof_foreach (edge, &machine->edges) {
    add_edge(spreader, edge->from, edge->to);
    reached[edge->to] |=
        edge->from != edge->to && (reached[edge->from] || !blocks[edge->from].is_padding);
  }
  for (uint32_t i = 0; i < machine->blocks.count; i++) {
    if (jumps_by_table(&blocks[i]))
      table = (uint32_t)machine->blocks.count;
    if (may_leave(&blocks[i]) || blocks[i].last.control == SPROF_UNDECODED)
      add_edge(spreader, i, jumps_by_table(&blocks[i]) ? table : SPROF_OUTSIDE);
  }
  for (uint32_t i = 0; i < machine->blocks.count; i++) {
    if (!i || blocks[i].last.control == SPROF_UNDECODED)
      add_edge(spreader, SPROF_OUTSIDE, i);
    else if (!reached[i] && !blocks[i].is_padding)
      add_edge(spreader, table, i);
    has_cases |= i && !reached[i] && !blocks[i].is_padding;
  }
  if (table != SPROF_OUTSIDE) {
    sprof_push(&spreader->graph.blocks, (struct sprof_timed_block){.cost = 1});
    if (!has_cases)
      add_edge(spreader, table, SPROF_OUTSIDE);
  }
}

static void add_blocks(struct spreader *spreader, const struct sprof_tally *tick,
                       const struct sprof_tally *end) {
  spreader->first_seen = tick->first_seen;
  sprof_foreach (block, &spreader->machine.blocks) {
    uint32_t number = (uint32_t)spreader->graph.blocks.count;
    for (; tick < end && tick->from < sprof_machine_block_end(block); tick++) {
      sprof_push(&spreader->graph.instructions,
                 (struct sprof_timed_instruction){number, (double)tick->count / spreader->grain});
      if (tick->first_seen < spreader->first_seen)
        spreader->first_seen = tick->first_seen;
    }
    sprof_push(&spreader->graph.blocks, (struct sprof_timed_block){.cost = block->cost});
  }
}

static uint64_t count_of(const struct spreader *spreader, double runs) {
  return (uint64_t)fmin(runs * spreader->grain * COUNT_PER_TICK + 0.5, 0x1p62);
}

static void add_branch(struct spreader *spreader, uint64_t from, uint64_t to, double runs) {
  struct sprof_module *module = spreader->module;
  struct sprof_branch branch = {from, to, count_of(spreader, runs), module->number, true};
  if (branch.count)
    sprof_push(&module->branches, branch);
}

static void add_tallies(struct spreader *spreader) {
  const struct sprof_machine *machine = &spreader->machine;
  const struct sprof_machine_block *blocks = machine->blocks.items;
  const struct sprof_timed_block *timed = spreader->graph.blocks.items;
  for (size_t i = 0; i < machine->blocks.count; i++)
    sprof_push(spreader->ranges,
               (struct sprof_tally){blocks[i].address, sprof_machine_block_end(&blocks[i]) - 1,
                                    count_of(spreader, timed[i].runs), spreader->first_seen});
  for (size_t i = 0; i < machine->edges.count; i++) {
    const struct sprof_machine_edge *edge = &machine->edges.items[i];
    if (!edge->falls)
      add_branch(spreader, blocks[edge->from].last.address, blocks[edge->to].address,
                 spreader->graph.edges.items[i].runs);
  }
  sprof_foreach (call, &machine->calls)
    if (call->target && call->control != SPROF_BRANCHES)
      add_branch(spreader, call->address, call->target,
                 timed[sprof_machine_block_at(machine, call->address) - blocks].runs);
}

static void spread(struct spreader spreader, struct sprof_span span,
                   const struct sprof_tally *first, const struct sprof_tally *end) {
  sprof_machine_init(&spreader.machine, spreader.module->binary, &(struct sprof_spans){&span, 1, 1},
                     &(struct sprof_branches){0});
  add_blocks(&spreader, first, end);
  add_edges(&spreader);
  sprof_estimate_runs(&spreader.graph);
  add_tallies(&spreader);
  sprof_machine_deinit(&spreader.machine);
  free(spreader.graph.blocks.items);
  free(spreader.graph.edges.items);
  free(spreader.graph.instructions.items);
}

// Without a symbol, all that is known to be code is the instruction itself.
static struct sprof_span span_around(struct sprof_module *module, uint64_t address) {
  const struct sprof_elf_function *function =
      sprof_elf_function_at(sprof_module_functions(module), address);
  return function ? (struct sprof_span){function->address, function->address + function->size}
                  : (struct sprof_span){address, address + 1};
}

void sprof_module_spread_ticks(struct sprof_module *module, uint64_t grain,
                               struct sprof_tallies *ranges) {
  const struct spreader blank = {
      .module = module, .ranges = ranges, .grain = grain ? (double)grain : 1};
  const struct sprof_tally *ticks = module->tallies[SPROF_TICK].items;
  size_t count = module->tallies[SPROF_TICK].count;
  for (size_t first = 0, end = 0; first < count; first = end) {
    struct sprof_span span = span_around(module, ticks[first].from);
    do
      end++;
    while (end < count && ticks[end].from < span.end);
    spread(blank, span, ticks + first, ticks + end);
  }
  sprof_sort(&module->branches, by_address);
}
