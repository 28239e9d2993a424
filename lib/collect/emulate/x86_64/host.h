// What the recorder's own thread needs in order to run stubs.
#ifndef SPROF_COLLECT_EMULATE_X86_64_HOST_H
#define SPROF_COLLECT_EMULATE_X86_64_HOST_H

#include "stubs.h"

// Faults in stubs are caught from now on.
void sprof_host_prepare(void);

bool sprof_host_has_avx512(void);

// Makes the stubs safe to call on this thread until sprof_host_leave.
void sprof_host_enter(struct stubs *stubs);
void sprof_host_leave(struct stubs *stubs);

// Between those two calls, the processor's own MXCSR holds the thread's, with exceptions masked.
// So the recorder must not compute in floating point meanwhile.
uint32_t sprof_host_get_mxcsr(const struct cpu *cpu);
void sprof_host_set_mxcsr(struct cpu *cpu, uint32_t mxcsr);

#endif
