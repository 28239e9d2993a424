#include <stdlib.h>

#include "address_space.h"
#include "emulator.h"
#include "faults.h"
#include "huge.h"
#include "profile/note.h"
#include "support/bytes.h"
#include "weight.h"

#define CALLER_DEPTH 8 // words of the stack

struct sprof_engine {
  struct emulator *emulator;
  struct address_space *space;
  struct sprof_burst burst;
  struct weights weights;
  uint32_t fault_time; // in nanoseconds
  struct pages pages;  // last, since its end is seldom touched
};

struct sprof_error *sprof_engine_create(size_t cache_size, struct sprof_engine **ret) {
  struct sprof_engine *engine = sprof_huge_map(sizeof *engine);
  if (!engine)
    return sprof_error_system("cannot map memory for running ahead");
  struct sprof_error *error = sprof_emulator_create(cache_size, &engine->emulator);
  if (error) {
    sprof_huge_unmap(engine, sizeof *engine);
    return error;
  }
  engine->space = sprof_address_space_create();
  engine->fault_time = sprof_measure_page_fault();
  *ret = engine;
  return NULL;
}

void sprof_engine_destroy(struct sprof_engine *engine) {
  if (!engine)
    return;
  sprof_emulator_destroy(engine->emulator);
  sprof_address_space_destroy(engine->space);
  free(engine->burst.runs.items);
  free(engine->burst.observations.items);
  sprof_huge_unmap(engine, sizeof *engine);
}

bool sprof_engine_can_read(pid_t pid) {
  return sprof_address_space_can_read(pid);
}

// Most system calls are made by a few functions of the C library, so their callers tell them apart.
// Threads that do the same work have the same depth of stack. Never 0.
static uint64_t identify_call(struct sprof_engine *engine, uint64_t return_address,
                              uint64_t stack_pointer) {
  uint64_t place[] = {return_address, stack_pointer % SPROF_PAGE_SIZE, 0}, word;
  for (size_t i = 0; i < CALLER_DEPTH && !place[2]; i++)
    if (sprof_pages_copy(&engine->pages, stack_pointer + i * sizeof word, &word, sizeof word,
                         ACCESS_READ) &&
        sprof_address_space_has_code(engine->space, word))
      place[2] = word;
  return sprof_hash(place, sizeof place, 0) | UINT64_C(1) << 63;
}

const struct sprof_burst *sprof_engine_run(struct sprof_engine *engine,
                                           const struct sprof_sample *sample) {
  struct sprof_burst *burst = &engine->burst;
  const struct sprof_registers *registers = sample->registers;
  sprof_pages_begin_burst(&engine->pages, sprof_address_space_enter(engine->space, sample));
  uint64_t call = 0;
  if (sprof_emulator_follows_call(&engine->pages, registers->instruction_pointer))
    call = identify_call(engine, registers->instruction_pointer, registers->stack_pointer);
  struct plan plan = sprof_weights_plan(&engine->weights, sample->nanoseconds, call);
  struct emulation emulation =
      sprof_emulator_run(engine->emulator, sample, &engine->pages,
                         plan.weight ? plan.nanoseconds : 0, call != 0, burst);
  if (engine->pages.wrote_constant)
    sprof_address_space_forget(engine->space);
  burst->weight = sprof_weight_of(plan, emulation);
  if (!call)
    sprof_observe_wait(burst, registers->instruction_pointer, sample->nanoseconds,
                       emulation.watched);
  if (engine->pages.fault_count)
    sprof_push(&burst->observations,
               (struct sprof_observation){registers->instruction_pointer, 0, SPROF_NOTE_FAULT_TIME,
                                          engine->pages.fault_count * engine->fault_time});
  burst->resume_address = 0;
  if (emulation.end == END_AT_CALL &&
      sprof_weights_defer(&engine->weights, plan, emulation.nanoseconds,
                          identify_call(engine, emulation.return_address, emulation.stack_pointer)))
    burst->resume_address = emulation.return_address;
  return burst;
}
