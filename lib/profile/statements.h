// Moves the notes of statements that a shape does not list to another version of their function.
#ifndef SPROF_PROFILE_STATEMENTS_H
#define SPROF_PROFILE_STATEMENTS_H

#include "profile.h"

#define SPROF_NOWHERE UINT32_MAX

// Where a block takes its count from.
struct sprof_origin {
  uint32_t block; // or SPROF_NOWHERE
  float confidence;
};

// Both instances have shapes. `origins` is by block of `into`, or NULL if the indexes are the same.
void sprof_statements_place(const struct sprof_origin *origins, const struct sprof_instance *from,
                            struct sprof_instance *into);

#endif
