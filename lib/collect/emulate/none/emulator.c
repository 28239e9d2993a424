// For processors that have no emulator: no engine can be made, and no registers are understood.
#include "collect/emulate/emulator.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters,clang-diagnostic-unused-parameter)

struct sprof_error *sprof_emulator_create(size_t cache_size, struct emulator **ret) {
  (void)cache_size;
  return sprof_error_create("running ahead needs an x86-64 processor");
}

void sprof_emulator_destroy(struct emulator *emulator) {}

bool sprof_emulator_follows_call(struct pages *pages, uint64_t address) {
  return false;
}

struct emulation sprof_emulator_run(struct emulator *emulator, const struct sprof_sample *sample,
                                    struct pages *pages, uint32_t nanoseconds, bool follows_call,
                                    struct sprof_burst *burst) {
  return (struct emulation){.end = END_AT_OBSTACLE};
}

uint64_t sprof_registers_sample_mask(void) {
  return 0;
}

bool sprof_registers_from_sample(const uint64_t *words, struct sprof_registers *ret) {
  return false;
}

bool sprof_registers_from_stop(pid_t tid, struct sprof_registers *ret) {
  return false;
}

unsigned sprof_breakpoint_length(void) {
  return 0;
}

// NOLINTEND(misc-unused-parameters,clang-diagnostic-unused-parameter)
