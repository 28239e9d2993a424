// Reads and sets GCC's options for single functions.
#ifndef SPROF_PLUGIN_FUNCTION_OPTIONS_H
#define SPROF_PLUGIN_FUNCTION_OPTIONS_H

#include "compat/gcc.h"

tree options_of(tree decl);

// Sets a flag for every function, whatever options of its own it has.
void enable_function_flag(signed char cl_optimization::*flag, int *global);

// By a `target` attribute or pragma.
bool has_own_target(tree decl);

// Clones inherit it, the garbage collector sees it, and it reaches an -flto link.
void add_attribute(tree decl, const char *name, tree value = NULL_TREE);

// Whether the user's options leave room for steps that trade size for speed.
bool may_grow(tree decl);

// For constants that only some callers pass.
void forbid_cloning(tree decl);
void allow_cloning(tree decl);

#endif
