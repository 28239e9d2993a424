// The optimization steps. steps.def lists them.
#ifndef SPROF_PLUGIN_STEPS_STEPS_H
#define SPROF_PLUGIN_STEPS_STEPS_H

#include "function_options.h"
#include "load/load.h"

// Without a profile, only `plt`. False, after an error, if `disable=` names a step that does not
// exist.
bool add_steps();

unsigned explain_outline_calls(function *fn);
void run_loader_steps(function *fn);

// 0 if the count is a guess.
double runs_of(profile_count count);

// Of their shares.
double sum_of(note_shares notes);

// Appends the statements that compute an expression, and returns its value.
tree evaluate(gimple_seq *code, tree expression);

// exports.cc. These finish what a compile began, so they run even where the step is turned off.
unsigned complete_guards(function *);
unsigned release_guarded_calls(function *);

// In GCC's units, in which a simple statement takes 1, times the counts that it is given.
double program_time();

// These serve both `sizes` and `shortcuts`.
void note_library_calls(function *fn);
unsigned note_inlined_library_calls(function *fn);

#define STEP(name, place, gate, run)                                                               \
  bool gate(function *fn);                                                                         \
  unsigned run(function *fn);
#define PARAMETER(variable, ...) extern double variable;
#include "steps.def"
#undef STEP
#undef PARAMETER

#endif
