// Whether a profile took effect in finished binaries, as their block maps tell.
#ifndef SPROF_INSPECT_CHECK_CHECK_H
#define SPROF_INSPECT_CHECK_CHECK_H

#include "apply/match.h"

enum sprof_effect {
  SPROF_EFFECT_MATCHED,
  SPROF_EFFECT_RECOVERED,
  SPROF_EFFECT_DROPPED,
  SPROF_EFFECTS
};

// One body of the profile, with all its instances in the programs that were judged.
struct sprof_body_effect {
  const struct sprof_symbol *symbol;
  double samples[SPROF_EFFECTS], records[SPROF_EFFECTS];
  const char *reason; // a static phrase: what became of it, and why
};

struct sprof_check {
  double samples[SPROF_EFFECTS], records[SPROF_EFFECTS]; // percentages, which add to 100
  SPROF_VECTOR(struct sprof_body_effect) bodies;         // the largest loss first
  size_t binaries;                                       // that have a block map
  size_t sampled_binaries;                               // that the profile knows
  double total;                                          // of the bodies' samples
  const char *advice; // a static phrase: the cause of the largest loss, and the remedy
};

void sprof_check_deinit(struct sprof_check *check);

// `checksum` is the profile's, from sprof_store_checksum. A path may be a folder, of whose files
// those with a block map are taken. It is an error if a named file has none, or if none has one.
// The result refers to the profile's symbols.
struct sprof_error *sprof_check_files(const struct sprof_profile *profile, uint64_t checksum,
                                      const char *const *paths, size_t path_count,
                                      struct sprof_check *ret);

#endif
