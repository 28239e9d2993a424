// The inside of the engine, which its tests look at too.
#ifndef SPROF_COLLECT_EMULATE_X86_64_ENGINE_H
#define SPROF_COLLECT_EMULATE_X86_64_ENGINE_H

#include "timing.h"

struct sprof_engine {
  void *allocation;
  struct timing timing;
  struct sprof_burst burst;
  struct machine machine; // last, since its end is touched only as the cache of code grows
};

#endif
