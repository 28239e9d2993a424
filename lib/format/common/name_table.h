// The name table of a file that is being written.
#ifndef SPROF_FORMAT_COMMON_NAME_TABLE_H
#define SPROF_FORMAT_COMMON_NAME_TABLE_H

#include "profile/profile.h"

struct name_table {
  SPROF_VECTOR(const struct sprof_symbol *) symbols; // sorted
  size_t *indexes;                                   // by the symbol's number
};

// Lists every symbol of the profile's instances and targets.
void sprof_name_table_init(struct name_table *names, const struct sprof_profile *profile);
void sprof_name_table_deinit(struct name_table *names);

// The index of a listed symbol.
size_t sprof_name_table_index(const struct name_table *names, const struct sprof_symbol *symbol);

bool sprof_has_md5_names(const struct sprof_profile *profile);

#endif
