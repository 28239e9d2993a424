// Whether a profile took effect in finished binaries, as their block maps tell.
#ifndef SPROF_INSPECT_CHECK_CHECK_H
#define SPROF_INSPECT_CHECK_CHECK_H

#include <jansson.h>

#include "decisions.h"

// What a build did with a count.
enum sprof_effect {
  SPROF_EFFECT_MATCHED,
  SPROF_EFFECT_RECOVERED,
  SPROF_EFFECT_DROPPED,
  SPROF_EFFECTS
};

json_t *sprof_effects_json(const double amounts[SPROF_EFFECTS]);

// One body of the profile, with all its instances in the programs that were checked.
struct sprof_body_effect {
  const struct sprof_symbol *symbol;
  double samples[SPROF_EFFECTS], records[SPROF_EFFECTS];
  const char *reason; // a static phrase: what became of it, and why
};

struct sprof_check {
  const struct sprof_profile *profile;
  uint64_t checksum;
  struct sprof_table *symbols_by_id;
  struct sprof_table *builds;        // by program; 0 stands for samples of no known program
  size_t binaries;                   // that have a block map
  size_t sampled_binaries;           // that the profile knows
  struct sprof_decisions *decisions; // are gathered if the caller sets this
  // Set by sprof_check_finish.
  double samples[SPROF_EFFECTS], records[SPROF_EFFECTS]; // percentages, which add to 100
  SPROF_VECTOR(struct sprof_body_effect) bodies;         // the largest loss first
  double total;                                          // of the bodies' samples
  const char *advice; // a static phrase: the cause of the largest loss, and the remedy
};

// The profile must outlive the check. `checksum` is the profile's, from its store.
void sprof_check_init(struct sprof_check *check, const struct sprof_profile *profile,
                      uint64_t checksum);
void sprof_check_deinit(struct sprof_check *check);

// Takes in the block map of the binary at `path`.
struct sprof_error *sprof_check_add(struct sprof_check *check, const char *path,
                                    struct sprof_cursor section);
void sprof_check_finish(struct sprof_check *check);

// Adds these binaries, and finishes. A path may be a folder, of whose files those with a block map
// are taken. It is an error if a named file has none, or if none has one.
struct sprof_error *sprof_check_files(struct sprof_check *check, const char *const *paths,
                                      size_t count);

#endif
