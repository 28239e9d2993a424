// The usual outcomes of common system calls, for bursts that no sample will continue. What a call
// would store becomes unknown, so the burst ends when it first needs that.
#ifndef SPROF_EMULATE_SYSTEM_CALL_H
#define SPROF_EMULATE_SYSTEM_CALL_H

#include <sys/types.h>

#include "pages.h"

struct system_call {
  pid_t pid, tid;  // of the caller
  uint64_t number; // as in <sys/syscall.h>
  uint64_t arguments[6];
};

// `previous` is the burst's call before this one, or all zeros. False if the call has no usual
// outcome.
bool sprof_system_call_assume(const struct system_call *call, const struct system_call *previous,
                              struct pages *pages, uint64_t *result);

#endif
