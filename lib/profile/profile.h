// The one profile model: trees of function instances. Every format converts to and from it.
// All counts saturate, and adding is associative and commutative.
#ifndef SPROF_PROFILE_PROFILE_H
#define SPROF_PROFILE_PROFILE_H

#include "cost.h"
#include "note.h"
#include "origin.h"

// Readers refuse deeper nesting of instances, so that walks may recurse.
#define SPROF_MAX_DEPTH 1000

static inline uint64_t sprof_add(uint64_t a, uint64_t b) {
  return a + b < a ? UINT64_MAX : a + b;
}

struct sprof_ratio {
  uint64_t numerator, denominator; // the latter is not 0
};

#define SPROF_ONE ((struct sprof_ratio){1, 1})

// Rounds to nearest, and saturates.
static inline uint64_t sprof_scale(uint64_t count, struct sprof_ratio ratio) {
  if (ratio.numerator == ratio.denominator)
    return count;
  unsigned __int128 scaled =
      ((unsigned __int128)count * ratio.numerator + ratio.denominator / 2) / ratio.denominator;
  return scaled > UINT64_MAX ? UINT64_MAX : (uint64_t)scaled;
}

struct sprof_target {
  const struct sprof_symbol *callee; // without a body
  uint64_t count;
};

// A place that has no record is unknown; a record of 0 was watched and never seen.
// Under block-map keys a block's record has its count, and a call's record has only targets.
struct sprof_record {
  struct sprof_key key;
  uint64_t count;
  uint64_t doubt;                            // see confidence.h
  SPROF_VECTOR(struct sprof_target) targets; // calls that were not inlined; by symbol
  SPROF_VECTOR(struct sprof_note) notes;     // by kind, then value
};

enum sprof_instance_flag {
  // Inlined before the point where GCC reads a profile, as the next build will do by itself.
  SPROF_INLINED_EARLY = 1,
  // LLVM's context-sensitive profiles: this calling context has a record of its own.
  SPROF_IS_CONTEXT = 2,
  // Set by matching, and never stored: counts without any confidence come from even odds.
  SPROF_EVEN_ODDS = 1 << 30,
};

// A function's code, either on its own or inlined at one site.
struct sprof_instance {
  const struct sprof_symbol *symbol;
  struct sprof_key site; // in the parent; zeros at the top level
  uint32_t flags;
  uint32_t llvm_attributes;
  uint64_t head;  // entries: the count of block 0 under block-map keys, elsewhere 0 if unknown
  uint64_t total; // of all records here and below, unless the source stored another figure
  SPROF_VECTOR(struct sprof_record) records;      // by key
  SPROF_VECTOR(struct sprof_instance *) children; // by site, then symbol
};

struct sprof_instance *sprof_instance_create(const struct sprof_symbol *symbol);

// Accepts NULL.
void sprof_instance_destroy(struct sprof_instance *instance);

// The order of children.
int sprof_child_compare(const struct sprof_instance *a, const struct sprof_instance *b);

// NULL if absent.
struct sprof_record *sprof_instance_find(const struct sprof_instance *instance,
                                         struct sprof_key key);
struct sprof_instance *sprof_instance_find_child(const struct sprof_instance *instance,
                                                 struct sprof_key site,
                                                 const struct sprof_symbol *symbol);

// Finds or inserts, in constant time if keys come in order. Inserting moves the other records.
struct sprof_record *sprof_instance_record(struct sprof_instance *instance, struct sprof_key key);
struct sprof_instance *sprof_instance_child(struct sprof_instance *instance, struct sprof_key site,
                                            const struct sprof_symbol *symbol);

void sprof_record_add_target(struct sprof_record *record, const struct sprof_symbol *callee,
                             uint64_t count);
void sprof_record_add_note(struct sprof_record *record, struct sprof_note note);

// Adds `from`, scaled, to `into`, whose symbol and site stay. Symbols are interned in `pool`, which
// is NULL if both trees have one pool. The trees must not overlap.
void sprof_instance_add(struct sprof_instance *into, const struct sprof_instance *from,
                        struct sprof_ratio weight, struct sprof_pool *pool);

