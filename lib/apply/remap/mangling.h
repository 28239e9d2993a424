// Itanium C++ manglings as trees. A tree's key is a hash in which equivalent parts agree, so that
// back-references need no care. Keys hold within one process only, and must not decide any order.
#ifndef SPROF_APPLY_REMAP_MANGLING_H
#define SPROF_APPLY_REMAP_MANGLING_H

#include <stdbool.h>
#include <stdint.h>

#include "support/table.h"

// Longer manglings are not parsed, since the demangler recurses without a limit.
#define SPROF_MAX_MANGLING 8192

enum sprof_fragment { SPROF_FRAGMENT_NAME, SPROF_FRAGMENT_TYPE, SPROF_FRAGMENT_ENCODING };

struct demangle_component;

struct sprof_mangling {
  char *text;
  struct demangle_component *root, *nodes; // every node is in that one array
  uint64_t *keys;                          // by node; 0 until computed
  // Both tables are by key, may be NULL, and are set by the caller.
  const struct sprof_table *equivalents; // the key that stands for each one that a rule names
  struct sprof_table *seen;              // gets the key of every part
  bool has_equivalent;                   // some part was found in `equivalents`
};

// False if `text`, as a whole, is not a fragment of that kind. Deinit it in either case.
bool sprof_mangling_init(struct sprof_mangling *mangling, enum sprof_fragment kind,
                         const char *text, size_t length);
void sprof_mangling_deinit(struct sprof_mangling *mangling);

// The variants of a constructor have one key, as do those of a destructor that frees nothing.
uint64_t sprof_mangling_key(struct sprof_mangling *mangling, struct demangle_component *node);

// The subtrees of a node, either of which may be NULL. A constructor's name is not one of them.
struct sprof_subtrees {
  struct demangle_component **left, **right;
};

struct sprof_subtrees sprof_mangling_subtrees(struct demangle_component *node);

// The key of a tree that is one identifier. `mangling` need not have been parsed.
uint64_t sprof_mangling_identifier_key(struct sprof_mangling *mangling, const char *text,
                                       size_t length);

#endif
