// A timer measures time. Here its ticks become the ranges and branches that would have been
// recorded if executions had been counted.
#include <math.h>

#include "binary/addresses.h"
#include "ticks.h"

// The count of a simple instruction with one tick.
enum { COUNT_PER_TICK = 1024 };

uint64_t sprof_tick_grain(uint64_t grain) {
  return sprof_scale(grain, (struct sprof_ratio){COUNT_PER_TICK, USUAL_COST});
}

static void add_edge(struct timed_function *function, uint32_t from, uint32_t to) {
  sprof_push(&function->graph.edges, (struct sprof_timed_edge){from, to, 0});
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
static void add_edges(struct timed_function *function) {
  const struct sprof_machine *machine = &function->machine;
  const struct sprof_machine_block *blocks = machine->blocks.items;
  SPROF_AUTO bool *reached = SPROF_NEW(bool, machine->blocks.count);
  uint32_t table = SPROF_OUTSIDE;
  bool has_cases = false;
  sprof_foreach (edge, &machine->edges) {
    add_edge(function, edge->from, edge->to);
    reached[edge->to] |=
        edge->from != edge->to && (reached[edge->from] || !blocks[edge->from].is_padding);
  }
  for (uint32_t i = 0; i < machine->blocks.count; i++) {
    if (jumps_by_table(&blocks[i]))
      table = (uint32_t)machine->blocks.count;
    if (may_leave(&blocks[i]) || blocks[i].last.control == SPROF_UNDECODED)
      add_edge(function, i, jumps_by_table(&blocks[i]) ? table : SPROF_OUTSIDE);
  }
  for (uint32_t i = 0; i < machine->blocks.count; i++) {
    if (!i || blocks[i].last.control == SPROF_UNDECODED)
      add_edge(function, SPROF_OUTSIDE, i);
    else if (!reached[i] && !blocks[i].is_padding)
      add_edge(function, table, i);
    has_cases |= i && !reached[i] && !blocks[i].is_padding;
  }
  if (table != SPROF_OUTSIDE) {
    sprof_push(&function->graph.blocks, (struct sprof_timed_block){.cost = 1});
    if (!has_cases)
      add_edge(function, table, SPROF_OUTSIDE);
  }
}

static void add_blocks(struct timed_function *function, double grain) {
  const struct sprof_tallies *ticks = &function->module->tallies[SPROF_TICK];
  size_t next = count_below(ticks, function->span.address);
  sprof_foreach (block, &function->machine.blocks) {
    uint32_t number = (uint32_t)function->graph.blocks.count;
    for (; next < ticks->count && ticks->items[next].from < sprof_machine_block_end(block);
         next++) {
      const struct sprof_tally *tick = &ticks->items[next];
      sprof_push(&function->graph.instructions,
                 (struct sprof_timed_instruction){number, (double)tick->count / grain});
      if (tick->first_seen < function->first_seen)
        function->first_seen = tick->first_seen;
    }
    sprof_push(&function->graph.blocks, (struct sprof_timed_block){.cost = block->cost});
  }
}

static uint64_t count_of(double runs, double grain) {
  return (uint64_t)fmin(runs * grain * COUNT_PER_TICK + 0.5, 0x1p62);
}

static void add_branch(struct sprof_module *module, uint64_t from, struct sprof_callee to,
                       uint64_t count) {
  if (count)
    sprof_push(&module->branches,
               {from, to.address, count, to.module->number, to.module == module});
}

// With one jump through a table, it is known where the cases are reached from.
static void add_cases(const struct timed_function *function, double grain) {
  const struct sprof_machine *machine = &function->machine;
  uint64_t jump = 0;
  size_t jumps = 0;
  sprof_foreach (block, &machine->blocks) {
    jumps += jumps_by_table(block);
    jump = jumps_by_table(block) ? block->last.address : jump;
  }
  sprof_foreach (edge, &function->graph.edges)
    if (jumps == 1 && edge->from == machine->blocks.count && edge->to != SPROF_OUTSIDE)
      add_branch(function->module, jump,
                 (struct sprof_callee){function->module, machine->blocks.items[edge->to].address},
                 count_of(edge->runs, grain));
}

static void add_tallies(const struct timed_function *function, double grain) {
  struct sprof_module *module = function->module;
  const struct sprof_machine *machine = &function->machine;
  const struct sprof_machine_block *blocks = machine->blocks.items;
  const struct sprof_timed_block *timed = function->graph.blocks.items;
  for (size_t i = 0; i < machine->blocks.count; i++)
    sprof_push(&module->estimated, {blocks[i].address, sprof_machine_block_end(&blocks[i]) - 1,
                                    count_of(timed[i].runs, grain), function->first_seen});
  for (size_t i = 0; i < machine->edges.count; i++) {
    const struct sprof_machine_edge *edge = &machine->edges.items[i];
    if (!edge->falls)
      add_branch(module, blocks[edge->from].last.address,
                 (struct sprof_callee){module, blocks[edge->to].address},
                 count_of(function->graph.edges.items[i].runs, grain));
  }
  add_cases(function, grain);
  sprof_foreach (call, &function->calls)
    if (call->callee.module)
      add_branch(module, call->address, call->callee, count_of(timed[call->block].runs, grain));
}

static void add_calls(struct timed_function *function, struct sprof_links *links) {
  const struct sprof_machine *machine = &function->machine;
  sprof_foreach (call, &machine->calls) {
    const struct sprof_machine_block *block = sprof_machine_block_at(machine, call->address);
    if (call->control == SPROF_JUMPS && jumps_by_table(block))
      continue;
    struct timed_call timed = {.address = call->address,
                               .block = (uint32_t)(block - machine->blocks.items)};
    // Without a callee, a conditional jump adds to the calls that may go anywhere.
    timed.is_indirect = call->control == SPROF_BRANCHES ||
                        !sprof_links_follow(links, function->module, call, &timed.callee);
    sprof_push(&function->calls, timed);
    if (call->control == SPROF_BRANCHES)
      sprof_links_note_use(links, (struct sprof_callee){function->module, call->target});
  }
}

static void add_function(struct timed_program *program, struct sprof_module *module,
                         struct sprof_span span, uint64_t first_seen) {
  const struct sprof_callee key = {module, span.address};
  bool added;
  struct timed_function *function = sprof_table_get(program->functions, &key, sizeof key, &added);
  if (!added)
    return;
  *function = (struct timed_function){.module = module, .span = span, .first_seen = first_seen};
  sprof_machine_init(&function->machine, module->binary, &(struct sprof_spans){&span, 1, 1},
                     &(struct sprof_branches){0});
  add_blocks(function, program->grain);
  add_edges(function);
  sprof_estimate_runs(&function->graph);
  add_calls(function, program->links);
}

static void function_deinit(struct timed_function *function) {
  sprof_machine_deinit(&function->machine);
  free(function->graph.blocks.items);
  free(function->graph.edges.items);
  free(function->graph.instructions.items);
  free(function->calls.items);
}

// Without a symbol, all that is known to be code is the instruction itself.
static struct sprof_span span_around(struct sprof_module *module, uint64_t address) {
  const struct sprof_elf_function *function =
      sprof_elf_function_at(sprof_module_functions(module), address);
  return function ? (struct sprof_span){function->address, function->address + function->size}
                  : (struct sprof_span){address, address + 1};
}

static void add_sampled(struct timed_program *program, struct sprof_module *module) {
  uint64_t end = 0;
  sprof_foreach (tick, &module->tallies[SPROF_TICK]) {
    if (!module->is_mappable) {
      program->foreign_ticks += (double)tick->count / program->grain;
    } else if (tick->from >= end) {
      struct sprof_span span = span_around(module, tick->from);
      add_function(program, module, span, tick->first_seen);
      end = span.end;
    }
  }
}

// A short function may escape every tick, though the block that calls it has many.
static void add_unsampled_callees(struct timed_program *program,
                                  const struct timed_function *caller) {
  sprof_foreach (call, &caller->calls) {
    struct sprof_module *module = call->callee.module;
    if (!module || !module->is_mappable ||
        caller->graph.blocks.items[call->block].runs < 2 * RUNS_PER_TICK)
      continue;
    const struct sprof_elf_function *callee =
        sprof_elf_function_at(sprof_module_functions(module), call->callee.address);
    if (callee && callee->address == call->callee.address)
      add_function(program, module, span_around(module, callee->address), caller->first_seen);
  }
}

void sprof_modules_spread_ticks(struct sprof_modules *modules, uint64_t grain) {
  struct timed_program program = {.functions = sprof_table_create(sizeof(struct timed_function)),
                                  .links = sprof_links_create(modules),
                                  .grain = grain ? (double)grain : 1};
  sprof_foreach (module, modules)
    add_sampled(&program, module);
  for (size_t i = 0, count = sprof_table_count(program.functions); i < count; i++)
    add_unsampled_callees(&program, sprof_table_value(program.functions, i));
  sprof_follow_calls(&program);
  for (size_t i = 0; i < sprof_table_count(program.functions); i++) {
    add_tallies(sprof_table_value(program.functions, i), program.grain);
    function_deinit(sprof_table_value(program.functions, i));
  }
  sprof_table_destroy(program.functions);
  sprof_links_destroy(program.links);
  sprof_foreach (module, modules)
    sprof_sort(&module->branches, by_address);
}