// Adds any number of terms to one instance. Doing that one by one would take quadratic time if each
// brought new keys. Starts as all zeros, and `sum` is complete only after the end.
struct sprof_series {
  size_t terms;
  SPROF_VECTOR(struct sprof_instance *) parts;
};

void sprof_series_add(struct sprof_series *series, struct sprof_instance *sum,
                      const struct sprof_instance *term, struct sprof_pool *pool);
void sprof_series_end(struct sprof_series *series, struct sprof_instance *sum);

// The sum of the instance's own records.
uint64_t sprof_instance_samples(const struct sprof_instance *instance);

// That, and the totals of its children.
uint64_t sprof_instance_parts(const struct sprof_instance *instance);

// Sets `total` throughout the tree from the records, and returns the root's.
uint64_t sprof_instance_sum(struct sprof_instance *instance);

// `head`, or failing that an estimate from the first place that has a record.
uint64_t sprof_instance_entries(const struct sprof_instance *instance);

// A call whose targets went unrecorded ran as often as its block. For any other, this is 0.
uint64_t sprof_unrecorded_calls(const struct sprof_instance *instance,
                                const struct sprof_shape_call *call);

// How often its parent called it. Where tail recursion became a loop, it has more entries than
// that.
uint64_t sprof_inlined_calls(const struct sprof_instance *child);

// What was counted; a merged function has several.
enum sprof_source {
  SPROF_SOURCE_EXACT = 1,
  SPROF_SOURCE_BURSTS = 2,
  SPROF_SOURCE_BRANCH_RECORDS = 4,
  SPROF_SOURCE_TIME = 8,
  SPROF_SOURCE_IMPORTED = 16, // the format does not say
};

// A word for each of those bits, from the lowest, and then NULL.
extern const char *const sprof_source_words[];

struct sprof_unit {
  const char *path;  // portable path of the main source file
  const char *owner; // as in struct sprof_symbol
};

// Whether two builds mean the same file: the names are equal, and a folder or the owner agrees too,
// unless a path has no folder.
bool sprof_same_source(struct sprof_unit a, struct sprof_unit b);

// A program or library that was sampled. A rebuild changes its file name and build ID, so it is
// known by its units.
struct sprof_program {
  const char *name;                      // a file name, for messages; the least, if several
  SPROF_VECTOR(struct sprof_unit) units; // by path, then owner
  uint64_t id;                           // a hash of the units
};

struct sprof_share {
  uint64_t program; // its id
  uint64_t samples;
};

// A top-level instance.
struct sprof_function {
  struct sprof_instance *root;
  uint32_t sources;
  uint64_t grain;     // the count that one observation stands for; the largest if merged
  uint64_t first_run; // smaller ran earlier; 0 if unknown; the least if merged
  SPROF_VECTOR(struct sprof_share) shares; // where the total was sampled, if known; by program
};

// Makes `first_run` no later than `time`, unless that is 0.
void sprof_function_ran_at(struct sprof_function *function, uint64_t time);

// Of two values of `first_run`.
static inline uint64_t sprof_earlier_run(uint64_t a, uint64_t b) {
  return a && (!b || a < b) ? a : b;
}

void sprof_function_add_share(struct sprof_function *function, uint64_t program, uint64_t samples);

// Merges in the sources, grain and first run of `from`.
void sprof_function_add_facts(struct sprof_function *into, const struct sprof_function *from);

// Those, and its counts and shares. Both have one pool.
void sprof_function_add(struct sprof_function *into, const struct sprof_function *from);

// Adds a file to `sum` while it is read, so that no more than one of its functions is held.
struct sprof_feed {
  struct sprof_profile *sum;
  struct sprof_ratio weight;
  uint64_t total; // of the functions passed on, before weighting
};

// How the counts were sampled; zeros if that is unknown. All add up in a merge, whatever the
// weights.
struct sprof_sampling {
  uint64_t samples;
  // Of those for which the lone count of coverage.h is known: their number, and its sum over them,
  // in thousandths of a grain.
  uint64_t judged_samples, lone_counts;
};

