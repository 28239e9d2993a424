// The optimization steps. steps.def lists them.
#ifndef SPROF_PLUGIN_STEPS_STEPS_H
#define SPROF_PLUGIN_STEPS_STEPS_H

#include "function_options.h"
#include "load/load.h"

// False, after an error, if `disable=` names a step that does not exist.
bool add_steps();
void run_loader_steps(function *fn);

// exports.cc. These finish what a compile began, so they run even where the step is turned off.
unsigned complete_guards(function *);
unsigned release_guarded_calls(function *);

#define STEP(name, place, gate, run)                                                               \
  bool gate(function *fn);                                                                         \
  unsigned run(function *fn);
#define PARAMETER(variable, ...) extern double variable;
#include "steps.def"
#undef STEP
#undef PARAMETER

#endif
