// The inside of the engine, which its tests look at too.
#ifndef SPROF_BURST_ENGINE_H
#define SPROF_BURST_ENGINE_H

#include "machine.h"

struct sprof_engine {
  struct machine machine;
  struct sprof_burst burst;
};

#endif
