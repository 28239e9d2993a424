// A short function's own ticks say little about how often it was entered: the timer skids into it
// after a mispredicted branch, and one slow instruction may take all its time. The blocks that call
// it are held in check by the flow around them. So entries are set from the callers downwards.
#include <math.h>

#include "support/parameter.h"
#include "ticks.h"

static SPROF_PARAMETER(calls_per_unmapped_tick, "ticks.unmapped-calls", 2, 0, 1e9,
                       "ticks' worth of calls that each tick in unmapped code may have made");
static SPROF_PARAMETER(
    recursive_share, "ticks.recursive-share", 0.5, 0, 1,
    "the share of recursive entries above which callers do not set a function's entries");

// What the callers tell of one function.
struct incoming {
  double calls;
  double recursive; // those from itself, or from functions that are set after it
  bool has_caller;
};

static struct tick_function *callee_of(const struct tick_program *program,
                                       const struct tick_call *call) {
  return sprof_table_find(program->functions, &call->callee, sizeof call->callee);
}

static double runs_of(const struct tick_function *caller, const struct tick_call *call) {
  return caller->graph.blocks.items[call->block].runs;
}

// The most calls that can have gone through pointers, here and in the code that cannot be mapped.
static double count_indirect(const struct tick_program *program) {
  double runs = calls_per_unmapped_tick * program->runs_per_tick * program->unmapped_ticks;
  for (size_t i = 0; i < sprof_table_count(program->functions); i++) {
    const struct tick_function *caller = sprof_table_value(program->functions, i);
    sprof_foreach (call, &caller->calls)
      runs += call->is_indirect ? runs_of(caller, call) : 0;
  }
  return runs;
}

// Callers come before their callees, except in recursion. The caller frees it.
static uint32_t *order_functions(const struct tick_program *program) {
  SPROF_AUTO struct sprof_arcs arcs = {0};
  size_t count = sprof_table_count(program->functions);
  for (uint32_t i = 0; i < count; i++) {
    const struct tick_function *caller = sprof_table_value(program->functions, i), *callee;
    sprof_foreach (call, &caller->calls)
      if ((callee = callee_of(program, call)))
        sprof_push(&arcs, {i, (uint32_t)sprof_table_index(callee)});
  }
  return sprof_reverse_postorder(count, &arcs);
}

// Adds the caller's calls to its callees' sums, or with a `sign` of -1 takes them back.
static void add_incoming(const struct tick_program *program, const struct tick_function *caller,
                         double sign, bool is_set, struct incoming *by_function) {
  sprof_foreach (call, &caller->calls) {
    const struct tick_function *callee = callee_of(program, call);
    if (!callee)
      continue;
    struct incoming *incoming = &by_function[sprof_table_index(callee)];
    *(is_set ? &incoming->calls : &incoming->recursive) += sign * runs_of(caller, call);
    incoming->has_caller |= is_set;
  }
}

// A cold part is entered by jumps, and anywhere.
static bool is_cold_part(const struct tick_function *function) {
  const struct sprof_elf_function *symbol =
      sprof_elf_function_at(sprof_dso_functions(function->dso), function->span.address);
  return !symbol || strstr(symbol->name, ".cold");
}

// The function's own estimate stands as far as the callers' allows: they may be a tick off.
static void clamp_entries(const struct tick_program *program, struct tick_function *function,
                          const struct incoming *incoming, double indirect) {
  double own = sprof_tick_graph_entries(&function->graph);
  // In a recursion, more entries would only bring more calls.
  if (!incoming->has_caller || incoming->recursive > recursive_share * own ||
      is_cold_part(function))
    return;
  double calls = incoming->calls + fmax(incoming->recursive, 0), tick = program->runs_per_tick;
  double least = calls - fmin(tick, calls / 2), most = calls + tick;
  if (own > most &&
      sprof_resolver_is_referenced(program->resolver,
                                   (struct sprof_callee){function->dso, function->span.address}))
    most += indirect;
  if (own < least || own > most)
    sprof_tick_graph_set_entries(&function->graph, own < least ? least : most);
}

void sprof_tick_program_set_entries(struct tick_program *program) {
  size_t count = sprof_table_count(program->functions);
  double indirect = count_indirect(program);
  SPROF_AUTO uint32_t *order = order_functions(program);
  SPROF_AUTO struct incoming *by_function = SPROF_NEW(struct incoming, count);
  for (size_t i = 0; i < count; i++)
    add_incoming(program, sprof_table_value(program->functions, i), 1, false, by_function);
  for (size_t i = 0; i < count; i++) {
    struct tick_function *function = sprof_table_value(program->functions, order[i]);
    const struct incoming incoming = by_function[order[i]];
    add_incoming(program, function, -1, false, by_function);
    clamp_entries(program, function, &incoming, indirect);
    add_incoming(program, function, 1, true, by_function);
  }
}
