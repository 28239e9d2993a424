// What the engine needs of a processor. A folder beside this file, named as `gcc -dumpmachine`
// begins, implements this and sprof/registers.h; the folder `none` serves all other processors.
#ifndef SPROF_COLLECT_EMULATE_EMULATOR_H
#define SPROF_COLLECT_EMULATE_EMULATOR_H

#include "burst.h"
#include "pages.h"
#include "waits.h"

struct emulator;

struct sprof_error *sprof_emulator_create(size_t cache_size, struct emulator **ret);
void sprof_emulator_destroy(struct emulator *emulator);

// Whether the instruction before `address` makes a system call.
bool sprof_emulator_follows_call(struct pages *pages, uint64_t address);

// How far a burst got.
struct emulation {
  enum emulation_end {
    END_OF_TIME,    // or the thread spins, or the burst has passed a call; it keeps its weight
    END_AT_CALL,    // at a system call
    END_AT_UNKNOWN, // the way on depends on a register that the sample lacks
    END_AT_OBSTACLE // at anything else that cannot be run, or at a limit on the recorder's work
  } end;
  uint32_t nanoseconds;                   // that a processor is estimated to take; at least 1
  uint64_t return_address, stack_pointer; // of that system call
  const struct watched_load *watched;     // lasts until the next burst
};

// Runs ahead for `nanoseconds` of the thread's estimated time, and sets the runs and
// observations.
struct emulation sprof_emulator_run(struct emulator *emulator, const struct sprof_sample *sample,
                                    struct pages *pages, uint32_t nanoseconds, bool follows_call,
                                    struct sprof_burst *burst);

#endif
