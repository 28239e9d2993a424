// Builds a profile from other compilers' files, which list things in any order and may repeat them.
// Readers only append; settling then sorts and adds up, so no order takes more than O(n log n).
#ifndef SPROF_FORMAT_COMMON_IMPORT_H
#define SPROF_FORMAT_COMMON_IMPORT_H

#include "profile/profile.h"

// An entry of a file's name table. Its symbols are interned when they are first needed.
struct import_name {
  const char *text, *path;
  bool is_md5;
  const struct sprof_symbol *body, *target;
};

struct import {
  struct sprof_profile *profile;
  enum sprof_keys keys;
  SPROF_VECTOR(struct import_name) names;
  struct sprof_table *contexts;
};

// One function of a calling context, and where the function before it called it.
struct frame {
  const struct sprof_symbol *symbol;
  struct sprof_key site;
};

// `profile` is empty, and stays the caller's. Until it is settled, it is fit only to be destroyed.
void sprof_import_init(struct import *import, struct sprof_profile *profile, enum sprof_keys keys);
void sprof_import_deinit(struct import *import);

// An index outside the name table fails `in`, and gives a symbol without a name.
const struct sprof_symbol *sprof_import_body(struct import *import, struct sprof_cursor *in,
                                             uint64_t index);
const struct sprof_symbol *sprof_import_callee(struct import *import, struct sprof_cursor *in,
                                               uint64_t index);

// Both compilers keep line offsets modulo 65536.
static inline struct sprof_key sprof_import_key(uint16_t offset, uint32_t discriminator) {
  return (struct sprof_key){.line = (int16_t)offset, .discriminator = discriminator};
}

struct sprof_function *sprof_import_function(struct import *import,
                                             const struct sprof_symbol *symbol);

// The instance at the end of `frames`, of which there is at least one. Adds `total` to each.
struct sprof_instance *sprof_import_context(struct import *import, const struct frame *frames,
                                            size_t count, uint64_t total);

// Appending moves the instance's other records.
struct sprof_record *sprof_import_record(struct sprof_instance *instance, struct sprof_key key,
                                         uint64_t count);
struct sprof_instance *sprof_import_child(struct sprof_instance *parent, struct sprof_key site,
                                          const struct sprof_symbol *symbol);

// Lets go of a finished function early, if the profile has a feed. Pointers to its instances become
// invalid.
void sprof_import_pass_on(struct import *import, const struct sprof_symbol *symbol);

// Ends the appending, and gives the profile its invariants. Pointers to children become invalid.
void sprof_import_settle(struct import *import);

// NULL, or the cursor's failure as damage to a profile for that compiler.
struct sprof_error *sprof_import_error(const struct sprof_cursor *in, const char *compiler);

#define SPROF_TOO_DEEP "functions are inlined more than 1000 deep"
_Static_assert(SPROF_MAX_DEPTH == 1000, "SPROF_TOO_DEEP states the limit");

#endif
