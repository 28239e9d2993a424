// Renaming rules, in LLVM's file format, and the keys by which names are compared.
#ifndef SPROF_APPLY_REMAP_REMAP_H
#define SPROF_APPLY_REMAP_REMAP_H

#include "profile/profile.h"

struct sprof_remap {
  struct sprof_table *equivalents; // as in struct sprof_mangling
  struct sprof_table *spellings;   // by key: the newest form, as a struct sprof_mangling
};

struct sprof_error *sprof_remap_read(const char *path, struct sprof_remap **ret);

// As sprof_remap_read, for text in memory. Errors begin with `name` and the line's number.
struct sprof_error *sprof_remap_parse(const char *name, const void *text, size_t size,
                                      struct sprof_remap **ret);

// Accepts NULL.
void sprof_remap_destroy(struct sprof_remap *remap);

// Whether two linkage names stand for one function. Suffixes of copies and the variants of a
// constructor or destructor never tell names apart. `remap` may be NULL.
bool sprof_remap_equates(const struct sprof_remap *remap, const char *a, const char *b);

// A copy of `profile` in which every name has the form that the rules end in: each A becomes B.
// The caller destroys it. Names that a rule applies to but that cannot be written anew, such as
// those that hold an expression, stay as they are; *left_alone tells how many.
struct sprof_profile *sprof_remap_profile(const struct sprof_remap *remap,
                                          const struct sprof_profile *profile, size_t *left_alone);

struct sprof_remap_key {
  uint64_t key;     // equal for equivalent names, whatever their suffixes and constructor variants
  bool is_remapped; // a rule names some part of it
};

// `remap` may be NULL.
struct sprof_remap_key sprof_remap_key(const struct sprof_remap *remap, const char *name);

// The first digit in `text` that may be the variant of a constructor or destructor, or NULL.
const char *sprof_name_find_variant(const char *text);

static inline bool sprof_name_is_mangled(const char *name) {
  return name[0] == '_' && name[1] == 'Z';
}

#endif
