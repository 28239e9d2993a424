// A timer measures time. Here its ticks become the ranges and branches that would have been
// recorded if executions had been counted.
#include "ticks.h"

#include <math.h>

#include "binary/addresses.h"
#include "support/parameter.h"

// The count of a simple instruction with one tick.
enum { COUNT_PER_TICK = 1024 };

static SPROF_PARAMETER(usual_cost, "ticks.usual-cost", 8, 1, COUNT_PER_TICK,
                       "the cost of a usual block, in simple instructions");
static SPROF_PARAMETER(calling_ticks, "ticks.calling-ticks", 2, 0, 1e9,
                       "ticks of a usual block that make up for its callee's having none");

static void add_edge(struct tick_function *function, uint32_t from, uint32_t to) {
  sprof_push(&function->graph.edges, (struct sprof_tick_edge){from, to, 0});
}

static bool jumps_by_table(const struct sprof_cfg_block *block) {
  return block->last.control == SPROF_JUMPS && !block->last.target && block->indexes;
}

static bool may_leave(const struct sprof_cfg_block *block) {
  unsigned ways = block->last.control == SPROF_BRANCHES ? 2 : 1;
  return block->end_edge - block->first_edge < ways;
}

// One more block stands for all jump tables, and leads to the blocks that nothing else leads to.
// Nothing is known of the paths through code that is not decoded.
static void add_edges(struct tick_function *function) {
  const struct sprof_cfg *cfg = &function->cfg;
  const struct sprof_cfg_block *blocks = cfg->blocks.items;
  SPROF_AUTO bool *reached = SPROF_NEW(bool, cfg->blocks.count);
  uint32_t table = SPROF_OUTSIDE;
  bool has_cases = false;
  sprof_foreach (edge, &cfg->edges) {
    add_edge(function, edge->from, edge->to);
    reached[edge->to] |=
        edge->from != edge->to && (reached[edge->from] || !blocks[edge->from].is_padding);
  }
  for (uint32_t i = 0; i < cfg->blocks.count; i++) {
    if (jumps_by_table(&blocks[i]))
      table = (uint32_t)cfg->blocks.count;
    if (may_leave(&blocks[i]) || blocks[i].last.control == SPROF_UNDECODED)
      add_edge(function, i, jumps_by_table(&blocks[i]) ? table : SPROF_OUTSIDE);
  }
  for (uint32_t i = 0; i < cfg->blocks.count; i++) {
    if (!i || blocks[i].last.control == SPROF_UNDECODED)
      add_edge(function, SPROF_OUTSIDE, i);
    else if (!reached[i] && !blocks[i].is_padding)
      add_edge(function, table, i);
    has_cases |= i && !reached[i] && !blocks[i].is_padding;
  }
  if (table != SPROF_OUTSIDE) {
    sprof_push(&function->graph.blocks, (struct sprof_tick_block){.cost = 1});
    if (!has_cases)
      add_edge(function, table, SPROF_OUTSIDE);
  }
}

static void add_blocks(struct tick_function *function, double grain) {
  const struct sprof_tallies *ticks = &function->dso->tallies[SPROF_TICK];
  size_t next = count_below(ticks, function->span.address);
  sprof_foreach (block, &function->cfg.blocks) {
    uint32_t number = (uint32_t)function->graph.blocks.count;
    for (; next < ticks->count && ticks->items[next].from < sprof_cfg_block_end(block); next++) {
      const struct sprof_tally *tick = &ticks->items[next];
      sprof_push(&function->graph.instructions,
                 (struct sprof_tick_instruction){number, (double)tick->count / grain});
      if (tick->first_seen < function->first_seen)
        function->first_seen = tick->first_seen;
    }
    sprof_push(&function->graph.blocks, (struct sprof_tick_block){.cost = block->cost});
  }
}

static uint64_t count_of(double runs, double grain) {
  return (uint64_t)fmin(runs * grain * COUNT_PER_TICK + 0.5, 0x1p62);
}

static void add_branch(struct sprof_dso *dso, uint64_t from, struct sprof_callee to,
                       uint64_t count) {
  if (count)
    sprof_push(&dso->branches, {from, to.address, count, to.dso->number, to.dso == dso});
}

// With one jump through a table, it is known where the cases are reached from.
static void add_cases(const struct tick_function *function, double grain) {
  const struct sprof_cfg *cfg = &function->cfg;
  uint64_t jump = 0;
  size_t jumps = 0;
  sprof_foreach (block, &cfg->blocks) {
    jumps += jumps_by_table(block);
    jump = jumps_by_table(block) ? block->last.address : jump;
  }
  sprof_foreach (edge, &function->graph.edges)
    if (jumps == 1 && edge->from == cfg->blocks.count && edge->to != SPROF_OUTSIDE)
      add_branch(function->dso, jump,
                 (struct sprof_callee){function->dso, cfg->blocks.items[edge->to].address},
                 count_of(edge->runs, grain));
}

