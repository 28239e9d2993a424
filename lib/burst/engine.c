#include "engine.h"

#include <stdlib.h>

#include "host.h"

#define DEFAULT_WORK 20000

struct sprof_error *sprof_engine_create(struct sprof_engine **ret) {
  SPROF_TRY(sprof_host_prepare());
  struct sprof_engine *engine = SPROF_NEW(struct sprof_engine, 1);
  struct machine *machine = &engine->machine;
  struct sprof_error *error = sprof_blocks_init(&machine->blocks);
  if (error) {
    free(engine);
    return error;
  }
  sprof_pages_init(&machine->pages);
  machine->cpu = machine->blocks.stubs.cpu;
  machine->work_limit = DEFAULT_WORK;
  *ret = engine;
  return NULL;
}

void sprof_engine_destroy(struct sprof_engine *engine) {
  if (!engine)
    return;
  sprof_blocks_deinit(&engine->machine.blocks);
  sprof_pages_deinit(&engine->machine.pages);
  free(engine->burst.runs.items);
  free(engine);
}

// Joins the blocks that follow each other without a taken branch.
static void collect_runs(const struct trace *trace, struct sprof_burst *burst) {
  sprof_reserve(&burst->runs, trace->step_count);
  struct sprof_run *runs = burst->runs.items;
  size_t count = 0;
  uint64_t following = 0;
  for (size_t i = 0; i < trace->step_count; i++) {
    const struct step *step = &trace->steps[i];
    const struct op *end = &step->block->ops[step->block->op_count - 1];
    uint64_t last = step->address + end->start;
    if (trace->failed && i + 1 == trace->step_count) {
      if (!trace->failed->start)
        break;
      last = step->address + trace->failed->previous;
    }
    if (step->address != following)
      runs[count++].begin = step->address;
    runs[count - 1].last = last;
    runs[count - 1].end = end->kind == OP_JUMP ? end->detail : SPROF_RUN_JUMP;
    following = end->kind == OP_JUMP ? 0 : step->address + step->block->size;
  }
  if (count)
    runs[count - 1].end = SPROF_RUN_STOP;
  burst->runs.count = count;
  burst->next_address = trace->next_address;
}

const struct sprof_burst *sprof_engine_run(struct sprof_engine *engine,
                                           const struct sprof_thread_state *state,
                                           struct sprof_memory memory) {
  struct machine *machine = &engine->machine;
  sprof_blocks_make_room(&machine->blocks);
  sprof_pages_reset(&machine->pages, memory);
  sprof_machine_run(machine, sprof_host_enter(&machine->blocks.stubs, state));
  sprof_host_leave(&machine->blocks.stubs);

  collect_runs(&machine->trace, &engine->burst);
  size_t work = machine->trace.is_waiting ? machine->work_limit
                                          : machine->work + machine->pages.count * PAGE_WORK;
  engine->burst.nanoseconds = 1 + work / 10;
  return &engine->burst;
}
