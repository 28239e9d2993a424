// How the places of a body in the profile correspond to those of a function in this build. One
// pairing serves all instances of the body.
#ifndef SPROF_APPLY_MATCH_PAIRING_H
#define SPROF_APPLY_MATCH_PAIRING_H

#include "hashed_cfg.h"
#include "profile/confidence.h"
#include "support/parameter.h"

// From this line of the profile on, the code has moved by `by` lines.
struct sprof_shift {
  int32_t line, by;
};

struct sprof_pairing {
  const struct sprof_symbol *old, *local;
  bool is_unchanged;  // as far as can be told
  bool is_equivalent; // see struct sprof_match
  bool needs_guesses; // the profile does not give every block a certain count
  double similarity;  // from 0 to 1: the evidence that the two are one function
  double confidence;  // from 0 to 1: in the counts that it gives

  // For a body with a shape. NULL arrays mean that the indexes are the same.
  struct sprof_origin *origins; // by local block
  bool *is_placed;              // by old block
  uint32_t *new_calls;          // by old call: the local one, or SPROF_NOWHERE
  uint32_t *new_sites;          // the same, where any call may stand in for the first like it
  struct sprof_places old_calls;
  bool has_new_conditions; // of branches, or of comparisons that give a value
  bool *is_open; // by local edge: the profile does not tell its odds; NULL if it tells all

  // For a body without one.
  SPROF_VECTOR(struct sprof_shift) shifts; // by line
  struct sprof_places lines;               // the local shape's

  struct sprof_places calls;   // the local ones, by line and column
  struct sprof_places callees; // the same, with a hash of each name as discriminator

  uint32_t *first_alike; // by local call: see sprof_first_alike_calls
};

struct sprof_placed {
  uint64_t samples, of_samples, records, of_records;
};

void sprof_placed_add(struct sprof_placed *placed, uint64_t count, bool is_placed);

// The confidence that goes with this share of the evidence. The static estimate makes up the rest,
// and even a little of it warms cold paths, so a small loss costs almost none.
static inline double sprof_confidence_from(double share) {
  return 1 - (1 - share) * (1 - share);
}

void sprof_pairing_deinit(struct sprof_pairing *pairing);

// By call, the first with its line, column and callee, which stands for them all. The caller frees
// it.
uint32_t *sprof_first_alike_calls(const struct sprof_shape *shape);

// Bodies with a shape (blockwise.c). The pairing arrives with its two symbols, and zeros otherwise.

// `names_in_use` holds the functions that the unit defines or calls.
void sprof_blockwise_pair(struct sprof_pairing *pairing, struct sprof_names *names,
                          const struct sprof_table *names_in_use);

// Adds a record to `into` for each block that has evidence. Completes `from`.
void sprof_blockwise_place(const struct sprof_pairing *pairing, struct sprof_instance *from,
                           struct sprof_instance *into);

// The local call that was at `site`, or SPROF_NOWHERE.
uint32_t sprof_blockwise_call(const struct sprof_pairing *pairing, struct sprof_key site);

struct sprof_placed sprof_blockwise_placed(const struct sprof_pairing *pairing,
                                           const struct sprof_instance *sum);

// Changed conditions (conditions.c).

// Sets `has_new_conditions` and `is_open`, once the blocks are paired.
void sprof_conditions_compare(struct sprof_pairing *pairing, const struct sprof_hashed_cfg *old,
                              const struct sprof_hashed_cfg *local,
                              const struct sprof_table *names_in_use);

// Opens the branches that follow a call to a function whose name is among `predicates`.
void sprof_conditions_open_calls(struct sprof_pairing *pairing, struct sprof_names *names,
                                 const struct sprof_table *predicates);

// Gives the open edges of a complete local instance even odds. Returns, by block, the factor that
// its count has changed by; the caller frees that.
struct sprof_ratio *sprof_conditions_apply(const struct sprof_pairing *pairing,
                                           struct sprof_instance *instance);

// Bodies with only lines (shifts.c, callees.c and linewise.c), likewise.

// The local line of one in the profile.
int64_t sprof_pairing_line(const struct sprof_pairing *pairing, int32_t line);

// Fills in `calls` and `callees`.
void sprof_callees_index(struct sprof_pairing *pairing, struct sprof_names *names);

// Of the local line's calls to that callee, the one nearest to the column. Failing that, and with
// *agrees false, one in that very column, or an indirect one, or SPROF_NOWHERE.
uint32_t sprof_callees_find(const struct sprof_pairing *pairing, struct sprof_names *names,
                            int64_t line, uint32_t column, const struct sprof_symbol *callee,
                            bool *agrees);

// `sum` is that of all the body's instances, and `sources` says what they counted.
void sprof_linewise_pair(struct sprof_pairing *pairing, struct sprof_names *names,
                         const struct sprof_instance *sum, uint32_t sources);

void sprof_linewise_place(const struct sprof_pairing *pairing, struct sprof_names *names,
                          const struct sprof_instance *from, struct sprof_instance *into);

uint32_t sprof_linewise_call(const struct sprof_pairing *pairing, struct sprof_names *names,
                             struct sprof_key site, const struct sprof_symbol *callee);

// Records from before the first statement, such as those of the prologue, are left out.
struct sprof_placed sprof_linewise_placed(const struct sprof_pairing *pairing,
                                          const struct sprof_instance *sum);

#endif
