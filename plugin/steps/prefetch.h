// What the two ways of foreseeing a load's address share.
#ifndef SPROF_PLUGIN_STEPS_PREFETCH_H
#define SPROF_PLUGIN_STEPS_PREFETCH_H

#include "steps.h"

// prefetch.cc

// The address that a statement loads from, as an integer: no arithmetic on it is undefined.
// NULL_TREE if it has none in the usual address space.
tree address_loaded(gimple *load);

// False unless that address moves by a fixed amount in each iteration of the load's own loop.
bool find_step(gimple *load, tree *ret);

void append_prefetch(gimple_seq *code, tree address);

// look_ahead.cc

// Prefetches what `load` will read up to `distance` iterations later, by computing its address
// early. Returns the distance that it chose; or 0, and sets *obstacle.
unsigned look_ahead(gimple *load, unsigned distance, const char **obstacle);

#endif
