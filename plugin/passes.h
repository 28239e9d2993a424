// Makes GCC passes of plain functions.
#ifndef SPROF_PLUGIN_PASSES_H
#define SPROF_PLUGIN_PASSES_H

#include "compat/gcc.h"

struct pass_place {
  opt_pass_type type;
  pass_positioning_ops position;
  const char *reference; // one of GCC's passes; NULL for a step that the loader runs
};

#define BEFORE(type, reference)                                                                    \
  { type##_PASS, PASS_POS_INSERT_BEFORE, reference }
#define AFTER(type, reference)                                                                     \
  { type##_PASS, PASS_POS_INSERT_AFTER, reference }
#define INSTEAD_OF(type, reference)                                                                \
  { type##_PASS, PASS_POS_REPLACE, reference }
#define IN_LOADER                                                                                  \
  {}

struct pass_plan {
  const char *name; // with "*" before it if the pass has nothing for the `dump` argument
  pass_place place;
  unsigned (*run)(function *);
  bool (*gate)(function *) = nullptr; // NULL if it always runs
};

void add_pass(const pass_plan &plan);

#endif
