// A short function's own ticks say little about how often it was entered: the timer skids into it
// after a mispredicted branch, and one slow instruction may take all its time. The blocks that call
// it are held in check by the flow around them. So entries are set from the callers downwards.
#include <math.h>

#include "flow/loops.h"
#include "ticks.h"

// What the callers tell of one function.
struct demand {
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
  double runs = 2 * RUNS_PER_TICK * program->foreign_ticks;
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

// Adds the caller's calls to its callees' demands, or with a `sign` of -1 takes them back.
static void add_demands(const struct tick_program *program, const struct tick_function *caller,
                        double sign, bool is_set, struct demand *demands) {
  sprof_foreach (call, &caller->calls) {
    const struct tick_function *callee = callee_of(program, call);
    if (!callee)
      continue;
    struct demand *demand = &demands[sprof_table_index(callee)];
    *(is_set ? &demand->calls : &demand->recursive) += sign * runs_of(caller, call);
    demand->has_caller |= is_set;
  }
}

// A cold part is entered by jumps, and anywhere.
static bool is_cold_part(const struct tick_function *function) {
  const struct sprof_elf_function *symbol =
      sprof_elf_function_at(sprof_dso_functions(function->dso), function->span.address);
  return !symbol || strstr(symbol->name, ".cold");
}

// The function's own estimate stands as far as the callers' allows: they may be a tick off.
static void settle(const struct tick_program *program, struct tick_function *function,
                   const struct demand *demand, double indirect) {
  double own = sprof_tick_graph_entries(&function->graph);
  // In a recursion, more entries would only bring more calls.
  if (!demand->has_caller || demand->recursive > own / 2 || is_cold_part(function))
    return;
  double calls = demand->calls + fmax(demand->recursive, 0);
  double least = calls - fmin(RUNS_PER_TICK, calls / 2), most = calls + RUNS_PER_TICK;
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
  SPROF_AUTO struct demand *demands = SPROF_NEW(struct demand, count);
  for (size_t i = 0; i < count; i++)
    add_demands(program, sprof_table_value(program->functions, i), 1, false, demands);
  for (size_t i = 0; i < count; i++) {
    struct tick_function *function = sprof_table_value(program->functions, order[i]);
    const struct demand demand = demands[order[i]];
    add_demands(program, function, -1, false, demands);
    settle(program, function, &demand, indirect);
    add_demands(program, function, 1, true, demands);
  }
}
