// A profile's functions, call sites and global variables, hottest first.
#ifndef SPROF_INSPECT_RANK_H
#define SPROF_INSPECT_RANK_H

#include "profile/profile.h"

struct sprof_ranked_function {
  const struct sprof_symbol *symbol;
  uint64_t samples; // in its own records, wherever it was inlined; the rank follows this
  uint64_t entries; // over all its instances
  uint64_t total;   // of its top-level instance, with what was inlined there; 0 if it has none
};

struct sprof_ranked_call {
  const struct sprof_symbol *caller;
  struct sprof_key site;
  const char *callee; // linkage name; "" for an indirect call without recorded targets
  uint64_t count;     // inlined or not
};

struct sprof_ranked_variable {
  const char *name;
  uint64_t count; // the sum over the blocks that use it
};

struct sprof_ranked_note {
  const struct sprof_symbol *function;
  struct sprof_key key;
  struct sprof_note note;
};

// Nothing is listed that has only zeros. Ties are in order of name.
struct sprof_ranking {
  struct sprof_profile *flat; // from sprof_flatten; holds the symbols and names
  uint64_t samples;           // of all functions
  SPROF_VECTOR(struct sprof_ranked_function) functions;
  SPROF_VECTOR(struct sprof_ranked_call) calls;
  SPROF_VECTOR(struct sprof_ranked_variable) variables;
  SPROF_VECTOR(struct sprof_ranked_note) notes; // filled by sprof_ranking_add_notes
};

// Keeps nothing of `profile`.
void sprof_ranking_init(struct sprof_ranking *ranking, const struct sprof_profile *profile);
void sprof_ranking_add_notes(struct sprof_ranking *ranking);
void sprof_ranking_deinit(struct sprof_ranking *ranking);

#endif
