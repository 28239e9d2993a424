// The inside of the emulator, which its tests look at too.
#ifndef SPROF_COLLECT_EMULATE_X86_64_EMULATOR_PARTS_H
#define SPROF_COLLECT_EMULATE_X86_64_EMULATOR_PARTS_H

#include "interpreter.h"

struct emulator {
  struct interpreter interpreter;
};

// The FS base of a thread, from what its C library tells the kernel; UNKNOWN_BASE if it is not
// found.
uint64_t sprof_find_thread_pointer(pid_t tid, struct pages *pages);

#endif
