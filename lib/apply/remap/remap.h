// Renaming rules, and the keys by which names are compared.
#ifndef SPROF_APPLY_REMAP_REMAP_H
#define SPROF_APPLY_REMAP_REMAP_H

#include "apply/match.h"
#include "mangling.h"

struct sprof_remap {
  struct sprof_table *equivalents; // as in struct sprof_mangling
  struct sprof_table *spellings;   // by key: the newest form, as a struct sprof_mangling
};

struct sprof_remap_key {
  uint64_t key;     // equal for equivalent names, whatever their suffixes and constructor variants
  bool is_remapped; // a rule names some part of it
};

// `remap` may be NULL.
struct sprof_remap_key sprof_remap_key(const struct sprof_remap *remap, const char *name);

// The first digit in `text` that may be the variant of a constructor or destructor, or NULL.
const char *sprof_name_find_variant(const char *text);

#endif
