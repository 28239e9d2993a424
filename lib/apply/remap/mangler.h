// Writes a demangled tree as an Itanium mangling again.
#ifndef SPROF_APPLY_REMAP_MANGLER_H
#define SPROF_APPLY_REMAP_MANGLER_H

#include "mangling.h"

// The codes of built-in types, operators and abbreviations, by their keys. The caller destroys it.
struct sprof_table *sprof_mangler_codes(void);

// The symbol that `tree` stands for, which the caller frees, or NULL if it holds something that is
// not written, such as an expression. The tree has no equivalents. `is_static` tells, by node,
// which identifiers have an L if they name a function; it may be NULL.
// The demangler forgets some things, so only a name that comes back the same can be trusted.
char *sprof_mangle(const struct sprof_table *codes, struct sprof_mangling *tree,
                   const bool *is_static);

#endif
