// The x86-64 emulator on its own, with registers and memory that a test supplies.
#ifndef SPROF_TESTS_EMULATION_H
#define SPROF_TESTS_EMULATION_H

#include <stdlib.h>

#include "collect/emulate/weight.h"
#include "collect/emulate/x86_64/interpreter.h"
#include "collect/emulate/x86_64/registers.h"

struct thread_state {
  struct user_regs_struct registers;
  const void *xsave;
  size_t xsave_size; // 0 leaves the vector registers unknown, as a perf sample does
};

static struct emulator *emulator;
static struct interpreter *interpreter;
static bool assumes_calls;
static struct pages pages;
static struct sprof_burst burst;
static struct emulation emulation; // of that burst

static inline struct sprof_error *emulation_start(void) {
  SPROF_TRY(sprof_emulator_create(SPROF_SMALL_CODE_CACHE, &emulator));
  interpreter = &emulator->interpreter;
  return NULL;
}

static inline void emulate_registers(const struct sprof_registers *registers,
                                     struct page_reader reader) {
  sprof_pages_begin_burst(&pages, reader);
  // No thread has this ID.
  const struct sprof_sample sample = {
      .tid = -1, .registers = registers, .can_resume = !assumes_calls};
  emulation = sprof_emulator_run(emulator, &sample, &pages, sprof_burst_nanoseconds, false, &burst);
}

static inline void emulate(const struct thread_state *state, struct page_reader reader) {
  struct sprof_registers registers;
  sprof_registers_set(&registers, &state->registers, state->xsave, state->xsave_size);
  emulate_registers(&registers, reader);
}

#endif
