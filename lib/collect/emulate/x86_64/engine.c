#include "engine.h"

#include <stdlib.h>
#include <sys/mman.h>

#include "host.h"

#define DEFAULT_WORK 30000
#define HUGE_PAGE_SIZE (2 << 20)

// Each burst starts with cold caches, and on small pages would wait mostly for the page tables.
static struct sprof_engine *allocate_engine(void) {
  uint8_t *allocation = sprof_allocate(sizeof(struct sprof_engine) + HUGE_PAGE_SIZE, 1);
  struct sprof_engine *engine = (void *)(allocation + -(uintptr_t)allocation % HUGE_PAGE_SIZE);
  madvise(engine, sizeof *engine, MADV_HUGEPAGE);
  engine->allocation = allocation;
  return engine;
}

struct sprof_error *sprof_engine_create(struct sprof_engine **ret) {
  SPROF_TRY(sprof_host_prepare());
  struct sprof_engine *engine = allocate_engine();
  struct machine *machine = &engine->machine;
  struct sprof_error *error = sprof_stubs_init(&machine->blocks.stubs);
  if (error) {
    free(engine->allocation);
    return error;
  }
  machine->cpu = machine->blocks.stubs.cpu;
  machine->work_limit = DEFAULT_WORK;
  *ret = engine;
  return NULL;
}

void sprof_engine_destroy(struct sprof_engine *engine) {
  if (!engine)
    return;
  sprof_stubs_deinit(&engine->machine.blocks.stubs);
  free(engine->burst.runs.items);
  free(engine->burst.mispredictions.items);
  free(engine->allocation);
}

// Joins the blocks that follow each other without a taken branch.
static void collect_runs(const struct trace *trace, struct sprof_burst *burst) {
  sprof_reserve(&burst->runs, trace->step_count);
  struct sprof_run *runs = burst->runs.items;
  size_t count = 0;
  uint64_t following = 0;
  for (size_t i = 0; i < trace->step_count; i++) {
    const struct step *step = &trace->steps[i];
    const struct op *end = last_op(step->block);
    uint64_t last = step->address + end->start;
    if (trace->failed && i + 1 == trace->step_count) {
      if (!trace->failed->start)
        break;
      last = step->address + trace->failed->previous;
    }
    if (step->address != following)
      runs[count++].begin = step->address;
    runs[count - 1].last = last;
    runs[count - 1].third_argument = step->third_argument;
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
  sprof_blocks_begin_burst(&machine->blocks);
  sprof_pages_reset(&machine->pages, memory);
  sprof_machine_run(machine, sprof_host_enter(&machine->blocks.stubs, state));
  sprof_host_leave(&machine->blocks.stubs);

  collect_runs(&machine->trace, &engine->burst);
  return &engine->burst;
}

uint64_t sprof_engine_nanoseconds(struct sprof_engine *engine) {
  return sprof_timing_estimate(&engine->timing, &engine->machine, &engine->burst);
}