static void add_tallies(const struct tick_function *function, double grain) {
  struct sprof_dso *dso = function->dso;
  const struct sprof_cfg *cfg = &function->cfg;
  const struct sprof_cfg_block *blocks = cfg->blocks.items;
  const struct sprof_tick_block *timed = function->graph.blocks.items;
  for (size_t i = 0; i < cfg->blocks.count; i++)
    sprof_push(&dso->ranges,
               {blocks[i].address, sprof_cfg_block_end(&blocks[i]) - 1,
                count_of(timed[i].runs, grain), function->first_seen, function->first_seen});
  for (size_t i = 0; i < cfg->edges.count; i++) {
    const struct sprof_cfg_edge *edge = &cfg->edges.items[i];
    if (!edge->falls)
      add_branch(dso, blocks[edge->from].last.address,
                 (struct sprof_callee){dso, blocks[edge->to].address},
                 count_of(function->graph.edges.items[i].runs, grain));
  }
  add_cases(function, grain);
  sprof_foreach (call, &function->calls)
    if (call->callee.dso)
      add_branch(dso, call->address, call->callee, count_of(timed[call->block].runs, grain));
}

static void add_calls(struct tick_function *function, struct sprof_resolver *resolver) {
  const struct sprof_cfg *cfg = &function->cfg;
  sprof_foreach (call, &cfg->calls) {
    const struct sprof_cfg_block *block = sprof_cfg_block_at(cfg, call->address);
    if (call->control == SPROF_JUMPS && jumps_by_table(block))
      continue;
    struct tick_call timed = {.address = call->address,
                              .block = (uint32_t)(block - cfg->blocks.items)};
    // Without a callee, a conditional jump adds to the calls that may go anywhere.
    timed.is_indirect = call->control == SPROF_BRANCHES ||
                        !sprof_resolver_follow(resolver, function->dso, call, &timed.callee);
    sprof_push(&function->calls, timed);
    if (call->control == SPROF_BRANCHES)
      sprof_resolver_add_reference(resolver, (struct sprof_callee){function->dso, call->target});
  }
}

// Without a symbol, all that is known to be code is the instruction itself.
static struct sprof_span span_around(struct sprof_dso *dso, uint64_t address) {
  const struct sprof_elf_function *function =
      sprof_elf_function_at(sprof_dso_functions(dso), address);
  return function ? (struct sprof_span){function->address, function->address + function->size}
                  : (struct sprof_span){address, address + 1};
}

// Adds the function around `address`, unless it is there already. Returns its end.
static uint64_t add_function(struct tick_program *program, struct sprof_dso *dso, uint64_t address,
                             uint64_t first_seen) {
  struct sprof_span span = span_around(dso, address);
  const struct sprof_callee key = {dso, span.address};
  bool added;
  struct tick_function *function = sprof_table_get(program->functions, &key, sizeof key, &added);
  if (!added)
    return span.end;
  *function = (struct tick_function){.dso = dso, .span = span, .first_seen = first_seen};
  sprof_cfg_init(&function->cfg, dso->binary, &(struct sprof_spans){&span, 1, 1},
                 &(struct sprof_branches){0});
  add_blocks(function, program->grain);
  add_edges(function);
  sprof_tick_graph_estimate(&function->graph);
  add_calls(function, program->resolver);
  return span.end;
}

static void function_deinit(struct tick_function *function) {
  sprof_cfg_deinit(&function->cfg);
  free(function->graph.blocks.items);
  free(function->graph.edges.items);
  free(function->graph.instructions.items);
  free(function->calls.items);
}

static void add_sampled(struct tick_program *program, struct sprof_dso *dso) {
  uint64_t end = 0;
  sprof_foreach (tick, &dso->tallies[SPROF_TICK]) {
    if (!dso->is_mappable)
      program->unmapped_ticks += (double)tick->count / program->grain;
    else if (tick->from >= end)
      end = add_function(program, dso, tick->from, tick->first_seen);
  }
}

// A short function may escape every tick, though the block that calls it has many.
static void add_unsampled_callees(struct tick_program *program,
                                  const struct tick_function *caller) {
  sprof_foreach (call, &caller->calls) {
    struct sprof_dso *dso = call->callee.dso;
    if (!dso || !dso->is_mappable ||
        caller->graph.blocks.items[call->block].runs < calling_ticks * program->runs_per_tick)
      continue;
    if (sprof_elf_function_entered(sprof_dso_functions(dso), call->callee.address))
      add_function(program, dso, call->callee.address, caller->first_seen);
  }
}

uint64_t sprof_ticks_estimate(struct sprof_dsos *dsos, uint64_t grain) {
  struct tick_program program = {.functions = sprof_table_create(sizeof(struct tick_function)),
                                 .resolver = sprof_resolver_create(dsos),
                                 .grain = grain ? (double)grain : 1,
                                 .runs_per_tick = 1 / usual_cost};
  sprof_foreach (dso, dsos)
    add_sampled(&program, dso);
  for (size_t i = 0, count = sprof_table_count(program.functions); i < count; i++)
    add_unsampled_callees(&program, sprof_table_value(program.functions, i));
  sprof_tick_program_set_entries(&program);
  for (size_t i = 0; i < sprof_table_count(program.functions); i++) {
    add_tallies(sprof_table_value(program.functions, i), program.grain);
    function_deinit(sprof_table_value(program.functions, i));
  }
  sprof_table_destroy(program.functions);
  sprof_resolver_destroy(program.resolver);
  sprof_foreach (dso, dsos)
    sprof_sort(&dso->branches, by_address);
  return sprof_scale(grain, (struct sprof_ratio){COUNT_PER_TICK, (uint64_t)usual_cost});
}
