// All that needs the recorder itself to run on x86-64.
#ifndef SPROF_COLLECT_EMULATE_X86_64_HOST_H
#define SPROF_COLLECT_EMULATE_X86_64_HOST_H

#include "collect/emulate/burst.h"
#include "stubs.h"

// Fails on other processors. Otherwise faults in stubs are caught from now on.
struct sprof_error *sprof_host_prepare(void);

bool sprof_host_has_avx512(void);

// Copies the state to stubs->cpu, and makes the stubs safe to call on this thread until
// sprof_host_leave. Returns the instruction pointer, or 0 if the thread is not in 64-bit mode.
uint64_t sprof_host_enter(struct stubs *stubs, const struct sprof_thread_state *state);
void sprof_host_leave(struct stubs *stubs);

// Between those two calls, the processor's own MXCSR holds the thread's, with exceptions masked.
uint32_t sprof_host_get_mxcsr(const struct cpu *cpu);
void sprof_host_set_mxcsr(struct cpu *cpu, uint32_t mxcsr);

#endif
