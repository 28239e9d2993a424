// The name table of a file that is being written.
#ifndef SPROF_FORMAT_ROSTER_H
#define SPROF_FORMAT_ROSTER_H

#include "profile/profile.h"

struct roster {
  SPROF_VECTOR(const struct sprof_symbol *) symbols; // sorted
  size_t *indexes;                                   // by the symbol's number
};

// Lists every symbol of the profile's instances and targets.
void sprof_roster_init(struct roster *roster, const struct sprof_profile *profile);
void sprof_roster_deinit(struct roster *roster);

// The index of a listed symbol.
size_t sprof_roster_index(const struct roster *roster, const struct sprof_symbol *symbol);

#endif