struct sprof_profile {
  struct sprof_pool *pool;
  SPROF_VECTOR(struct sprof_function *) functions;
  SPROF_VECTOR(struct sprof_program *) programs; // by id
  // Names of functions that the sampled programs held, if the source lists them. May repeat until
  // the profile is sorted.
  SPROF_VECTOR(const char *) listed_names;
  struct sprof_costs costs; // settled
  struct sprof_sampling sampling;
  struct sprof_period period; // in which it was recorded
  struct sprof_builds builds; // in order, and without repeats
  uint64_t llvm_flags;        // properties that only LLVM's formats state; merged by `or`
  struct sprof_table *by_symbol;
  struct sprof_feed *feed; // usually NULL
};

struct sprof_profile *sprof_profile_create(void);

// A profile for a reader to fill, which borrows the pool of the feed's sum. NULL means no feed.
struct sprof_profile *sprof_profile_create_feeding(struct sprof_feed *feed);

// A reader may call this with each function that it has finished. If the profile has a feed, the
// counts move to the sum, and the function gets a new, empty root.
void sprof_profile_pass_on(struct sprof_profile *profile, struct sprof_function *function);

// Accepts NULL.
void sprof_profile_destroy(struct sprof_profile *profile);
void sprof_profile_cleanup(struct sprof_profile **profile);
#define SPROF_AUTO_PROFILE SPROF_CLEANUP(sprof_profile_cleanup)

// Finds or inserts. `symbol` is from the profile's pool.
struct sprof_function *sprof_profile_function(struct sprof_profile *profile,
                                              const struct sprof_symbol *symbol);

// Finds or inserts. Copies all it is given; `units` may be in any order and may repeat.
const struct sprof_program *sprof_profile_program(struct sprof_profile *profile, const char *name,
                                                  const struct sprof_unit *units, size_t count);

// Its index among the programs, or their count if it is absent.
size_t sprof_profile_find_program(const struct sprof_profile *profile, uint64_t id);

void sprof_profile_add(struct sprof_profile *into, const struct sprof_profile *from,
                       struct sprof_ratio weight);

// The part of that which is about no function: costs, sampling, period, builds and flags.
void sprof_profile_add_facts(struct sprof_profile *into, const struct sprof_profile *from,
                             struct sprof_ratio weight);

// Copies their strings. One whose total comes to 0 is left out.
void sprof_profile_add_builds(struct sprof_profile *profile, const struct sprof_builds *builds,
                              struct sprof_ratio weight);

void sprof_profile_add_sampling(struct sprof_profile *profile, struct sprof_sampling sampling);

// Copies the names of their files.
void sprof_profile_add_costs(struct sprof_profile *profile, const struct sprof_costs *costs,
                             struct sprof_ratio weight);

// Gives each body without conditions those of the one body that is otherwise equal to it.
void sprof_profile_unite_bodies(struct sprof_profile *profile);

// A profile in which every instance is added to its own function, and stands at its site as a call
// target. A record made for such a site counts 0, so that no sample is counted twice. Totals are
// those of the records. The caller destroys it.
struct sprof_profile *sprof_flatten(const struct sprof_profile *profile);

// Drops the coldest functions, which together hold at most `percent` (below 100) of the total.
// They become unknown, not cold: one that was also inlined into a function that stays is kept, and
// names are no longer listed.
void sprof_trim(struct sprof_profile *profile, double percent);

// Drops the sampled functions and the builds that have at most a billionth of the counts.
void sprof_profile_drop_faded(struct sprof_profile *profile);

// How much of a new count an old one did not foresee. Up to twice as much changes little.
static inline double sprof_drift(double before, double after) {
  return after > 2 * before ? after - 2 * before : 0;
}

// The profile `after`, on the scale of `before`, and with the counts of `before` for each function
// that has hardly drifted. Both have samples. The caller destroys it.
struct sprof_profile *sprof_profile_refresh(const struct sprof_profile *before,
                                            const struct sprof_profile *after);

// Removes every function but these, which are distinct. Pointers to functions become invalid.
void sprof_profile_keep(struct sprof_profile *profile, struct sprof_function *const *kept,
                        size_t count);

// Puts functions (by symbol) and listed names in their one canonical order.
void sprof_profile_sort(struct sprof_profile *profile);
void sprof_profile_sort_names(struct sprof_profile *profile);

// The sum of the functions' totals.
uint64_t sprof_profile_total(const struct sprof_profile *profile);

#endif
